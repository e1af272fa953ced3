exporter: go
about: The Go runtime
runtime: true
owns: 'go_(gc|memstats|memory|sched|threads|cgo|cpu|godebug|sync|info|config|processor|goroutine)_?.*'
signals:
  - {metric: go_goroutines, quantity: threads, aggregate: max}
  - {metric: go_goroutine_count, quantity: threads, aggregate: max}
  - {metric: go_memstats_heap_inuse_bytes, quantity: memory, aggregate: max}
