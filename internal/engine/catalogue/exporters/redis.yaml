exporter: redis
about: redis_exporter, for Redis and Valkey
component: redis
present: redis_up
separate: true
ports: [6379]
mentions: 'redis|valkey|jedis|lettuce'
owns: 'redis_.*'
except: 'redis_(client|pool|request|operation|command|call)s?_(duration_seconds_(bucket|count|sum)|errors_total)'
entity: {kind: cache}
signals:
  - {metric: redis_up, quantity: alive, aggregate: min}
  - {metric: redis_start_time_seconds, name: 'redis_restarts:increase', quantity: restarts, read: changes}
  - {metric: redis_memory_used_bytes, quantity: cache_memory, capacity: [redis_memory_max_bytes]}
  - {metric: redis_evicted_keys_total, quantity: evictions}
  - {metric: redis_keyspace_misses_total, name: 'redis_keyspace_misses:ratio', quantity: miss_share, per: [redis_keyspace_hits_total, redis_keyspace_misses_total]}
  - {metric: redis_connected_clients, quantity: connections, capacity: [redis_max_clients, redis_config_maxclients]}
  - {metric: redis_rejected_connections_total, quantity: refused_connections}
  - {metric: redis_commands_processed_total, quantity: requests}
  - {metric: redis_commands_duration_seconds_total, name: 'redis_commands_duration_seconds:mean', quantity: query_time, per: [redis_commands_total]}
  - {metric: redis_cpu_user_seconds_total, quantity: cpu}
  - {metric: redis_master_link_up, quantity: replicating, aggregate: min}
