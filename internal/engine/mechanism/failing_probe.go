package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// A running process fails its health check, and is taken out of service or killed.
func init() {
	register(Check{
		Name: "failing_probe", Trouble: deviation.Down, Inherited: true,
		Explains: []report.Mechanism{"process_down", "crash_loop", "bad_release", "config_change"},
		State:    "fails its health probe",
		Mitigate: "If the probe of {name} was changed, undo that. Otherwise lengthen its time-out while you find what it waits for.",
		Confirm: map[string]string{
			Anywhere: "kubectl -n {namespace} get events --field-selector reason=Unhealthy",
		},
		signs: []sign{
			measured(signals.ProbeFailures, sure, killedByProbe),
			// A process that has crashed fails its readiness probe too.
			rose(signals.ProbeFailures, 3, 0.02, likely).unless(happened(signals.Restarts, 1, possible)),
			status(likely, "probe failed", "unhealthy"),
		},
	})
}

func killedByProbe(r *deviation.Reading) Verdict {
	return holds(r.Track.Part == "Liveness" && r.Held > max(0.01, 3*r.BeforeHigh), false)
}
