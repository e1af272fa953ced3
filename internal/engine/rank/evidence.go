package rank

import (
	"cmp"
	"math"
	"slices"

	"korvus/internal/engine/deviation"
	"korvus/internal/engine/topology"
)

// victimShare is what is left of harm that trouble elsewhere fully explains.
const victimShare = 0.1

// offTopic is what is left of harm of another kind, or too small, to be behind the alert.
const offTopic = 0.3

// Evidence is a deviation as it counts against one entity.
type Evidence struct {
	*deviation.Deviation
	// WrongAnswer is set when it is the caller's, which now stops after this entity's answer.
	WrongAnswer bool
	// CutOff is set when it is a callee's, whose requests have stopped while this entity's own have not.
	CutOff bool
	// Explained is the share that trouble elsewhere accounts for.
	Explained float64

	against *topology.Entity
	weight  float64
}

// Score is how much it says against the entity, all things considered.
func (e *Evidence) Score() float64 { return e.alone() * (1 - (1-victimShare)*e.Explained) }

func (e *Evidence) alone() float64 { return e.Strength * e.weight }

type kind struct {
	cutOff  bool
	signal  deviation.Signal
	trouble deviation.Trouble
}

func (e *Evidence) kind() kind { return kind{e.CutOff, e.Signal, e.Trouble} }

// strongestOfEachKind sorts in an order that the input's does not affect.
func strongestOfEachKind(all []*Evidence) []*Evidence {
	sorted := slices.SortedStableFunc(slices.Values(all), func(a, b *Evidence) int {
		if order := cmp.Compare(b.Score(), a.Score()); order != 0 || a.Shift == nil || b.Shift == nil {
			return order
		}
		x, y := a.Shift.Track, b.Shift.Track
		return cmp.Or(cmp.Compare(x.Instance, y.Instance), cmp.Compare(x.Metric, y.Metric), x.Service.Compare(y.Service))
	})
	seen := map[kind]bool{}
	return slices.DeleteFunc(sorted, func(e *Evidence) bool {
		repeated := seen[e.kind()]
		seen[e.kind()] = true
		return repeated
	})
}

// attribute gives each deviation to the entities that it counts against.
func (in *inquiry) attribute() map[*topology.Entity][]*Evidence {
	troubled := map[[2]*topology.Entity]bool{}
	harmed := map[*topology.Entity]map[deviation.Trouble]bool{}
	longestDelay := 0.0
	for _, d := range in.found.Deviations {
		if d.Caller != nil && d.Harm {
			troubled[[2]*topology.Entity{d.Caller, d.Entity}] = true
		}
		if d.Timing != nil {
			longestDelay = max(longestDelay, d.Excess*deviation.Clamp(d.Score()))
		}
		if harmed[d.Entity] == nil {
			harmed[d.Entity] = map[deviation.Trouble]bool{}
		}
		harmed[d.Entity][d.Trouble] = harmed[d.Entity][d.Trouble] || d.Shift != nil
	}

	evidence := map[*topology.Entity][]*Evidence{}
	add := func(e Evidence) { evidence[e.against] = append(evidence[e.against], &e) }
	for _, d := range in.found.Deviations {
		weight := d.Weight * in.fitsAlert(d) * in.sizeAgainstCallers(d, harmed) * novelty(d)
		if d.Harm && d.Shift != nil {
			weight *= (1 + d.Impact) / 2 * in.inStep(d)
		}
		// A delay that is very unusual and a few milliseconds long does not explain seconds.
		if d.Timing != nil && longestDelay > 0 {
			weight *= math.Sqrt(deviation.Clamp(d.Excess / longestDelay))
		}
		atCallee, atCaller := in.divideHop(d, troubled)
		if d.Caller != nil {
			own := in.selfInflicted(d.Caller, d.Entity)
			atCallee, atCaller = atCallee*(1-own), max(atCaller, own)
		}
		add(Evidence{Deviation: d, against: d.Entity, weight: weight * atCallee})
		if atCaller > 0 {
			add(Evidence{Deviation: d, against: d.Caller, weight: weight * atCaller})
		}
		stoppers := in.stoppedCalling(d)
		for _, caller := range stoppers {
			add(Evidence{Deviation: d, against: caller, CutOff: true, weight: novelty(d) * in.inStep(d) / float64(len(stoppers))})
		}
	}
	return evidence
}

