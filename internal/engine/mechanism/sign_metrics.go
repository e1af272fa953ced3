package mechanism

import (
	"math"
	"strings"

	"korvus/internal/engine/deviation"
	"korvus/internal/engine/signals"
)

// measured judges each of the subject's series of a quantity, and gives the strongest verdict.
func measured(q signals.Quantity, certainty float64, judge func(r *deviation.Reading) Verdict) sign {
	return sign{[]signals.Quantity{q}, func(s *subject) Result {
		var best Result
		readings := s.readings(q)
		for i := range readings {
			r := &readings[i]
			if r.Points == 0 {
				continue
			}
			// Of several volumes or pools that pass, the fullest is the one to cite.
			if v := judge(r); v > best.Verdict || v == Passed && best.Verdict == Passed && fullness(r) > fullness(best.Observations[0].Reading) {
				best = Result{Verdict: v, Certainty: certainty, Observations: []Observation{{Reading: r}}}
			}
		}
		return best
	}}
}

// sudden is measured for a condition that does its harm at once. The longer it held before the onset, the less it explains.
func sudden(q signals.Quantity, certainty float64, judge func(r *deviation.Reading) Verdict) sign {
	plain := measured(q, certainty, judge)
	return sign{plain.reads, func(s *subject) Result {
		r := plain.look(s)
		for _, points := range []int64{3, 10} {
			if r.Verdict != Fired {
				break
			}
			if earlier := s.found.ReadBefore(r.Observations[0].Reading.Track, points); earlier.Points == 0 || judge(&earlier) != Fired {
				break
			}
			r.Certainty *= likely
		}
		return r
	}}
}

func fullness(r *deviation.Reading) float64 { return r.High / r.Capacity }

// holds gives the verdict on a condition that is true now, and perhaps was in the baseline.
func holds(now, before bool) Verdict {
	switch {
	case !now:
		return Passed
	case before:
		return Background
	}
	return Fired
}

// full needs no baseline: the quantity has reached a share of its capacity.
func full(q signals.Quantity, share, certainty float64) sign {
	return measured(q, certainty, func(r *deviation.Reading) Verdict {
		if math.IsNaN(r.Capacity) {
			return NoData
		}
		// What was nearly full and has now run out is news.
		return holds(r.High >= share*r.Capacity, r.Before >= share*r.Capacity && r.Capacity-r.High > (r.Capacity-r.Before)/10 || r.Before >= r.Capacity)
	})
}

// above needs no baseline: the quantity has passed a limit.
func above(q signals.Quantity, limit, certainty float64) sign {
	return measured(q, certainty, func(r *deviation.Reading) Verdict {
		return holds(r.High > limit, r.Before > limit && r.High < 2*r.BeforeHigh)
	})
}

// gone needs no baseline: the quantity of the whole entity has fallen to zero.
func gone(q signals.Quantity, certainty float64) sign {
	return sudden(q, certainty, func(r *deviation.Reading) Verdict {
		if r.Track.Instance != "" {
			return NoData
		}
		return holds(r.Sunk <= 0 || r.Last <= 0, r.Before <= 0)
	})
}

// rose fires when the quantity held at a multiple of its usual high, and by more than a least amount.
func rose(q signals.Quantity, times, by, certainty float64) sign {
	return sudden(q, certainty, func(r *deviation.Reading) Verdict {
		if math.IsNaN(r.Before) {
			return NoData
		}
		return holds(r.Held >= times*r.BeforeHigh && r.Held-r.BeforeHigh >= by, false)
	})
}

// climbs fires when the quantity rose at most steps of the incident, to a multiple of its usual high.
func climbs(q signals.Quantity, times, by, certainty float64) sign {
	return measured(q, certainty, func(r *deviation.Reading) Verdict {
		if math.IsNaN(r.Before) {
			return NoData
		}
		return holds(r.High >= times*r.BeforeHigh && r.High-r.BeforeHigh >= by && r.Rises >= 3 && r.Last >= r.Held, false)
	})
}

// happened fires on a count of events, such as restarts, that is a total or one for each step.
func happened(q signals.Quantity, times, certainty float64) sign {
	return measured(q, certainty, func(r *deviation.Reading) Verdict {
		count := r.Sum
		if !strings.HasSuffix(r.Track.Metric, ":increase") && r.Low > 0 {
			count = r.High - r.Low
		} else if r.Last == r.High && r.Held == r.High && r.Rises <= int(r.High) && !strings.HasSuffix(r.Track.Metric, ":increase") {
			count = r.High
		}
		return holds(count >= times, r.BeforeHigh > 0 && r.BeforeLow == 0)
	})
}
