exporter: process-exporter
about: Groups of processes on a host
present: namedprocess_namegroup_num_procs
separate: true
owns: 'namedprocess_.*'
entity: {from: [groupname]}
signals:
  - {metric: namedprocess_namegroup_num_procs, name: namedprocess_running, quantity: alive, read: nonzero, aggregate: min}
  - {metric: namedprocess_namegroup_cpu_seconds_total, quantity: cpu}
  - {metric: 'namedprocess_namegroup_memory_bytes{memtype="resident"}', quantity: memory, aggregate: max}
  - {metric: namedprocess_namegroup_worst_fd_ratio, quantity: descriptors, aggregate: max}
