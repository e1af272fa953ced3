exporter: nodejs
about: Node.js, through prom-client
runtime: true
owns: 'nodejs_(heap|external|active|version|gc|eventloop_lag_(min|max|mean|stddev|p50|p90))_?.*'
signals:
  - {metric: nodejs_heap_size_used_bytes, quantity: memory, aggregate: max}
  - {metric: nodejs_gc_duration_seconds_sum, name: 'nodejs_gc_duration:ratio', quantity: gc_time, read: rate, aggregate: max}
