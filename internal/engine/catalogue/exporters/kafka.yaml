exporter: kafka
about: kafka_exporter and Kafka Lag Exporter. A group's lag is its consumer's.
present: kafka_brokers
separate: true
ports: [9092]
mentions: 'kafka'
component: kafka
owns: 'kafka_(topic|consumergroup|broker|exporter)_.*'
entity: {kind: queue}
signals:
  - {metric: kafka_brokers, name: kafka_brokers_reachable, quantity: alive, read: nonzero, aggregate: min}
  - {metric: kafka_topic_partition_current_offset, quantity: requests, read: rate}
  - {metric: kafka_consumergroup_lag, quantity: backlog, part: topic, entity: {from: [consumergroup]}}
  - {metric: kafka_consumergroup_members, quantity: consumers, entity: {from: [consumergroup]}}
  - {metric: kafka_consumergroup_current_offset, quantity: jobs, read: rate, part: topic, entity: {from: [consumergroup]}}
  - {metric: kafka_consumergroup_group_lag, quantity: backlog, part: topic, entity: {from: [group]}}
