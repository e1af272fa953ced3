package deviation

import (
	"korvus/internal/engine/signals"
	"korvus/internal/engine/topology"
)

// excess returns the seconds or the share of failures that a move adds, or zero if its unit is not known.
func (t *Track) excess(before, after float64) float64 {
	switch role, unit := t.Meaning.Role, t.Meaning.Unit; {
	case role == signals.RoleLatency:
		if seconds, known := t.seconds(after - before); known {
			return seconds
		}
	case role == signals.RoleSuccess:
		return (before - after) / t.scale.perfect
	case role == signals.RoleErrors && unit == signals.UnitRatio:
		return after - before
	case role == signals.RoleErrors && unit == signals.UnitPercent:
		return (after - before) / 100
	}
	return 0
}

// unsized is the impact of harm whose size in seconds or in failed requests is not known.
const unsized = 0.7

// impact says, from 0 to 1, how much a user would mind a move, however unusual it is.
func (t *Track) impact(before, after float64) float64 {
	excess := t.excess(before, after)
	switch role := t.Meaning.Role; {
	case role == signals.RoleLatency && excess > 0:
		return Between(after/before, 1.2, 4) * addedTime(excess)
	case role == signals.RoleLatency, t.alerted:
		return Between(max(after/before, before/after), 1.2, 4) * unsized
	case role == signals.RoleUp && t.Entity.IsNode():
		return 0
	case role == signals.RoleUp:
		return Clamp(2 * (before - after) / max(before, 1e-9))
	case excess > 0:
		return addedFailures(excess)
	case role == signals.RoleRestarts:
		return 0.5
	}
	return Between(after/(before+t.scale.negligible), 2, 20) * unsized
}

func addedTime(seconds float64) float64   { return Between(seconds, 0.005, 0.2) }
func addedFailures(share float64) float64 { return Between(share, 0.003, 0.1) }

// manyFailures is 0 for the few failed requests that any day has.
func manyFailures(count float64) float64 { return Between(count, 3, 10) }

// sizeHarm corrects the impact of failures by the traffic that they are a part of, and
// counts as harm a stall: requests that stop arriving leave no errors and no latency.
func (r *Result) sizeHarm() {
	traffic := map[*topology.Entity]*Track{}
	for _, t := range r.Tracks {
		if t.Meaning.Role == signals.RoleLoad && t.own() && (traffic[t.Entity] == nil || t.usual.Median > traffic[t.Entity].usual.Median) {
			traffic[t.Entity] = t
		}
	}
	var stalls []*Deviation
	for _, d := range r.Deviations {
		t, load := d.Shift.Track, traffic[d.Shift.Track.Entity]
		switch {
		case load == t && d.Shift.After < d.Shift.Usual.Low/5:
			stalls = append(stalls, d)
		case d.Trouble == Errors && load != nil && load.Meaning.Unit == signals.UnitPerSecond:
			requests := max(load.usual.Median, r.Read(load).Median)
			rate := d.Excess * requests
			if t.Meaning.Unit == signals.UnitPerSecond {
				rate = d.Shift.After - d.Shift.Usual.Median
				d.Impact = addedFailures(rate / requests)
			}
			if split, stop := t.indexes(r.Onset.Period); rate > 0 {
				d.Impact *= manyFailures(rate * float64(int64(stop-split)*t.step()) / 1000)
			}
		}
	}
	for _, d := range stalls {
		// One service may be idle, or scaled to zero. Most of them at once are not.
		if 2*len(stalls) > len(traffic) || d.Entity == r.Focus.Entity {
			d.Harm, d.Impact = true, 1
		}
	}
}
