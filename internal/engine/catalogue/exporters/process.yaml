exporter: process
about: The process metrics of the Prometheus client libraries, Micrometer and OpenTelemetry
runtime: true
owns: 'process_(virtual|network|max|open|start|uptime|files|heap|threads|cpu_(user|system|time|count))_?.*|system_(cpu|load)_.*'
signals:
  - {metric: process_start_time_seconds, name: 'process_restarts:increase', quantity: restarts, read: changes, pods: true}
  - {metric: process_cpu_seconds_total, quantity: cpu, capacity: [go_sched_gomaxprocs_threads], pods: true}
  - {metric: process_cpu_time_seconds_total, quantity: cpu}
  - {metric: process_cpu_usage, name: 'process_cpu_usage:ratio', quantity: cpu, aggregate: max}
  - {metric: process_cpu_utilization_ratio, quantity: cpu, aggregate: max}
  - {metric: process_resident_memory_bytes, quantity: memory, aggregate: max, pods: true}
  - {metric: process_memory_usage_bytes, quantity: memory, aggregate: max}
  - {metric: process_open_fds, quantity: descriptors, capacity: [process_max_fds]}
  - {metric: process_files_open_files, quantity: descriptors, capacity: [process_files_max_files]}
  - {metric: process_open_file_descriptor_count, quantity: descriptors, aggregate: max}
