exporter: blackbox
about: The blackbox exporter. A probe is about its target.
present: probe_success
separate: true
owns: 'probe_.*|blackbox_.*'
entity: {kind: endpoint, from: [service, app, target, instance]}
signals:
  - {metric: probe_success, quantity: probed, aggregate: min}
  - {metric: probe_duration_seconds, quantity: round_trip, aggregate: max}
  - {metric: probe_ssl_earliest_cert_expiry, name: probe_ssl_cert_seconds_left, quantity: certificate_life, read: until, aggregate: min}
  - {metric: probe_ip_protocol, name: probe_name_resolves, quantity: resolves, read: nonzero, aggregate: min}
