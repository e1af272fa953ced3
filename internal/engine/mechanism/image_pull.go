package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// A container's image cannot be fetched.
func init() {
	register(Check{
		Name: "image_pull", Trouble: deviation.Down,
		Explains: []report.Mechanism{"process_down", "bad_release", "config_change", "overload", "cpu_throttling", "cpu_saturation"},
		State:    "cannot pull its image",
		Mitigate: "Roll {name} back to the last image that ran, then check the tag and the credentials for the registry.",
		Confirm: map[string]string{
			Kubernetes: "kubectl -n {namespace} get events --sort-by=.lastTimestamp | grep -F {name}",
			Anywhere:   "docker compose pull {name}",
		},
		signs: []sign{
			above(signals.ImageBackoff, 0, sure),
			status(sure, "imagepullbackoff", "errimagepull", "invalidimagename", "failed to pull image"),
		},
	})
}
