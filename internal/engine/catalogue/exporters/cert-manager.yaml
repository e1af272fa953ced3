exporter: cert-manager
about: cert-manager's certificates
owns: 'certmanager_.*'
entity: {kind: endpoint, from: [name]}
signals:
  - {metric: certmanager_certificate_expiration_timestamp_seconds, name: certmanager_certificate_seconds_left, quantity: certificate_life, read: until, aggregate: min}
