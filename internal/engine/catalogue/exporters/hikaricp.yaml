exporter: hikaricp
about: HikariCP's connection pools, through Micrometer
owns: '(hikaricp|jdbc)_connections.*'
signals:
  - {metric: hikaricp_connections_active, quantity: pool_used, capacity: [hikaricp_connections_max], part: pool}
  - {metric: hikaricp_connections_pending, quantity: pool_waiters, part: pool}
  - {metric: hikaricp_connections_timeout_total, quantity: pool_waits, part: pool}
