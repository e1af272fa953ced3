package eval_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"korvus/internal/engine/report"
	"korvus/internal/eval"
)

func judge(cause, mechanism string, outcome report.Outcome, hypotheses ...report.Hypothesis) eval.Verdict {
	return eval.Judge(eval.Case{Cause: cause, TrueMechanism: mechanism}, &report.Report{Outcome: outcome, Hypotheses: hypotheses}, nil, faultAt)
}

func TestAMechanismGoesWithItsPlace(t *testing.T) {
	for _, c := range []struct {
		cause, mechanism, suspect string
		said                      report.Mechanism
		rank                      int
		right                     bool
	}{
		{"db|cache", "disk_full|process_down", "cache", "process_down", 1, true},
		{"db | cache", "disk_full | process_down", "db", "disk_full", 1, true},
		{"db|cache", "disk_full|process_down", "cache", "disk_full", 1, false},
		{"db|cache", "disk_full|process_down", "web", "disk_full", 0, false},
		{"db|pool", "connection_limit", "pool", "connection_limit", 1, true},
		{"db", "slow_queries|lock_contention", "db", "lock_contention", 1, true},
		{"db", "", "db", "", 1, false},
		{"", "", "db", "", 0, false},
	} {
		v := judge(c.cause, c.mechanism, report.CauseFound, report.Hypothesis{Service: c.suspect, Mechanism: c.said})
		if v.Rank != c.rank || v.RightMechanism != c.right || v.Mechanism != c.said {
			t.Errorf("%+v: got %+v", c, v)
		}
	}
}

func TestHealthyCasesAndFaultsAreCountedApart(t *testing.T) {
	sure := report.Hypothesis{Service: "db", Mechanism: "disk_full", Confidence: report.High}
	unsure := report.Hypothesis{Service: "web", Confidence: report.Low}
	got := eval.Sum("all", []eval.Verdict{
		judge("db", "disk_full", report.CauseFound, sure),
		judge("db", "disk_full", report.NoAnomaly),
		judge("db", "", report.Inconclusive, unsure, sure),
		judge("web", "", report.Inconclusive, unsure),
		judge("", "", report.CauseFound, sure),
		judge("", "", report.Inconclusive, unsure),
		judge("", "", report.NoAnomaly),
	})
	want := eval.Score{
		Name: "all", Cases: 7, WithCause: 4, Top1: 0.5, Top3: 0.75, High: 2, HighPrecision: new(0.5), CauseFound: 2,
		Healthy: 3, FalseAlarms: 1, HighFalseAlarms: 1, AllClears: 1, WithMechanism: 2, PlaceAndMechanism: new(0.5),
		ByConfidence: map[report.Confidence]eval.Tally{report.High: {Given: 2, Right: 1}, report.Medium: {}, report.Low: {Given: 3, Right: 1}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
