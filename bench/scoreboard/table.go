package main

import (
	"fmt"
	"os"
	"strings"
	"text/tabwriter"

	"korvus/internal/engine/report"
	"korvus/internal/eval"
)

const (
	tableStart = "<!-- scoreboard: start -->\n"
	tableEnd   = "<!-- scoreboard: end -->\n"
)

var headings = []string{"Set", "Cases", "Top-1", "Top-3", "Place and mechanism", "All-clears", "False alarms", "`high` right", "N-sigma top-1", "N-sigma top-3"}

// markdown pads the cells, so that the table also reads well in a terminal.
func markdown(rows []*row, by func(eval.Verdict) string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 1, ' ', 0)
	line := func(cells ...string) { fmt.Fprintf(table, "| %s\t|\n", strings.Join(cells, "\t| ")) }
	line(headings...)
	line(strings.Fields(strings.Repeat("--- ", len(headings)))...)
	var all []eval.Verdict
	for _, r := range rows {
		verdicts := r.verdicts()
		line(cells(eval.Sum(r.name, verdicts))...)
		if by != nil {
			for _, part := range eval.SumBy(verdicts, func(v eval.Verdict) string { return r.name + ": " + by(v) }) {
				line(cells(part)...)
			}
		}
		if !r.variant {
			all = append(all, verdicts...)
		}
	}
	if len(all) > 0 {
		line(cells(eval.Sum("all sets", all))...)
	}
	_ = table.Flush() // A strings.Builder never fails.
	return text.String()
}

func cells(s eval.Score) []string {
	ranked := func(share float64) string { return eval.FormatShare(s.IfRanked(share)) }
	high := s.ByConfidence[report.High]
	return []string{
		s.Name, fmt.Sprint(s.Cases), ranked(s.Top1), ranked(s.Top3), eval.FormatShare(s.PlaceAndMechanism),
		s.FormatAllClears(), s.FormatFalseAlarms(), fmt.Sprintf("%d of %d", high.Right, high.Given), ranked(s.NSigmaTop1), ranked(s.NSigmaTop3),
	}
}

func writeDocs(path, table string, b *board) error {
	if len(b.skipped) > 0 {
		return fmt.Errorf("%s would lose the rows %s: name the folder of those sets with -shared", path, strings.Join(b.skipped, ", "))
	}
	page, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("read the page that holds the table: %w", err)
	}
	before, rest, _ := strings.Cut(string(page), tableStart)
	_, after, found := strings.Cut(rest, tableEnd)
	if !found {
		return fmt.Errorf("%s has no place for the table: add the lines %q and %q", path, tableStart, tableEnd)
	}
	return os.WriteFile(path, []byte(before+tableStart+"\n"+table+"\n"+tableEnd+after), 0o644)
}
