package deviation

import "math"

// symptom returns the series that best shows the harm that was noticed, or nil.
func (r *Result) symptom() *Track {
	var best *Track
	merit := func(t *Track) float64 {
		if t == nil || t.Entity != r.Focus.Entity || !t.own() || !t.harms() {
			return 0
		}
		score := 0.0
		if t.episode != nil {
			score = t.episode.score
		}
		if r.Focus.reads(t) {
			return 0.1 + 4*score
		} else if r.Focus.Trouble != "" && r.Focus.Trouble != t.Trouble() {
			return 0
		}
		return score
	}
	for _, t := range r.Tracks {
		if merit(t) > merit(best) {
			best = t
		}
	}
	return best
}

// correlation says how closely a series moves in a direction as the symptom grows, over the incident and
// as long before it. Harm that is passed up a call shows at both ends at once. It is 1 if it cannot be told.
func (t *Track) correlation(symptom *Track, p Period, direction float64) float64 {
	if symptom == nil || !symptom.HasBaseline() {
		return 1
	}
	split, stop := symptom.indexes(p)
	var n, sumX, sumY, sumXX, sumYY, sumXY float64
	for i := max(symptom.First, 2*split-stop); i < stop; i++ {
		j := min(CountBefore(t.Times, symptom.Times[i]), len(t.Times)-1)
		if x, y := symptom.scale.log(symptom.Values[i]), t.scale.log(t.Values[j]); Finite(x) && Finite(y) && !p.skips(symptom.Times[i]) {
			n, sumX, sumY, sumXX, sumYY, sumXY = n+1, sumX+x, sumY+y, sumXX+x*x, sumYY+y*y, sumXY+x*y
		}
	}
	spread := math.Sqrt((n*sumXX - sumX*sumX) * (n*sumYY - sumY*sumY))
	if n < leastIncident || !(spread > 1e-9) {
		return 1
	}
	return (n*sumXY - sumX*sumY) / math.Copysign(spread, direction)
}
