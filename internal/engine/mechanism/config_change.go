package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// A new setting does harm.
func init() {
	register(Check{
		Name: "config_change", Trouble: deviation.Changed, Inherited: true,
		Explains: []report.Mechanism{"code_error", "cpu_saturation"},
		State:    "went wrong after its config changed",
		Mitigate: "Put back the last config of {name}.",
		Confirm: map[string]string{
			Kubernetes: "kubectl -n {namespace} rollout history deployment/{name}",
			Anywhere:   "journalctl -u {name} -n 100 --no-pager",
		},
		signs: []sign{
			changed(signals.ChangeConfig),
		},
	})
}
