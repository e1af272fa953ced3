package eval

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"text/tabwriter"

	"korvus/internal/engine/evidence"
)

// Results are the scores of a run, as --format json prints them.
type Results struct {
	All      Score     `json:"all"`
	BySystem []Score   `json:"by_system"`
	ByFault  []Score   `json:"by_fault"`
	Cases    []Verdict `json:"cases"`
}

func summarise(verdicts []Verdict) *Results {
	return &Results{
		All:      Sum("all", verdicts),
		BySystem: SumBy(verdicts, func(v Verdict) string { return v.System }),
		ByFault:  SumBy(verdicts, func(v Verdict) string { return v.Fault }),
		Cases:    verdicts,
	}
}

// SumBy scores each group of verdicts that share a key, in the order of the keys.
func SumBy(verdicts []Verdict, key func(Verdict) string) []Score {
	groups := map[string][]Verdict{}
	for _, v := range verdicts {
		groups[key(v)] = append(groups[key(v)], v)
	}
	var scores []Score
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		scores = append(scores, Sum(name, groups[name]))
	}
	return scores
}

// WriteTable prints the scores for a person.
func (r *Results) WriteTable(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	section := func(heading string, scores []Score) {
		fmt.Fprintf(table, "%s\tCASES\tTOP-1\tTOP-3\tFOUND\tHIGH\tHIGH RIGHT\tTIME\tN-SIGMA TOP-1\tTOP-3\tMECHANISM\tALL-CLEARS\tFALSE ALARMS\n", heading)
		for _, s := range scores {
			ranked := func(share float64) string { return FormatShare(s.IfRanked(share)) }
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%d\t%d\t%s\t%.0f ms\t%s\t%s\t%s\t%s\t%s\n",
				evidence.OneLine(s.Name), s.Cases, ranked(s.Top1), ranked(s.Top3), s.CauseFound, s.High, FormatShare(s.HighPrecision), s.MedianMS,
				ranked(s.NSigmaTop1), ranked(s.NSigmaTop3), FormatShare(s.PlaceAndMechanism), s.FormatAllClears(), s.FormatFalseAlarms())
		}
		fmt.Fprintln(table)
	}
	section("FAULT", r.ByFault)
	section("SYSTEM", append(slices.Clone(r.BySystem), r.All))
	fmt.Fprintln(table, "CONFIDENCE\tGIVEN\tRIGHT")
	for _, confidence := range confidences {
		tally := r.All.ByConfidence[confidence]
		fmt.Fprintf(table, "%s\t%d\t%d\n", confidence, tally.Given, tally.Right)
	}
	fmt.Fprintf(table, "\nTimes are medians. Unsupported claims: %d.\n", r.All.Unsupported)
	return table.Flush()
}

// FormatShare writes a share with two decimals, and a dash where there is none.
func FormatShare(share *float64) string {
	if share == nil {
		return "-"
	}
	return fmt.Sprintf("%.2f", *share)
}

// FormatAllClears sets the all-clears against the faults.
func (s Score) FormatAllClears() string {
	if s.Healthy == s.Cases {
		return "-"
	}
	return fmt.Sprintf("%d of %d", s.AllClears, s.Cases-s.Healthy)
}

// FormatFalseAlarms sets the false alarms against the healthy cases.
func (s Score) FormatFalseAlarms() string {
	if s.Healthy == 0 {
		return "-"
	}
	return fmt.Sprintf("%d of %d (%d high)", s.FalseAlarms, s.Healthy, s.HighFalseAlarms)
}

// Err lists the cases that could not be run.
func (r *Results) Err() error {
	var failures []error
	for _, v := range r.Cases {
		if v.Error != "" {
			failures = append(failures, fmt.Errorf("case %s counts as a miss: %s", v.Recording, v.Error))
		}
	}
	return errors.Join(failures...)
}