// stoppedCalling returns the callers that still get their requests, when an entity has lost most of its own.
func (in *inquiry) stoppedCalling(d *deviation.Deviation) []*topology.Entity {
	lost := func(e *topology.Entity) (float64, bool) {
		level := in.levels[e][deviation.Traffic]
		return -level.Change / (level.Value - level.Change), level.Track != nil && level.Value > level.Change
	}
	share, known := lost(d.Entity)
	if !known || d.Shift == nil || d.Shift.Track != in.levels[d.Entity][deviation.Traffic].Track || share < 0.6 || in.found.Focus.Trouble.Slows() {
		return nil
	}
	callers := in.graph.Callers(d.Entity)
	// Where one caller has lost its own requests, that is where they went.
	if slices.ContainsFunc(callers, func(caller *topology.Entity) bool { theirs, known := lost(caller); return !known || theirs > share*0.7 }) {
		return nil
	}
	return callers
}

// inStep is less for a series that does not move when the symptom does.
func (in *inquiry) inStep(d *deviation.Deviation) float64 {
	const enough = 0.7
	return max(offTopic, deviation.Clamp(d.Shift.WithSymptom/enough))
}

// novelty is less for a series that has gone as far before.
func novelty(d *deviation.Deviation) float64 {
	if d.Shift == nil {
		return 1
	}
	return 1 / (1 + float64(d.Shift.Repeats)/4)
}

func (in *inquiry) fitsAlert(d *deviation.Deviation) float64 {
	if alert := in.found.Focus.Trouble; alert.Slows() && d.Trouble == deviation.Errors || alert.Fails() && d.Trouble.Slows() && !in.found.Focus.Firing {
		return offTopic
	}
	return 1
}

// divideHop divides a troubled hop between its ends. When all of one caller's
// hops suffer it is the caller, and when all hops of a callee do, the callee.
func (in *inquiry) divideHop(d *deviation.Deviation, troubled map[[2]*topology.Entity]bool) (atCallee, atCaller float64) {
	if d.Caller == nil {
		return 1, 0
	}
	hops := func(e *topology.Entity) (into, out deviation.Share) {
		into.Trials, out.Trials = len(in.graph.Callers(e)), len(in.graph.Callees(e))
		for _, caller := range in.graph.Callers(e) {
			if troubled[[2]*topology.Entity{caller, e}] {
				into.Hits++
			}
		}
		for _, callee := range in.graph.Callees(e) {
			if troubled[[2]*topology.Entity{e, callee}] {
				out.Hits++
			}
		}
		return into, out
	}
	into, out := hops(d.Caller)
	allOut := out.Hits > 1 && out.Hits == out.Trials
	// A metric of a hop includes the callee's work, so it points at the
	// callee unless all callees seem to suffer at once.
	if d.Signal == deviation.Metrics && !allOut {
		return 1, 0
	}
	// Between equals the callee is likelier, as it also has a queue.
	callee, caller := 1.5*involvement(hops(d.Entity)), involvement(into, out)
	if allOut {
		caller = max(caller, involvement(deviation.Share{}, out))
	}
	return deviation.Clamp(callee / caller), deviation.Clamp(caller / callee)
}

// involvement adds one to the hops, so that two out of two say more than one out of one.
func involvement(into, out deviation.Share) float64 {
	return math.Pow((float64(into.Hits+out.Hits)+0.01)/float64(into.Trials+out.Trials+1), 2)
}
