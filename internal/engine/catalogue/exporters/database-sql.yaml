exporter: database/sql
about: The connection pools of Go's database/sql
owns: 'go_sql_.*'
signals:
  - {metric: go_sql_in_use_connections, quantity: pool_used, capacity: [go_sql_max_open_connections], part: db_name}
  - {metric: go_sql_wait_count_total, quantity: pool_waits, part: db_name}
