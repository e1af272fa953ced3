exporter: dotnet
about: The .NET runtime, through prometheus-net or OpenTelemetry
runtime: true
owns: 'dotnet_.*'
signals:
  - {metric: dotnet_total_memory_bytes, quantity: memory, aggregate: max}
  - {metric: dotnet_process_memory_working_set_bytes, quantity: memory, aggregate: max}
  - {metric: dotnet_process_cpu_time_seconds_total, quantity: cpu}
  - {metric: dotnet_gc_pause_time_seconds_total, name: 'dotnet_gc_pause:ratio', quantity: gc_time, aggregate: max}
