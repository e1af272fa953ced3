package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// A new version misbehaves.
func init() {
	register(Check{
		Name: "bad_release", Trouble: deviation.Changed, Inherited: true,
		Explains: []report.Mechanism{"code_error", "cpu_saturation", "config_change", "network_delay"},
		State:    "went wrong with a new release",
		Mitigate: "Roll {name} back to {version}.",
		Confirm: map[string]string{
			Kubernetes: "kubectl -n {namespace} rollout history deployment/{name}",
			Anywhere:   "journalctl -u {name} -n 100 --no-pager",
		},
		signs: []sign{
			changed(signals.ChangeRelease),
		},
	})
}
