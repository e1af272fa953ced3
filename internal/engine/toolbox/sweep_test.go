package toolbox_test

import (
	"slices"
	"testing"

	"korvus/internal/engine/signals"
)

func TestTheSweepTellsItsDiagnosis(t *testing.T) {
	telemetry := incident()
	times := telemetry.Series[0].Times
	telemetry.Series = append(telemetry.Series, signals.Series{Service: db, Metric: "memory_bytes", Times: times, Values: slices.Repeat([]float64{3e8}, len(times))})
	telemetry.Logs, telemetry.Changes[0].Commit = nil, "9fceb02"
	wantIn(t, open(t, true, signals.Held{Label: "test", Telemetry: telemetry}), during, "sweep", "probability 0.", "mechanism: bad_release",
		`db trigger at 11:59:00 UTC: "deployed v2", commit: 9fceb02`, "ruled out for db: memory_leak\ndb memory_bytes", "blind spot: No logs were read.")
}
