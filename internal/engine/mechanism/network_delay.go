package mechanism

import (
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
			farAway.unless(sign{look: sometimesQuick}),
			{look: slowOnlyForCallers},
			moved(likely, inTransit).unless(sign{look: allCallsDelayed}.on(callers)),
			{look: allCallsDelayed},
		},
	})
}

var (
	slowScrape = rose(signals.RoundTrip, 4, 0.1, likely)
	// A process that is short of CPU answers late too, and so do many at once when Prometheus itself is.
	farAway = slowScrape.unless(muchMoreCPU).unless(busyHost.on(hosts)).unless(sign{look: manySlowScrapes})
)

// sometimesQuick fires when the slow scrapes are the exception, which a longer way would not allow.
func sometimesQuick(s *subject) Result {
	return measured(signals.RoundTrip, possible, func(r *deviation.Reading) Verdict { return holds(r.Last < r.Held/4 && r.Median < r.Held/4, false) }).look(s)
}

func manySlowScrapes(s *subject) Result {
	const many = 3
	slow := 0
	for _, other := range s.all(s.graph.Entities) {
		if slowScrape.look(other).Verdict == Fired {
			slow++
		}
	}
	return Result{Verdict: holds(slow >= many, false)}
}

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

func inTransit(d *deviation.Deviation) bool { return d.Trouble == deviation.Network && d.Harm }

// allCallsDelayed fires when time is lost on the way to every callee, of which there are several.
func allCallsDelayed(s *subject) Result {
	var delayed Result
	for _, callee := range callees(s) {
		if delayed = moved(likely, func(d *deviation.Deviation) bool { return inTransit(d) && d.Caller == s.entity }).look(callee); delayed.Verdict != Fired {
			break
		}
	}
	if len(callees(s)) < 2 {
		return Result{}
	}
	return delayed
}
