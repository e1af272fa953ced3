exporter: coredns
about: CoreDNS
component: coredns
present: coredns_dns_requests_total
owns: 'coredns_.*'
entity: {kind: dns}
signals:
  - {metric: coredns_dns_requests_total, quantity: requests}
  - {metric: 'coredns_dns_responses_total{rcode=~"SERVFAIL|REFUSED"}', name: 'coredns_dns_responses:error_ratio', quantity: dns_errors, per: [coredns_dns_responses_total]}
  - {metric: coredns_dns_request_duration_seconds_sum, name: 'coredns_dns_request_duration_seconds:mean', quantity: latency, read: rate, per: [coredns_dns_request_duration_seconds_count]}
