package mechanism

import (
	"math"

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
