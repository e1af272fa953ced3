exporter: node
about: The node exporter
present: node_cpu_seconds_total
separate: true
owns: 'node_.*'
entity: {kind: node}
signals:
  - {metric: up, quantity: scraped, aggregate: min}
  - {metric: node_boot_time_seconds, name: 'node_reboots:increase', quantity: restarts, read: changes}
  - {metric: 'node_cpu_seconds_total{mode="idle"}', name: 'node_cpu_busy:ratio', quantity: cpu, aggregate: avg, remaining: true}
  - {metric: node_memory_MemAvailable_bytes, name: node_memory_used_bytes, quantity: memory, remaining: true, capacity: [node_memory_MemTotal_bytes]}
  - {metric: node_vmstat_oom_kill, quantity: oom_kills, read: increase}
  - metric: 'node_filesystem_avail_bytes{fstype!~"squashfs|overlay|erofs|iso9660|ramfs|nsfs", mountpoint!~"/(sys|proc|dev)(/.*)?|/run/(user|credentials|containerd)/.*|/var/lib/kubelet/.+"}'
    name: node_filesystem_used_bytes
    quantity: disk_used
    aggregate: min
    remaining: true
    capacity: [node_filesystem_size_bytes]
    part: mountpoint
  - metric: 'node_filesystem_files_free{fstype=~"ext.|xfs|tmpfs", mountpoint!~"/(sys|proc|dev)(/.*)?|/run/(user|credentials|containerd)/.*|/var/lib/kubelet/.+"}'
    name: node_filesystem_files_used
    quantity: inodes_used
    aggregate: min
    remaining: true
    capacity: [node_filesystem_files]
    part: mountpoint
  - {metric: node_disk_io_time_seconds_total, name: 'node_disk_busy:ratio', quantity: disk_busy, aggregate: max}
  - {metric: node_filefd_allocated, quantity: descriptors, capacity: [node_filefd_maximum]}
  - {metric: node_nf_conntrack_entries, quantity: connections, capacity: [node_nf_conntrack_entries_limit]}
  - {metric: node_network_receive_bytes_total, quantity: network_traffic}
  - {metric: node_network_transmit_bytes_total, quantity: network_traffic}
  - {metric: node_network_receive_drop_total, quantity: lost_packets}
  - {metric: node_netstat_Tcp_RetransSegs, name: 'node_network_tcp_retransmits_total:rate', quantity: lost_packets, read: rate}
