exporter: pgbouncer
about: The PgBouncer exporters of the Prometheus community and of Spreaker
component: pgbouncer
present: pgbouncer_up
separate: true
ports: [6432]
mentions: 'pgbouncer'
owns: 'pgbouncer_.*'
entity: {kind: pooler}
signals:
  - {metric: pgbouncer_up, quantity: alive, aggregate: min}
  - {metric: pgbouncer_pools_client_waiting_connections, quantity: pool_waiters}
  - {metric: 'pgbouncer_pools_server_active_connections{database!="pgbouncer"}', quantity: pool_used, capacity: [pgbouncer_databases_pool_size, pgbouncer_databases_database_pool_size], part: database}
  - {metric: pgbouncer_pools_client_active_connections, quantity: connections, capacity: [pgbouncer_config_max_client_connections, pgbouncer_config_max_client_conn]}
  - {metric: pgbouncer_stats_totals_queries_duration_seconds_total, name: 'pgbouncer_query_seconds:mean', quantity: query_time, per: [pgbouncer_stats_totals_queries_pooled_total]}
  - {metric: pgbouncer_stats_queries_duration_seconds_total, name: 'pgbouncer_query_seconds:mean', quantity: query_time, per: [pgbouncer_stats_queries_pooled_total]}
  - {metric: pgbouncer_stats_queries_duration_microseconds, name: 'pgbouncer_query_seconds:mean', quantity: query_time, read: rate, per: [pgbouncer_stats_queries_total], scale: 0.000001}
  - {metric: pgbouncer_stats_queries_duration_microseconds_total, name: 'pgbouncer_query_seconds:mean', quantity: query_time, per: [pgbouncer_stats_queries_total], scale: 0.000001}
