exporter_host: {{.Address "pgbouncer"}}
exporter_port: 9127
pgbouncers:
  - dsn: postgresql://shop@{{.Endpoint "pgbouncer"}}/pgbouncer
    connect_timeout: 1
    exclude_databases: [pgbouncer]
