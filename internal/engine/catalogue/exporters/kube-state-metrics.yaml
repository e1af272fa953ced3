exporter: kube-state-metrics
about: The status of Kubernetes objects
present: kube_pod_info
separate: true
large: true
owns: 'kube_.*'
entity: {from: [deployment, statefulset, daemonset, cronjob, job_name, horizontalpodautoscaler, persistentvolumeclaim, pod]}
signals:
  - {metric: kube_pod_container_status_restarts_total, quantity: restarts, read: increase, pods: true}
  - {metric: 'kube_pod_status_ready{condition="true"}', quantity: ready, aggregate: avg, unless: 'kube_pod_status_phase{phase="Succeeded"}', pods: true}
  - {metric: 'kube_pod_container_status_last_terminated_reason{reason="OOMKilled"}', name: kube_pod_container_oomkilled, quantity: oom_killed, sparse: true}
  - {metric: 'kube_pod_container_status_waiting_reason{reason="CrashLoopBackOff"}', name: kube_pod_container_crashloopbackoff, quantity: crash_backoff, sparse: true}
  - {metric: 'kube_pod_container_status_waiting_reason{reason=~"ImagePullBackOff|ErrImagePull|InvalidImageName"}', name: kube_pod_container_imagepullbackoff, quantity: image_backoff, sparse: true}
  - {metric: kube_pod_status_unschedulable, quantity: unschedulable, sparse: true}
  - {metric: kube_deployment_status_replicas_available, quantity: ready, per: [kube_deployment_spec_replicas]}
  - {metric: kube_statefulset_status_replicas_ready, quantity: ready, per: [kube_statefulset_replicas]}
  - {metric: kube_daemonset_status_number_ready, quantity: ready, per: [kube_daemonset_status_desired_number_scheduled]}
  - {metric: kube_deployment_metadata_generation, quantity: revisions, read: increase}
  - {metric: kube_statefulset_metadata_generation, quantity: revisions, read: increase}
  - {metric: kube_daemonset_metadata_generation, quantity: revisions, read: increase}
  - {metric: 'kube_node_status_condition{condition="Ready", status="true"}', name: node_ready, quantity: alive, aggregate: min, entity: {kind: node}}
