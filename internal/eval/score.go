package eval

import (
	"slices"

	"korvus/internal/engine/report"
)

var confidences = []report.Confidence{report.High, report.Medium, report.Low}

// Score sums up a group of cases. Shares run from 0 to 1.
type Score struct {
	Name  string `json:"name"`
	Cases int    `json:"cases"`
	// Top1, Top3 and the baseline's two are shares of the WithCause cases that name a cause, and 0 if none does.
	WithCause int     `json:"with_cause"`
	Top1      float64 `json:"top1"`
	Top3      float64 `json:"top3"`
	// High counts the cases with high confidence, and HighPrecision is the share
	// of them that had the case's cause first. It is null when there are none.
	High          int      `json:"high"`
	HighPrecision *float64 `json:"high_precision"`
	CauseFound    int      `json:"cause_found"`
	Unsupported   int      `json:"unsupported_claims"`
	NSigmaTop1    float64  `json:"nsigma_top1"`
	NSigmaTop3    float64  `json:"nsigma_top3"`
	MedianMS      float64  `json:"median_ms"`

	// FalseAlarms are among the Healthy cases, and AllClears among the rest.
	Healthy         int `json:"healthy"`
	FalseAlarms     int `json:"false_alarms"`
	HighFalseAlarms int `json:"high_false_alarms"`
	AllClears       int `json:"all_clears"`
	// PlaceAndMechanism is a share of the WithMechanism faults that name one, and null if none does.
	WithMechanism     int                         `json:"with_mechanism"`
	PlaceAndMechanism *float64                    `json:"place_and_mechanism"`
	ByConfidence      map[report.Confidence]Tally `json:"by_confidence"`
}

// Tally counts how often the first hypothesis had a confidence, and how often
// it then named the right place. In a healthy case none is right.
type Tally struct {
	Given int `json:"given"`
	Right int `json:"right"`
}

// Sum scores a group of verdicts.
func Sum(name string, verdicts []Verdict) Score {
	count := func(holds func(Verdict) bool) (n int) {
		for _, v := range verdicts {
			if holds(v) {
				n++
			}
		}
		return n
	}
	withCause := count(func(v Verdict) bool { return v.Cause != "" })
	share := func(holds func(Verdict) bool) float64 { return float64(count(holds)) / float64(max(withCause, 1)) }
	s := Score{
		Name: name, Cases: len(verdicts), WithCause: withCause,
		Top1:            share(func(v Verdict) bool { return v.Rank == 1 }),
		Top3:            share(func(v Verdict) bool { return v.Rank >= 1 && v.Rank <= 3 }),
		NSigmaTop1:      share(func(v Verdict) bool { return v.NSigmaRank == 1 }),
		NSigmaTop3:      share(func(v Verdict) bool { return v.NSigmaRank >= 1 && v.NSigmaRank <= 3 }),
		High:            count(func(v Verdict) bool { return v.Confidence == report.High }),
		CauseFound:      count(func(v Verdict) bool { return v.Outcome == report.CauseFound }),
		Healthy:         count(func(v Verdict) bool { return v.Healthy }),
		FalseAlarms:     count(Verdict.FalseAlarm),
		HighFalseAlarms: count(func(v Verdict) bool { return v.FalseAlarm() && v.Confidence == report.High }),
		AllClears:       count(Verdict.AllClear),
		WithMechanism:   count(Verdict.HasMechanism),
		ByConfidence:    map[report.Confidence]Tally{},
	}
	s.HighPrecision = ratio(count(func(v Verdict) bool { return v.Confidence == report.High && v.Rank == 1 }), s.High)
	s.PlaceAndMechanism = ratio(count(func(v Verdict) bool { return v.RightMechanism }), s.WithMechanism)
	for _, confidence := range confidences {
		s.ByConfidence[confidence] = Tally{
			Given: count(func(v Verdict) bool { return v.Confidence == confidence }),
			Right: count(func(v Verdict) bool { return v.Confidence == confidence && v.RightPlace() }),
		}
	}
	var times []float64
	for _, v := range verdicts {
		times, s.Unsupported = append(times, v.Milliseconds), s.Unsupported+v.Unsupported
	}
	if slices.Sort(times); len(times) > 0 {
		s.MedianMS = times[len(times)/2]
	}
	return s
}

// IfRanked returns one of the shares by rank, or nil if no case names a cause to rank.
func (s Score) IfRanked(share float64) *float64 {
	if s.WithCause == 0 {
		return nil
	}
	return &share
}

func ratio(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}
