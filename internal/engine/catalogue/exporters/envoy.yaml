exporter: envoy
about: Envoy. Each upstream cluster is a callee.
owns: 'envoy_.*'
entity: {peer: [envoy_cluster_name]}
signals:
  - {metric: 'envoy_cluster_upstream_rq_xx{envoy_response_code_class="5"}', name: 'envoy_cluster_upstream_rq:error_ratio', quantity: error_share, read: rate, per: [envoy_cluster_upstream_rq_xx]}
  - {metric: envoy_cluster_upstream_rq_time_sum, name: 'envoy_cluster_upstream_rq_seconds:mean', quantity: latency, read: rate, per: [envoy_cluster_upstream_rq_time_count], scale: 0.001}
  - {metric: envoy_cluster_upstream_rq_total, quantity: requests}
  - {metric: envoy_cluster_membership_healthy, quantity: ready, per: [envoy_cluster_membership_total]}
  - {metric: envoy_cluster_upstream_rq_pending_active, quantity: pool_waiters}
