exporter: linkerd
about: The Linkerd proxy
present: response_latency_ms_bucket
owns: '(tcp_(open|close|read|write)|control|inbound|outbound|stack|identity|opencensus|route)_.*|request_total'
entity: {from: [deployment, statefulset, daemonset, pod]}
signals:
  - {metric: 'response_total{direction="inbound"}', read: requests}
  - {metric: 'response_latency_ms{direction="inbound"}', read: requests}
  - metric: 'response_total{direction="outbound"}'
    read: requests
    entity: &hop {from: [deployment, statefulset, daemonset, pod], peer: [dst_deployment, dst_statefulset, dst_service], peer_namespace: [dst_namespace]}
  - {metric: 'response_latency_ms{direction="outbound"}', read: requests, entity: *hop}
