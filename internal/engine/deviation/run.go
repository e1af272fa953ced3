package deviation

import (
	"math"
	"slices"

	"korvus/internal/engine/signals"
)

const (
	// referencePoints bounds the sample from which a first guess at the usual range is made.
	referencePoints = 32
	// longestLull is how many usual points in a row end a run. Fewer are a lull in one incident.
	longestLull = 3
)

// A run is a stretch of indexes, both ends included, in which a series was mostly outside its usual range.
type run struct {
	first, last int
	// outside counts its points that were.
	outside int
}

// findRuns guesses at the usual range, as the onset is not known yet. Most of the time before the alert
// is taken for usual. If that shows nothing near the alert, trouble may have filled it, so its start is taken.
func (t *Track) findRuns(f Frame, scratch *[]float64) {
	first := t.begins()
	noticed := min(t.Stop, max(CountBefore(t.Times, f.At+1), first+minBaseline))
	early := min(t.Stop, max(first+minBaseline, first+(noticed-first)/4, CountBefore(t.Times, f.earliest)))
	if *scratch = sorted(t.sample(first, noticed, referencePoints, *scratch)); len(*scratch) < minBaseline {
		if *scratch = sorted(t.sample(first, noticed, t.Stop, *scratch)); len(*scratch) < minBaseline {
			return
		}
	}
	whole := *scratch
	// Most series are quiet, and need no second look.
	t.scale = t.newScale(whole)
	t.usual = t.scale.calmBand(whole, t.fallMatters())
	if t.Meaning.Role != signals.RoleRestarts && t.isQuiet(first) {
		return
	}
	start := sorted(t.sample(first, early, referencePoints/2, whole[len(whole):]))
	if len(start) < minBaseline {
		start = whole
	}
	t.scale = t.newScale(start)
	t.usual = t.scale.calmBand(whole, t.fallMatters())
	if t.Meaning.Role == signals.RoleRestarts {
		t.usual = t.scale.band(start)
	}
	t.runs = t.runsOutside(t.usual, first)
	if slices.ContainsFunc(t.runs, func(r run) bool {
		return r.outside > 1 && t.Times[r.last] >= f.At-t.step() && t.Times[r.first] <= f.At+grace(t.step())
	}) {
		return
	}
	// A start that was worse than the rest was an earlier incident.
	if atFirst := t.scale.band(start); t.usual.centre-atFirst.centre > atFirst.spreadUp || t.fallMatters() {
		long := func(r run) bool { return 3*(r.last-r.first) > noticed-first && r.first >= first+minBaseline }
		if runs := t.runsOutside(atFirst, first); slices.ContainsFunc(runs, long) {
			t.usual, t.runs = atFirst, runs
		}
	}
}

// isQuiet reports whether every point is near the first guess at usual, on either side.
func (t *Track) isQuiet(from int) bool {
	a, b := t.scale.edges(t.usual)
	low, high, outside := min(a, b), max(a, b), false
	for _, v := range t.Values[from:t.Stop] {
		outside = outside || v < low || v > high
	}
	return !outside
}

// fallMatters is false for what can only be bad when it rises.
func (t *Track) fallMatters() bool {
	return t.Meaning.Role == signals.RoleLoad || t.Meaning.Role == signals.RoleOther
}

// limits returns the values below and above which a point is unusual.
func (t *Track) limits(usual Band) (low, high float64) {
	low, high = t.scale.edges(usual)
	switch {
	case t.Meaning.Role == signals.RoleRestarts:
		return math.Inf(-1), usual.Median
	case t.scale.perfect > 0:
		return high, math.Inf(1)
	case !t.fallMatters():
		return math.Inf(-1), high
	}
	return low, high
}

func (t *Track) runsOutside(usual Band, from int) []run {
	low, high := t.limits(usual)
	var runs []run
	lull := longestLull
	for i := from; i < t.Stop; i++ {
		switch v := t.Values[i]; {
		case v < low || v > high:
			if lull >= longestLull {
				runs = append(runs, run{first: i})
			}
			r := &runs[len(runs)-1]
			r.last, r.outside, lull = i, r.outside+1, 0
		case Finite(v):
			lull++
		}
	}
	return runs
}

// distance returns how far a point is from the first guess at usual, on the log scale.
func (t *Track) distance(i int) float64 { return math.Abs(t.scale.log(t.Values[i]) - t.usual.centre) }

// height returns the distance that half of a run's points reached, or two of them.
func (t *Track) height(r run) float64 {
	var distances []float64
	for i, stride := r.first, 1+(r.last-r.first)/referencePoints; i <= r.last; i += stride {
		if Finite(t.Values[i]) {
			distances = append(distances, t.distance(i))
		}
	}
	if len(distances) == 0 {
		return 0
	}
	_, high := sustained(sorted(distances))
	return high
}

// sustained returns the levels, low and high, that half of the sorted values reached.
func sustained(sorted []float64) (low, high float64) {
	held := min(len(sorted), max(2, len(sorted)/2))
	return sorted[held-1], sorted[len(sorted)-held]
}
