exporter: rabbitmq
about: RabbitMQ's own plugin, and rabbitmq_exporter
component: rabbitmq
present: rabbitmq_queue_messages_ready
ports: [5672]
mentions: 'rabbitmq|amqp'
owns: '(rabbitmq|erlang|telemetry_scrape)_.*'
entity: {kind: queue}
signals:
  - {metric: rabbitmq_up, quantity: alive, aggregate: min}
  - {metric: rabbitmq_queue_messages_ready, quantity: backlog, part: queue}
  - {metric: rabbitmq_queue_consumers, quantity: consumers, part: queue}
  - {metric: rabbitmq_detailed_queue_messages_ready, quantity: backlog, part: queue}
  - {metric: rabbitmq_detailed_queue_consumers, quantity: consumers, part: queue}
  - {metric: rabbitmq_global_messages_received_total, quantity: requests}
  - {metric: rabbitmq_process_resident_memory_bytes, quantity: memory, capacity: [rabbitmq_resident_memory_limit_bytes]}
  - {metric: rabbitmq_process_open_fds, quantity: descriptors, capacity: [rabbitmq_process_max_fds]}
