exporter: kubelet
about: The kubelet's persistent volumes and probes
separate: true
owns: '(kubelet|prober|volume_manager|storage_operation)_.*'
entity: {kind: volume, from: [persistentvolumeclaim]}
signals:
  - {metric: kubelet_volume_stats_available_bytes, name: kubelet_volume_used_bytes, quantity: disk_used, aggregate: min, remaining: true, capacity: [kubelet_volume_stats_capacity_bytes], part: persistentvolumeclaim}
  - {metric: kubelet_volume_stats_inodes_used, quantity: inodes_used, aggregate: max, capacity: [kubelet_volume_stats_inodes], part: persistentvolumeclaim}
  - {metric: 'prober_probe_total{result="failed"}', name: 'prober_probe_failed:rate', quantity: probe_failures, sparse: true, part: probe_type, entity: {from: [pod]}}
