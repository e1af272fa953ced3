package cluster

import (
	"slices"
	"strings"
)

// stateLabels are kube-state-metrics' target labels. Those of the object that a row describes replace them.
var stateLabels = labels("").with("job", "kube-state-metrics", "service", "kube-prometheus-stack-kube-state-metrics",
	"endpoint", "http", "instance", "10.244.9.4:8080", "container", "kube-state-metrics")

func (c *cluster) exportState() {
	s := &c.store
	if !s.due(s.interval) {
		return
	}
	own := stateLabels.with("namespace", "monitoring", "pod", "kube-prometheus-stack-kube-state-metrics-6d7c9f8b54-qx7lm")
	s.gauge("up", own, 1)
	for _, n := range c.nodes {
		l := own.with("node", n.name)
		silent := !n.downSince.IsZero() && c.now.Sub(n.downSince) >= nodeGrace
		s.gauge("kube_node_info", l.with("internal_ip", n.ip, "kubelet_version", "v1.31.4"), 1)
		s.gauge("kube_node_status_allocatable", l.with("resource", "cpu", "unit", "core"), nodeCores-0.07)
		s.gauge("kube_node_status_allocatable", l.with("resource", "memory", "unit", "byte"), nodeMemory-gib)
		s.gauge("kube_node_status_condition", l.with("condition", "Ready", "status", "true"), truth(!silent))
		s.gauge("kube_node_status_condition", l.with("condition", "Ready", "status", "false"), 0)
		s.gauge("kube_node_status_condition", l.with("condition", "Ready", "status", "unknown"), truth(silent))
	}
	for _, w := range c.workloads {
		c.workloadState(w, own.with("namespace", w.namespace))
		for _, p := range w.pods {
			c.podState(p)
		}
	}
}

func (c *cluster) workloadState(w *workload, l labels) {
	s := &c.store
	switch w.kind {
	case "Deployment":
		for _, name := range w.replicaSets {
			s.gauge("kube_replicaset_owner", l.with("replicaset", name).ownedBy(owner{w.kind, w.name}), 1)
		}
		l = l.with("deployment", w.name)
		s.gauge("kube_deployment_spec_replicas", l, float64(w.replicas))
		s.gauge("kube_deployment_status_replicas_available", l, float64(w.count(isReady)))
		s.gauge("kube_deployment_status_replicas_updated", l, float64(w.count(w.updated)))
		s.gauge("kube_deployment_metadata_generation", l, float64(w.generation))
	case "StatefulSet":
		l = l.with("statefulset", w.name)
		s.gauge("kube_statefulset_replicas", l, float64(w.replicas))
		s.gauge("kube_statefulset_status_replicas_ready", l, float64(w.count(isReady)))
	case "CronJob":
		s.gauge("kube_cronjob_info", l.with("cronjob", w.name, "schedule", "0 2 * * *", "concurrency_policy", "Forbid"), 1)
		s.gauge("kube_cronjob_status_active", l.with("cronjob", w.name), float64(len(w.pods)))
		for _, p := range w.pods {
			s.gauge("kube_job_owner", l.with("job_name", p.owner().name).ownedBy(owner{w.kind, w.name}), 1)
			s.gauge("kube_job_status_active", l.with("job_name", p.owner().name), 1)
		}
	}
}

func (l labels) ownedBy(o owner) labels {
	return l.with("owner_kind", o.kind, "owner_name", o.name, "owner_is_controller", "true")
}

func (c *cluster) podState(p *pod) {
	s, w := &c.store, p.workload
	l := stateLabels.with("namespace", w.namespace, "pod", p.name, "uid", p.uid)
	var host node
	if p.node != nil {
		host = *p.node
	}
	s.gauge("kube_pod_info", l.with("node", host.name, "host_ip", host.ip, "pod_ip", p.ip, "host_network", "false",
		"created_by_kind", p.owner().kind, "created_by_name", p.owner().name), 1)
	s.gauge("kube_pod_owner", l.ownedBy(p.owner()), 1)
	s.gauge("kube_pod_status_phase", l.with("phase", "Pending"), truth(p.pending()))
	s.gauge("kube_pod_status_phase", l.with("phase", "Running"), truth(!p.pending()))
	if w.claim != nil {
		s.gauge("kube_pod_spec_volumes_persistentvolumeclaims_info", l.with("volume", "data", "persistentvolumeclaim", w.claim.name), 1)
	}
	container := l.with("container", c.containerName(w))
	memory := container.with("node", host.name, "resource", "memory", "unit", "byte")
	s.gauge("kube_pod_container_resource_requests", memory, p.memoryRequest)
	s.gauge("kube_pod_container_resource_limits", memory, p.memoryLimit)
	if p.cpuLimit > 0 {
		s.gauge("kube_pod_container_resource_limits", container.with("node", host.name, "resource", "cpu", "unit", "core"), p.cpuLimit)
	}
	// A pod without a node has neither a Ready condition nor a container's status.
	if p.node == nil {
		s.gauge("kube_pod_status_unschedulable", l, 1)
		return
	}
	s.gauge("kube_pod_status_ready", l.with("condition", "true"), truth(p.ready))
	s.gauge("kube_pod_status_ready", l.with("condition", "false"), truth(!p.ready))
	info := container.with("image", p.reference(), "image_spec", p.reference())
	if !p.pending() {
		info = info.with("container_id", "containerd://"+p.containerID)
	}
	s.gauge("kube_pod_container_info", info, 1)
	s.total("kube_pod_container_status_restarts_total", container, float64(p.restarts))
	if p.waiting != "" {
		s.gauge("kube_pod_container_status_waiting_reason", container.with("reason", p.waiting), 1)
	}
	if p.lastTerminated != "" {
		s.gauge("kube_pod_container_status_last_terminated_reason", container.with("reason", p.lastTerminated), 1)
		s.gauge("kube_pod_container_status_last_terminated_exitcode", container, float64(p.exitCode))
	}
}

func (c *cluster) containerName(w *workload) string {
	switch {
	case w == c.ingress:
		return "controller"
	case w == c.database:
		return "postgres"
	case c.naming.container != "" && slices.Contains(c.tree, w):
		return c.naming.container
	}
	return w.name
}

func (p *pod) cgroup() string {
	return "/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" + strings.ReplaceAll(p.uid, "-", "_") + ".slice"
}
