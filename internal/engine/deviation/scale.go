package deviation

import (
	"math"
	"slices"

	"korvus/internal/engine/signals"
)

const (
	// leastSpread is the least spread credited to any baseline, on the log
	// scale. With it, a flat series must move by about a third to be noticed.
	leastSpread = 0.1
	// leastTailSpread is wider, since a few requests move a high percentile a whole bucket.
	leastTailSpread = 0.2
	// leastFailureSpread is wider, since failures come in small whole numbers.
	leastFailureSpread = 0.25
	// negligibleShare is the share of failing requests that counts as none.
	negligibleShare = 0.002
	// negligibleSeconds is the latency that counts as none.
	negligibleSeconds = 0.001
)

// A scale maps a series' values to a logarithm that grows with trouble.
// Telemetry varies by factors, so equal distances there are equally surprising.
type scale struct {
	// negligible is the size below which values count as zero.
	negligible float64
	// perfect is set for a measure of success, whose shortfall is what matters.
	perfect     float64
	leastSpread float64
}

// newScale fits a scale to a series, given sorted values from its start.
func (t *Track) newScale(reference []float64) scale {
	size := math.Abs(reference[len(reference)/2])
	if size == 0 || t.Meaning.Role == signals.RoleSuccess {
		for _, v := range t.Values[t.First:t.Stop] {
			if Finite(v) {
				size = max(size, math.Abs(v))
			}
		}
	}
	s := scale{negligible: max(size/20, 1e-12, t.Quantity.Negligible()), leastSpread: leastSpread}
	switch role, unit := t.Meaning.Role, t.Meaning.Unit; {
	case role == signals.RoleSuccess && size > 1.5:
		return scale{negligibleShare, max(100, size), leastFailureSpread}
	case role == signals.RoleSuccess, role == signals.RoleUp, t.Quantity == signals.Replicating:
		return scale{negligibleShare, max(1, size), leastFailureSpread}
	case role == signals.RoleErrors && unit == signals.UnitRatio:
		return scale{negligibleShare, 0, leastFailureSpread}
	case role == signals.RoleErrors && unit == signals.UnitPercent:
		return scale{100 * negligibleShare, 0, leastFailureSpread}
	case role == signals.RoleErrors:
		s.leastSpread = leastFailureSpread
	case role == signals.RoleLatency:
		if perUnit, known := t.seconds(1); known {
			s.negligible = max(s.negligible, negligibleSeconds/perUnit)
		}
		if t.Meaning.Tail {
			s.leastSpread = leastTailSpread
		}
		return s
	}
	// One more of something counted in whole numbers is no event.
	if !slices.ContainsFunc(t.Values[t.First:t.Stop], func(v float64) bool { return Finite(v) && v != math.Trunc(v) }) {
		s.negligible = max(s.negligible, 1)
	}
	return s
}

func (s scale) log(v float64) float64 {
	if s.perfect > 0 {
		v = 1 - v/s.perfect
	}
	return math.Copysign(math.Log1p(math.Abs(v)/s.negligible), v)
}

// value is the inverse of log.
func (s scale) value(x float64) float64 {
	v := math.Copysign(math.Expm1(math.Abs(x))*s.negligible, x)
	if s.perfect > 0 {
		return (1 - v) * s.perfect
	}
	return v
}

// Band is the usual range of a series.
type Band struct {
	Low, Median, High float64
	// centre is the median on the log scale, and the spreads lie either side of
	// it. They differ, since most telemetry has a long tail on one side.
	centre, spreadUp, spreadDown float64
}

// band measures sorted values. Its edges leave out the most extreme one in
// fifty, and at least one, so that a lone spike does not hide an incident.
func (s scale) band(sorted []float64) Band {
	n := len(sorted)
	trim := min(max(1, n/50), n/2)
	b := Band{Low: sorted[trim], Median: sorted[n/2], High: sorted[n-1-trim]}
	b.centre = s.log(b.Median)
	low, high := s.log(b.Low), s.log(b.High)
	// Such an edge lies about two standard deviations out.
	b.spreadUp = max((max(low, high)-b.centre)/2, s.leastSpread)
	b.spreadDown = max((b.centre-min(low, high))/2, s.leastSpread)
	return b
}

// edges returns the values that lie noticeably below and above a band on the log scale.
func (s scale) edges(b Band) (below, above float64) {
	return s.value(b.centre - noticeable*b.spreadDown), s.value(b.centre + noticeable*b.spreadUp)
}

// calmBand measures sorted values of which two in five may be from incidents.
func (s scale) calmBand(sorted []float64, twoSided bool) Band {
	at := func(q float64) float64 {
		if s.perfect > 0 {
			q = 1 - q
		}
		return sorted[int(q*float64(len(sorted)-1)+0.5)]
	}
	// Each pair of quantiles lies about one and a half standard deviations apart.
	low, median, high := at(0.1), at(0.4), at(0.6)
	if twoSided {
		low, median, high = at(0.23), at(0.5), at(0.77)
	}
	spread := max((s.log(high)-s.log(low))/1.5, s.leastSpread)
	return Band{Low: min(low, high), Median: median, High: max(low, high), centre: s.log(median), spreadUp: spread, spreadDown: spread}
}
