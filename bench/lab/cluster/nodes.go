package cluster

import (
	"fmt"
	"math"
)

func (c *cluster) exportNodes() {
	for i, n := range c.nodes {
		exporter := labels("").with("job", "node-exporter", "instance", n.ip+":9100", "namespace", "monitoring",
			"service", "kube-prometheus-stack-prometheus-node-exporter", "endpoint", "http-metrics", "container", "node-exporter",
			"pod", fmt.Sprintf("kube-prometheus-stack-prometheus-node-exporter-%c7kw%c", "bmtz"[i], "q4h8"[i]))
		up := n.downSince.IsZero()
		c.store.gauge("up", exporter, truth(up))
		for _, path := range []string{"/metrics", "/metrics/cadvisor", "/metrics/probes"} {
			c.store.gauge("up", n.kubelet(path).with("namespace", "kube-system"), truth(up))
		}
		if up {
			c.nodeExporter(n, exporter)
		}
	}
	for _, w := range c.workloads {
		for _, p := range w.pods {
			if p.reachable() && !p.pending() {
				c.cadvisor(p)
				c.probes(p)
				c.volume(p)
			}
		}
	}
}

func (n *node) kubelet(path string) labels {
	return labels("").with("job", "kubelet", "metrics_path", path, "node", n.name, "instance", n.ip+":10250",
		"service", "kube-prometheus-stack-kubelet", "endpoint", "https-metrics")
}

func (c *cluster) nodeExporter(n *node, l labels) {
	s, seconds := &c.store, step.Seconds()
	busy := min(0.995, n.demand/nodeCores)
	s.gauge("node_uname_info", l.with("nodename", n.name, "sysname", "Linux", "machine", "x86_64"), 1)
	for cpu := range nodeCores {
		s.seconds("node_cpu_seconds_total", l.with("cpu", fmt.Sprint(cpu), "mode", "user"), busy*seconds)
		s.seconds("node_cpu_seconds_total", l.with("cpu", fmt.Sprint(cpu), "mode", "idle"), (1-busy)*seconds)
	}
	queue := n.diskBusy + 14*ramp(n.diskBusy, 0.7, 1)
	s.gauge("node_load1", l, roundTo(n.demand+queue/4, 0.125))
	s.gauge("node_memory_MemTotal_bytes", l, nodeMemory)
	s.gauge("node_memory_MemAvailable_bytes", l, roundTo(nodeMemory-n.memory, 8*mib))
	s.seconds("node_disk_io_time_seconds_total", l.with("device", "sda"), n.diskBusy*seconds)
	s.seconds("node_disk_io_time_weighted_seconds_total", l.with("device", "sda"), queue*seconds)
}

// cadvisor reports a pod twice: by container, and as a whole, in rows that have no container.
func (c *cluster) cadvisor(p *pod) {
	s, w, seconds := &c.store, p.workload, step.Seconds()
	l := p.node.kubelet("/metrics/cadvisor").with("namespace", w.namespace, "pod", p.name)
	alive := truth(p.running())
	whole := l.with("id", p.cgroup())
	s.seconds("container_cpu_usage_seconds_total", whole.with("cpu", "total"), alive*p.cores*seconds)
	s.gauge("container_memory_working_set_bytes", whole, alive*roundTo(p.workingSet(), mib)+mib/2)
	if !p.running() {
		return
	}
	// A restart makes a new container, and so new series.
	l = l.with("container", c.containerName(w), "image", p.reference(), "name", p.containerID,
		"id", p.cgroup()+"/cri-containerd-"+p.containerID+".scope")
	s.seconds("container_cpu_usage_seconds_total", l.with("cpu", "total"), p.cores*seconds)
	s.gauge("container_memory_working_set_bytes", l, roundTo(p.workingSet(), mib))
	if p.cpuLimit > 0 {
		s.count("container_cpu_cfs_periods_total", l, 10*seconds)
		s.count("container_cpu_cfs_throttled_periods_total", l, math.Round(10*seconds*p.throttled))
	}
	if w.claim != nil || w == c.job {
		written := p.requests*16384 + w.injected.diskBusy*120*mib*seconds
		if w.claim != nil && w.claim.used < w.claim.capacity {
			written += w.claim.growth * seconds
		}
		s.add("container_fs_writes_bytes_total", l.with("device", "/dev/sda"), "counter", written, mib/4)
	}
}

func (c *cluster) probes(p *pod) {
	w := p.workload
	if w == c.job {
		return
	}
	l := p.node.kubelet("/metrics/probes").with("namespace", w.namespace, "pod", p.name, "pod_uid", p.uid,
		"container", c.containerName(w), "probe_type", "Readiness")
	probes, failing := truth(p.running()), truth(w.injected.probeFailing || w.injected.crashing)
	c.store.countOnceSeen("prober_probe_total", l.with("result", "successful"), probes*(1-failing))
	c.store.countOnceSeen("prober_probe_total", l.with("result", "failed"), probes*failing)
}

func (c *cluster) volume(p *pod) {
	v := p.workload.claim
	if v == nil {
		return
	}
	l, used := p.node.kubelet("/metrics").with("namespace", p.workload.namespace, "persistentvolumeclaim", v.name), roundTo(v.used, mib)
	c.store.gauge("kubelet_volume_stats_capacity_bytes", l, v.capacity)
	c.store.gauge("kubelet_volume_stats_used_bytes", l, used)
	c.store.gauge("kubelet_volume_stats_available_bytes", l, v.capacity-used)
}
