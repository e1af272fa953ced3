package agent

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"korvus/internal/engine/evidence"
	"korvus/internal/engine/report"
	"korvus/internal/engine/verify"
)

// settle lets a model's checked report say no more than its claims support.
// It returns a sentence for each thing that it overruled.
func settle(draft, swept *report.Report, ledger *evidence.Ledger, services []string) []string {
	warnings := dropUncheckedFigures(draft, verify.ForReport(draft, ledger, services))
	var backed, unbacked []report.Hypothesis
	for _, h := range draft.Hypotheses {
		if i := slices.IndexFunc(swept.Hypotheses, sameSuspect(h)); i >= 0 {
			same := swept.Hypotheses[i]
			h.Trouble, h.Path, h.Component, h.Trigger = same.Trouble, same.Path, same.Component, same.Trigger
		}
		if isOverstated(h, ledger) {
			h.Confidence = report.Low
			warnings = append(warnings, "No checked claim cites a line about "+h.Service+", so the model's confidence in it was lowered.")
		}
		if h.Backed() {
			backed = append(backed, h)
		} else {
			h.Confidence = report.Low
			unbacked = append(unbacked, h)
		}
	}
	if len(backed) == 0 {
		return append(warnings, deferToSweep(draft, swept, unbacked)...)
	}

	if first := draft.Hypotheses[0]; !first.Backed() {
		warnings = append(warnings, "The model put "+first.Service+" first with no checked claim, so that suspect was moved down and the summary replaced.")
		draft.Summary = ""
	}
	if draft.Outcome == report.CauseFound && backed[0].Confidence == report.Low {
		draft.Outcome = report.Inconclusive
	}
	draft.Hypotheses = slices.Concat(backed, unbacked)
	draft.Summary = cmp.Or(draft.Summary, backed[0].Statement)
	if draft.Outcome == report.NoAnomaly && swept.Outcome != report.NoAnomaly {
		draft.Outcome = report.Inconclusive
		draft.Summary = swept.Summary + " The model, which saw no anomaly, says: " + draft.Summary
		warnings = append(warnings, "The model saw no anomaly, but the sweep gave no all-clear.")
	}
	if swept.Outcome == report.CauseFound && backed[0].Service != swept.Hypotheses[0].Service {
		warnings = append(warnings, "The sweep had put "+swept.Hypotheses[0].Service+" first.")
	}
	return warnings
}

// deferToSweep puts the sweep's verdict first, and keeps the model's work below it.
func deferToSweep(draft, swept *report.Report, unbacked []report.Hypothesis) []string {
	leading := swept.Hypotheses[:min(len(swept.Hypotheses), max(1, report.MaxHypotheses-len(unbacked)))]
	all := append(slices.Clone(leading), unbacked...)
	draft.Hypotheses, draft.Outcome = all[:min(len(all), report.MaxHypotheses)], swept.Outcome
	draft.KeySignals = joinClaims(swept.KeySignals, draft.KeySignals)
	draft.BlastRadius = joinClaims(swept.BlastRadius, draft.BlastRadius)
	if len(unbacked) == 0 && draft.Summary != "" {
		draft.Summary = swept.Summary + " The model, which named no suspect, says: " + draft.Summary
		draft.NextSteps = append(slices.Clone(swept.NextSteps), draft.NextSteps...)
		return nil
	}
	draft.Summary, draft.NextSteps = swept.Summary, swept.NextSteps
	return []string{"None of the model's hypotheses has a checked claim, so the sweep's verdict stands."}
}

func joinClaims(first, more []report.Claim) []report.Claim {
	all := slices.Clone(first)
	for _, c := range more {
		if !slices.ContainsFunc(all, func(have report.Claim) bool { return have.Text == c.Text && have.Status == c.Status }) {
			all = append(all, c)
		}
	}
	return all
}

// isOverstated is true of a confident hypothesis whose checked claims are all about others.
func isOverstated(h report.Hypothesis, ledger *evidence.Ledger) bool {
	for _, c := range h.Claims {
		if c.Status != report.Checked {
			continue
		}
		cited, _ := verify.Resolve(c.Cites, ledger.Lines) // A checked claim's citations hold.
		for _, line := range cited {
			if mentions(line, h.Service) || mentions(line, h.Instance) {
				return false
			}
		}
	}
	return h.Backed() && h.Confidence != report.Low
}

// mentions looks inside words too, as an outside system may show only in an address.
func mentions(line verify.Line, name string) bool {
	return name != "" && slices.ContainsFunc(append([]string{line.Text}, line.Services...), func(text string) bool {
		return strings.Contains(strings.ToLower(text), strings.ToLower(name))
	})
}

func sameSuspect(h report.Hypothesis) func(report.Hypothesis) bool {
	return func(other report.Hypothesis) bool {
		return other.Service == h.Service && (h.Namespace == "" || other.Namespace == h.Namespace) && (h.Cluster == "" || other.Cluster == "" || other.Cluster == h.Cluster)
	}
}

// uncontradicted returns the passed checks whose mechanism no hypothesis names for the same service.
func uncontradicted(passed []report.RuledOut, hypotheses []report.Hypothesis) []report.RuledOut {
	return slices.DeleteFunc(slices.Clone(passed), func(check report.RuledOut) bool {
		return slices.ContainsFunc(hypotheses, func(h report.Hypothesis) bool { return h.Service == check.Service && h.Mechanism == check.Mechanism })
	})
}

var sentence = regexp.MustCompile(`.+?(?:[.!?]\s+|$)`)

// dropUncheckedFigures removes each sentence with a figure that no checked claim holds.
func dropUncheckedFigures(draft *report.Report, checker *verify.Checker) []string {
	claims, dropped := draft.Claims(), false
	sift := func(text string) string {
		kept := sentence.ReplaceAllStringFunc(text, func(s string) string {
			if checker.Summary(s, claims) != nil {
				dropped = true
				return ""
			}
			return s
		})
		return strings.TrimSpace(kept)
	}
	draft.Summary = sift(draft.Summary)
	for i := range draft.Hypotheses {
		h := &draft.Hypotheses[i]
		h.Statement = cmp.Or(sift(h.Statement), "The model suspects "+h.Service+".")
	}
	if dropped {
		return []string{"Sentences of the model's were left out, since their figures are in no checked claim."}
	}
	return nil
}
