package mechanism

import (
	"math"
	"slices"

	"korvus/internal/engine/deviation"
	"korvus/internal/engine/signals"
)

// Time is lost on the way to a service, and not in it.
func init() {
	register(Check{
		Name: "network_delay", Trouble: deviation.Network,
		State:    "is slow to reach",
		Mitigate: "Move {name} to another node or zone, or route around it. Lengthen time-outs only as far as its callers can wait.",
		Confirm: map[string]string{
			Anywhere: "mtr --report --report-cycles 10 {name}",
		},
		signs: []sign{
			farAway,
			{look: slowOnlyForCallers},
			moved(likely, func(d *deviation.Deviation) bool { return d.Trouble == deviation.Network && d.Harm }),
		},
	})
}

// farAway holds for most scrapes. One that times out now and then says nothing of the way there.
var farAway = measured(signals.RoundTrip, likely, func(r *deviation.Reading) Verdict {
	if math.IsNaN(r.Before) {
		return NoData
	}
	return holds(r.Held >= 4*r.BeforeHigh && r.Held-r.BeforeHigh >= 0.1, false)
})

// slowOnlyForCallers fires when a caller's metrics show far more added time than the subject's own do.
func slowOnlyForCallers(s *subject) Result {
	if !s.measures(deviation.Latency) {
		return Result{}
	}
	return moved(likely, func(hop *deviation.Deviation) bool {
		seenHere := func(own *deviation.Deviation) bool {
			return own.Caller == nil && own.Trouble == deviation.Latency && (own.Excess == 0 || 3*own.Excess > hop.Excess)
		}
		return hop.Caller != nil && hop.Trouble == deviation.Latency && hop.Excess > 0 && hop.Impact > 0.5 && !slices.ContainsFunc(s.deviations, seenHere)
	}).look(s)
}
