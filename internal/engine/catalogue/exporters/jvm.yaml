exporter: jvm
about: The JVM, through Micrometer, the Java client or OpenTelemetry
runtime: true
owns: 'jvm_.*'
signals:
  - {metric: 'jvm_memory_used_bytes{area="heap"}', name: jvm_heap_used_bytes, quantity: memory, capacity: ['jvm_memory_max_bytes{area="heap"}']}
  - {metric: 'jvm_memory_used_bytes{jvm_memory_type="heap"}', name: jvm_heap_used_bytes, quantity: memory, capacity: ['jvm_memory_limit_bytes{jvm_memory_type="heap"}']}
  - {metric: 'jvm_memory_bytes_used{area="heap"}', name: jvm_heap_used_bytes, quantity: memory, capacity: ['jvm_memory_bytes_max{area="heap"}']}
  - {metric: jvm_gc_pause_seconds_sum, name: 'jvm_gc_pause:ratio', quantity: gc_time, read: rate, aggregate: max}
  - {metric: jvm_gc_collection_seconds_sum, name: 'jvm_gc_collection:ratio', quantity: gc_time, read: rate, aggregate: max}
  - {metric: jvm_gc_duration_seconds_sum, name: 'jvm_gc_duration:ratio', quantity: gc_time, read: rate, aggregate: max}
  - {metric: jvm_threads_live_threads, quantity: threads, aggregate: max}
  - {metric: jvm_threads_current, quantity: threads, aggregate: max}
  - {metric: jvm_thread_count, quantity: threads}
  - {metric: jvm_cpu_recent_utilization_ratio, quantity: cpu, aggregate: max}
