package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// A container is held back by its CPU limit.
func init() {
	register(Check{
		Name: "cpu_throttling", Trouble: deviation.CPU,
		Explains: []report.Mechanism{"cpu_saturation", "config_change", "failing_probe", "network_delay"},
		State:    "is throttled by its CPU limit",
		Mitigate: "Raise or remove the CPU limit of {name}.",
		Confirm: map[string]string{
			Kubernetes: "kubectl -n {namespace} exec deployment/{name} -- cat /sys/fs/cgroup/cpu.stat",
			Anywhere:   "docker exec {name} cat /sys/fs/cgroup/cpu.stat",
		},
		signs: []sign{
			above(signals.Throttling, 0.5, sure),
			rose(signals.Throttling, 2, 0.2, likely),
		},
	})
}
