exporter: mysql
about: mysqld_exporter, for MySQL and MariaDB
component: mysql
present: mysql_up
separate: true
ports: [3306]
mentions: 'mysql|mariadb|Error [12]\d{3}\b'
owns: 'mysql_(global|info_schema|perf_schema|exporter|slave|version|transaction|binlog|engine|heartbeat|galera)_.*|mysqld_exporter_.*'
entity: {kind: database}
signals:
  - {metric: mysql_up, quantity: alive, aggregate: min}
  - {metric: mysql_global_status_threads_connected, quantity: connections, capacity: [mysql_global_variables_max_connections]}
  - {metric: 'mysql_global_status_connection_errors_total{error="max_connections"}', quantity: refused_connections}
  - {metric: mysql_global_status_threads_running, quantity: active_queries}
  - {metric: mysql_global_status_questions, quantity: requests, read: rate}
  - {metric: mysql_global_status_slow_queries, quantity: slow_queries, read: rate}
  - {metric: 'mysql_global_status_handlers_total{handler="read_rnd_next"}', name: 'mysql_rows_scanned:rate', quantity: rows_read}
  - {metric: mysql_global_status_innodb_row_lock_current_waits, quantity: lock_waiters}
  - {metric: 'mysql_info_schema_processlist_threads{state=~".*lock.*"}', name: mysql_threads_waiting_for_lock, quantity: lock_waiters, sparse: true}
  - {metric: mysql_global_status_innodb_row_lock_waits, quantity: lock_waits, read: rate}
  - {metric: mysql_global_status_table_locks_waited, quantity: lock_waits, read: rate}
  - {metric: mysql_slave_status_seconds_behind_master, quantity: replication_lag, aggregate: max}
  - {metric: mysql_slave_status_seconds_behind_source, quantity: replication_lag, aggregate: max}
  - {metric: mysql_slave_status_slave_sql_running, quantity: replicating, aggregate: min}
  - {metric: mysql_slave_status_slave_io_running, quantity: replicating, aggregate: min}
  - {metric: mysql_slave_status_replica_sql_running, quantity: replicating, aggregate: min}
  - {metric: mysql_slave_status_replica_io_running, quantity: replicating, aggregate: min}
