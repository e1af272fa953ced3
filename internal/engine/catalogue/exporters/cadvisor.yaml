exporter: cadvisor
about: Containers, as cAdvisor or the kubelet reports them
present: container_cpu_usage_seconds_total
separate: true
large: true
owns: '(container|machine|cadvisor)_.*'
entity: {from: [pod, container_label_com_docker_compose_service, name]}
# cAdvisor reports each container, and again each pod and its sandbox.
where: ['container!~"POD|"']
signals:
  - {metric: container_cpu_usage_seconds_total, quantity: cpu, capacity: ['kube_pod_container_resource_limits{resource="cpu"}'], part: container, pods: true}
  - {metric: container_cpu_cfs_throttled_periods_total, name: 'container_cpu_cfs_throttled_periods:ratio', quantity: throttling, per: [container_cpu_cfs_periods_total], part: container, pods: true}
  - metric: container_memory_working_set_bytes
    quantity: memory
    aggregate: max
    capacity: ['kube_pod_container_resource_limits{resource="memory"}', container_spec_memory_limit_bytes]
    part: container
    pods: true
  - {metric: container_oom_events_total, quantity: oom_kills, read: increase, sparse: true}
  - {metric: container_fs_reads_bytes_total, quantity: disk_traffic}
  - {metric: container_fs_writes_bytes_total, quantity: disk_traffic}
