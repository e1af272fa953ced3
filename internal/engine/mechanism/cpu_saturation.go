package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// A process or a host has more to compute than it can.
func init() {
	register(Check{
		Name: "cpu_saturation", Trouble: deviation.CPU,
		Explains: []report.Mechanism{"network_delay"},
		State:    "is short of CPU",
		Mitigate: "Add instances of {name}, and take a CPU profile to see what is running.",
		Confirm: map[string]string{
			Kubernetes: "kubectl -n {namespace} top pods | grep -F {name}",
			Anywhere:   "top -b -n 1 | head -15",
		},
		signs: []sign{
			together(sure, full(signals.CPU, 0.85, possible), rose(signals.CPU, 1.3, 0, possible)).where(isProcess),
			// A busy host follows from a busy tenant.
			busyHost.where(isNode).unless(muchMoreCPU.on(tenants)),
			muchMoreCPU.where(isProcess),
			moved(likely, func(d *deviation.Deviation) bool {
				return d.Trouble == deviation.CPU && d.Score() >= deviation.Clear && d.Shift.After > 8*d.Shift.Usual.Median
			}).where(isProcess),
			moved(possible, func(d *deviation.Deviation) bool { return d.Trouble == deviation.CPU && d.Score() >= deviation.Clear }).where(isProcess),
		},
	})
}

var muchMoreCPU = rose(signals.CPU, 3, 0.25, likely)
