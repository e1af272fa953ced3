package mechanism

import (
	"slices"

	"korvus/internal/engine/deviation"
	"korvus/internal/engine/signals"
)

// A sign is one way in which a mechanism shows.
type sign struct {
	// reads lists the quantities of which it needs one, if it reads any.
	reads []signals.Quantity
	look  func(s *subject) Result
}

func fired(certainty float64, observations ...Observation) Result {
	return Result{Verdict: Fired, Certainty: certainty, Observations: observations}
}

// anyOf gives the strongest verdict among the signs. Those that share it add to each other's certainty.
func anyOf(signs ...sign) sign {
	var reads []signals.Quantity
	for _, one := range signs {
		reads = append(reads, one.reads...)
	}
	return sign{reads, func(s *subject) Result {
		var all Result
		for _, one := range signs {
			switch r := one.look(s); {
			case r.Verdict > all.Verdict:
				all = r
			case r.Verdict < Background || r.Verdict < all.Verdict:
			case r.Observations[0].repeats(all.Observations):
				all.Certainty = max(all.Certainty, r.Certainty)
			default:
				all.Certainty, all.Observations = 1-(1-all.Certainty)*(1-r.Certainty), slices.Concat(all.Observations, r.Observations)
			}
		}
		return all
	}}
}

// repeats reports whether an observation is no news beside these, as when one series passes two limits.
func (o Observation) repeats(seen []Observation) bool {
	return slices.ContainsFunc(seen, func(other Observation) bool {
		return o == other || o.Reading != nil && other.Reading != nil && o.Reading.Track.Meaning.Quantity == other.Reading.Track.Meaning.Quantity
	})
}

// together fires when all of the signs do. Otherwise the first decides whether there was data.
func together(certainty float64, signs ...sign) sign {
	return sign{signs[0].reads, func(s *subject) Result {
		all := Result{Verdict: Background, Certainty: certainty}
		for i, one := range signs {
			r := one.look(s)
			if r.Verdict < Background && i == 0 {
				return r
			} else if r.Verdict < Background {
				return Result{}
			}
			// An old condition and a new one make a new trouble.
			all.Verdict, all.Observations = max(all.Verdict, r.Verdict), slices.Concat(all.Observations, r.Observations)
		}
		return all
	}}
}

// unless drops a sign when another, which has a better explanation, fires too.
func (sg sign) unless(other sign) sign {
	return sign{sg.reads, func(s *subject) Result {
		r := sg.look(s)
		if r.Verdict >= Background && other.look(s).Verdict == Fired {
			return Result{}
		}
		return r
	}}
}

// passes turns a sign around: it fires where the sign was looked for and not found.
func (sg sign) passes() sign {
	return sign{sg.reads, func(s *subject) Result {
		if r := sg.look(s); r.Verdict == Passed {
			return fired(possible, r.Observations...)
		}
		return Result{}
	}}
}

// where limits a sign to some entities.
func (sg sign) where(applies func(s *subject) bool) sign {
	return sign{sg.reads, func(s *subject) Result {
		if !applies(s) {
			return Result{}
		}
		return sg.look(s)
	}}
}

func isNode(s *subject) bool     { return s.entity.IsNode() }
func isProcess(s *subject) bool  { return !s.entity.IsNode() }
func isDatabase(s *subject) bool { return s.entity.Kind == signals.KindDatabase }
func isService(s *subject) bool  { return s.entity.Kind == signals.KindService }

// on looks for a sign among the subject's neighbours.
func (sg sign) on(neighbours func(s *subject) []*subject) sign {
	return sign{sg.reads, func(s *subject) Result {
		var best Result
		for _, neighbour := range neighbours(s) {
			if r := sg.look(neighbour); r.Verdict > best.Verdict {
				best = r
			}
		}
		return best
	}}
}

func hosts(s *subject) []*subject   { return s.all(s.graph.Hosts(s.entity)) }
func callers(s *subject) []*subject { return s.all(s.graph.Callers(s.entity)) }
func callees(s *subject) []*subject { return s.all(s.graph.Callees(s.entity)) }
func tenants(s *subject) []*subject { return s.all(s.graph.Tenants(s.entity)) }

func every(kind signals.Kind) func(s *subject) []*subject {
	return func(s *subject) []*subject { return s.byKind[kind] }
}

// moved fires on a deviation of the subject's that passes a test.
func moved(certainty float64, test func(d *deviation.Deviation) bool) sign {
	return sign{look: func(s *subject) Result {
		var best *deviation.Deviation
		for _, d := range s.deviations {
			if d.Score() >= deviation.Felt && test(d) && (best == nil || d.Score() > best.Score()) {
				best = d
			}
		}
		if best == nil {
			return Result{}
		}
		return fired(certainty, Observation{Deviation: best})
	}}
}

// harmed fires when requests to the subject suffer.
var harmed = moved(possible, func(d *deviation.Deviation) bool { return d.Harm && d.Impact >= 0.3 })
