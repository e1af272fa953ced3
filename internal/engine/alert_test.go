package engine_test

import (
	"testing"
	"time"

	"korvus/internal/engine"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

func TestAFiringAlertGetsNoAllClear(t *testing.T) {
	healthy := slowBilling()
	healthy.Series, healthy.Calls = healthy.Series[2:], nil
	times := healthy.Series[0].Times
	shift := time.Now().UnixMilli() - times[len(times)-1]
	for i := range times {
		times[i] += shift
	}
	e := newEngine(t, nil)
	e.Sources, e.Replay, e.Agent = []signals.Source{signals.Held{Label: "test", Telemetry: healthy}}, false, nil
	const age = 10 * time.Minute
	for name, want := range map[string]report.Outcome{"Slow": report.Inconclusive, "": report.NoAnomaly} {
		alert := signals.Alert{Labels: map[string]string{"alertname": name}, StartsAt: time.Now().Add(-age)}
		if r := investigate(t, e, engine.Request{At: alert.StartsAt, Alerts: []signals.Alert{alert}}).Report; r.Outcome != want {
			t.Errorf("an alert named %q gave %s, want %s: %s", name, r.Outcome, want, r.Summary)
		}
	}
}
