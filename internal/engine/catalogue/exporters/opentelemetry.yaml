exporter: opentelemetry
about: OpenTelemetry's conventions for pools and messaging, and the metrics that a collector makes from spans
owns: 'db_client_connections?_(max|idle_max|idle_min|limit)'
signals:
  - {metric: 'db_client_connection_count{db_client_connection_state="used"}', name: db_client_connection_used, quantity: pool_used, capacity: [db_client_connection_max], part: db_client_connection_pool_name}
  - {metric: 'db_client_connections_usage{state="used"}', name: db_client_connections_used, quantity: pool_used, capacity: [db_client_connections_max], part: pool_name}
  - {metric: db_client_connection_pending_requests, quantity: pool_waiters, part: db_client_connection_pool_name}
  - {metric: db_client_connections_pending_requests, quantity: pool_waiters, part: pool_name}
  - {metric: db_client_connection_timeouts_total, quantity: pool_waits, part: db_client_connection_pool_name}
  - {metric: db_client_connections_timeouts_total, quantity: pool_waits, part: pool_name}
  - {metric: messaging_client_consumed_messages_total, quantity: jobs, part: messaging_destination_name}
  - {metric: '{__name__=~"traces_service_graph_request.*"}', read: requests, entity: {from: [client], peer: [server]}}
