package main

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"korvus/internal/engine/evidence"
	"korvus/internal/engine/render"
	"korvus/internal/eval"
)

// writeCases prints the reports and the lines that the options ask for.
func writeCases(w io.Writer, rows []*row, o options) error {
	// The lines are held back until Flush, so they follow the reports.
	lines := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(lines, "SET\tCASE\tTRUTH\tOUTCOME\tSUSPECT\tMECHANISM\tCONFIDENCE\tRANK\tVERDICT")
	for _, r := range rows {
		for _, t := range r.trials {
			v := t.verdict
			if o.wrong && grade(v) == right {
				continue
			}
			fmt.Fprintf(lines, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%d\t%s\n", r.name, t.name, truth(v),
				cmp.Or(v.Outcome, "-"), cmp.Or(evidence.OneLine(v.Suspect), "-"), cmp.Or(v.Mechanism, "-"), cmp.Or(v.Confidence, "-"), v.Rank, grade(v))
			if o.reports && t.result != nil {
				fmt.Fprintf(w, "==== %s  %s  truth: %s\n\n", r.name, t.name, truth(v))
				if err := render.Text(w, t.result.Report, t.result.Evidence, render.TextOptions{}); err != nil {
					return err
				}
				fmt.Fprintln(w)
			}
		}
	}
	if !o.verbose && !o.wrong {
		return nil
	}
	fmt.Fprintln(lines)
	return lines.Flush()
}

func truth(v eval.Verdict) string {
	switch {
	case v.Healthy:
		return "healthy"
	case v.TrueMechanism == "":
		return v.Cause
	}
	return v.Cause + ":" + v.TrueMechanism
}

const right = "right"

func grade(v eval.Verdict) string {
	switch {
	case v.Error != "":
		return "not-run"
	case v.FalseAlarm():
		return "false-alarm"
	case v.AllClear():
		return "all-clear"
	case !v.Healthy && !v.RightPlace():
		return "wrong-place"
	case v.HasMechanism() && !v.RightMechanism:
		return "wrong-mechanism"
	}
	return right
}
