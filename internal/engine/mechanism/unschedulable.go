package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// A pod fits on no node.
func init() {
	register(Check{
		Name: "unschedulable", Trouble: deviation.Down,
		Explains: []report.Mechanism{"process_down", "bad_release", "config_change", "overload", "cpu_throttling", "cpu_saturation"},
		State:    "has pods that fit on no node",
		Mitigate: "Add a node, or undo the change to the requests, selectors or tolerations of {name}.",
		Confirm: map[string]string{
			Anywhere: "kubectl -n {namespace} get events --field-selector reason=FailedScheduling",
		},
		signs: []sign{
			above(signals.Unschedulable, 0, sure),
			status(sure, "unschedulable", "failedscheduling"),
		},
	})
}
