package deviation

import (
	"cmp"
	"math"
	"slices"
	"time"

	"korvus/internal/engine/signals"
)

// Reading sums up a series around an incident, whether or not it moved. A value that is not known is NaN.
type Reading struct {
	Track *Track
	// Before is the baseline's median, and BeforeLow and BeforeHigh bound most of it.
	Before, BeforeLow, BeforeHigh float64
	// Low and High are the incident's extremes, and Sunk and Held those that two of its points reached.
	Low, High, Sunk, Held float64
	// Median and Last are the incident's too, and Sum adds up its points.
	Median, Last, Sum float64
	// Capacity is the limit at the highest point.
	Capacity float64
	// Points counts the incident's values, of which Rises were above the one before. Missing counts its gaps.
	Points, Rises, Missing int
}

// present is the incident, short of any harm that came and went in the course of it.
func (r *Result) present() Period {
	p := r.Onset.Period
	for _, s := range r.ended {
		if r.Frame.Timed && s.Start > r.Onset.Split && s.End < min(p.End, r.Frame.At) {
			p.Split, p.skipped = s.End, r.ended
		}
	}
	return p
}

// checked is the period that checks look at. It begins just before the onset,
// since a cause comes before its harm, and leaves out what happened afterwards.
func (r *Result) checked(step int64) Period {
	p := r.present()
	p.Split -= min(max(2*step+r.Onset.Step, leastGrace.Milliseconds()/3), (p.Split-r.Frame.Start)/4)
	if r.Frame.Timed {
		p.End = min(p.End, max(r.Frame.At, r.Onset.Seen)+grace(cmp.Or(step, time.Minute.Milliseconds())))
	}
	return p
}

// Read sums up a series in the incident.
func (r *Result) Read(t *Track) Reading { return t.read(r.checked(t.step())) }

// ReadBefore sums up a series as it was some points before the incident.
func (r *Result) ReadBefore(t *Track, points int64) Reading {
	p := r.checked(t.step())
	p.Split, p.End = p.Split-(points+leastIncident-1)*t.step(), p.Split-points*t.step()
	return t.read(p)
}

func (t *Track) read(p Period) Reading {
	nan := math.NaN()
	reading := Reading{Track: t, Before: nan, BeforeLow: nan, BeforeHigh: nan, Low: nan, High: nan, Sunk: nan, Held: nan, Median: nan, Last: nan, Capacity: nan}
	// The first guess will do for a series that never moved, and has no limit to be near.
	if t.HasBaseline() && len(t.runs) == 0 && t.Capacity == nil && t.Meaning.Unit != signals.UnitRatio && t.Times[t.begins()] < p.Split-minBaseline*t.step() {
		reading.Before, reading.BeforeLow, reading.BeforeHigh = t.usual.Median, t.usual.Low, t.usual.High
	} else if before, _ := t.sides(p, referencePoints*2); len(before) >= minBaseline-2 {
		n := len(sorted(before))
		reading.Before, reading.BeforeLow, reading.BeforeHigh = before[n/2], before[n/5], before[n-1-n/5]
	}
	split, stop := t.indexes(p)
	for i := split; i < stop; i++ {
		v := t.Values[i]
		if !Finite(v) {
			reading.Missing++
			continue
		}
		if v > reading.Last {
			reading.Rises++
		}
		reading.add(v, t.Capacity, i)
		reading.Last, reading.Sum, reading.Points = v, reading.Sum+v, reading.Points+1
	}
	if reading.Points == 1 {
		reading.Sunk, reading.Held = reading.Last, reading.Last
	}
	var room [2 * medianPoints]float64
	if sample := sorted(t.sample(split, stop, medianPoints, room[:])); len(sample) > 0 {
		reading.Median = sample[len(sample)/2]
	} else {
		reading.Median = reading.Last
	}
	if t.Capacity == nil && t.Meaning.Unit == signals.UnitRatio {
		reading.Capacity = 1
	}
	return reading
}

// medianPoints bounds the sample from which an incident's median is taken.
const medianPoints = 8

// add keeps the two highest and the two lowest values.
func (r *Reading) add(v float64, capacity []float64, i int) {
	if !(v <= r.High) {
		if r.Held, r.High = r.High, v; capacity != nil && capacity[i] > 0 {
			r.Capacity = capacity[i]
		}
	} else if !(v <= r.Held) {
		r.Held = v
	}
	if !(v >= r.Low) {
		r.Sunk, r.Low = r.Low, v
	} else if !(v >= r.Sunk) {
		r.Sunk = v
	}
}

// Silent reports whether a series ran without a gap until the onset, and then stopped for good.
// Rates outlive their samples for a while, so only the incident's later half counts.
func (r *Result) Silent(t *Track) bool {
	split, _ := t.indexes(r.Onset.Period)
	if r.Onset.End-r.Onset.Split < (leastIncident-1)*t.step() || r.Lasts(t) {
		return false
	}
	recent := max(t.First, split-2*minBaseline)
	return split-recent >= minBaseline && t.Times[split-1] >= r.Onset.Split-3*t.step() && !slices.ContainsFunc(t.Values[recent:split-2], math.IsNaN)
}

// Lasts reports whether a series has a value in the later half of the incident.
func (r *Result) Lasts(t *Track) bool {
	later := max(t.First, min(CountBefore(t.Times, (r.Onset.Split+r.Onset.End)/2), t.Stop))
	_, stop := t.indexes(r.Onset.Period)
	return slices.ContainsFunc(t.Values[later:max(later, stop)], Finite)
}
