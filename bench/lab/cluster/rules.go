package cluster

import (
	"cmp"
	"fmt"
	"time"
)

type rule struct {
	name, severity, summary string
	// holds is the rule's `for`.
	holds      time.Duration
	expression string
}

// clusterRules follow kube-prometheus-stack's, with a shorter `for`, since a case lasts minutes.
var clusterRules = []rule{
	{"KubePodCrashLooping", "warning", "Pod is crash looping.", 5 * time.Minute,
		`max_over_time(kube_pod_container_status_waiting_reason{job="kube-state-metrics",reason="CrashLoopBackOff"}[5m]) >= 1`},
	{"KubePodNotReady", "warning", "Pod has been pending for 5 minutes.", 5 * time.Minute,
		`max by (namespace, pod) (kube_pod_status_phase{job="kube-state-metrics",phase=~"Pending|Unknown|Failed"}) > 0`},
	{"KubeDeploymentReplicasMismatch", "warning", "Deployment has fewer available replicas than it should.", 6 * time.Minute,
		`kube_deployment_spec_replicas{job="kube-state-metrics"} > kube_deployment_status_replicas_available{job="kube-state-metrics"}`},
	{"KubeNodeNotReady", "warning", "Node is not ready.", 2 * time.Minute,
		`kube_node_status_condition{job="kube-state-metrics",condition="Ready",status="true"} == 0`},
	{"TargetDown", "warning", "Targets are unreachable.", 5 * time.Minute,
		`100 * count by (job, namespace, service) (up == 0) / count by (job, namespace, service) (up) > 10`},
	{"CPUThrottlingHigh", "info", "Container is throttled.", 5 * time.Minute,
		`sum by (namespace, pod, container) (increase(container_cpu_cfs_throttled_periods_total{container!=""}[5m])) / sum by (namespace, pod, container) (increase(container_cpu_cfs_periods_total[5m])) > 0.25`},
	{"ContainerMemoryNearLimit", "warning", "Container uses over 80% of its memory limit.", 3 * time.Minute,
		`max by (namespace, pod, container) (container_memory_working_set_bytes{container!=""}) / max by (namespace, pod, container) (kube_pod_container_resource_limits{resource="memory"}) > 0.8`},
	{"NodeCPUHighUsage", "info", "Node's processors are busy.", 3 * time.Minute,
		`100 * (1 - avg by (instance) (rate(node_cpu_seconds_total{job="node-exporter",mode="idle"}[3m]))) > 90`},
	{"NodeDiskIOSaturation", "warning", "Disk's queue is long.", 3 * time.Minute,
		`rate(node_disk_io_time_weighted_seconds_total{job="node-exporter"}[3m]) > 10`},
	{"CoreDNSErrorsHigh", "critical", "CoreDNS answers SERVFAIL.", 3 * time.Minute,
		`sum by (namespace, job) (rate(coredns_dns_responses_total{rcode="SERVFAIL"}[5m])) / sum by (namespace, job) (rate(coredns_dns_responses_total[5m])) > 0.03`},
}

// Even those who page on symptoms keep this one.
var volumeRule = rule{"KubePersistentVolumeFillingUp", "warning", "Volume has under 10% free.", 5 * time.Minute,
	`kubelet_volume_stats_available_bytes{job="kubelet",metrics_path="/metrics"} / kubelet_volume_stats_capacity_bytes{job="kubelet",metrics_path="/metrics"} < 0.1`}

func (c *cluster) rules() []rule {
	n, entry := c.naming, c.tree[0]
	by, selector := "namespace, service", `service="%s"`
	if n.mesh {
		by, selector = "destination_workload_namespace, destination_workload", `reporter="destination",destination_workload="%s"`
	}
	errorRate := func(name, metric, status, by, selector string) rule {
		return rule{name, "critical", "Over 5% of requests fail.", 3 * time.Minute, fmt.Sprintf(
			`sum by (%[1]s) (rate(%[2]s{%[3]s,%[4]s=~"5.."}[5m])) / sum by (%[1]s) (rate(%[2]s{%[3]s}[5m])) > 0.05`, by, metric, selector, status)}
	}
	latency := func(name, metric, by, selector string, limit float64) rule {
		return rule{name, "critical", "The 95th percentile of latency is over 600 ms.", 3 * time.Minute, fmt.Sprintf(
			`histogram_quantile(0.95, sum by (%s, le) (rate(%s_bucket{%s}[5m]))) > %g`, by, metric, selector, limit)}
	}
	const ingressBy = "exported_namespace, exported_service, ingress"
	requests, ingress := cmp.Or(n.requests, n.duration+"_count"), fmt.Sprintf("ingress=%q", entry.name)
	rules := []rule{
		errorRate("HighErrorRate", requests, n.status, by, fmt.Sprintf(selector, entry.name)),
		latency("HighLatency", n.duration, by, fmt.Sprintf(selector, entry.name), 0.6*n.perSecond),
		errorRate("IngressHighErrorRate", "nginx_ingress_controller_requests", "status", ingressBy, ingress),
		latency("IngressHighLatency", "nginx_ingress_controller_request_duration_seconds", ingressBy, ingress, 0.6),
		// On a service with little traffic, the same rule fires for a few errors.
		errorRate("HighErrorRate", requests, n.status, by, fmt.Sprintf(selector, c.idle.name)),
		volumeRule,
	}
	if c.symptomsOnly {
		return rules
	}
	return append(append(rules, clusterRules...), rule{"TargetMissing", "warning", "Service has no target.", 3 * time.Minute,
		fmt.Sprintf(`absent(up{namespace=%q,pod=~"%s-.*"})`, c.idle.namespace, c.idle.name)})
}
