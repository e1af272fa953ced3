package app

import (
	"context"
	"strings"

	"korvus/internal/engine/coverage"
)

// A surveyor is a source of metrics whose check also says what they measure.
type surveyor interface {
	Survey(ctx context.Context) (string, []coverage.Measure, error)
}

// CheckConnectionsAndCoverage is CheckConnections, and then a line on what the
// servers' metrics cannot show, if any could be read.
func (a *App) CheckConnectionsAndCoverage(ctx context.Context) []Check {
	checks, measured := a.checkConnections(ctx)
	if len(measured) == 0 {
		return checks
	}
	return append(checks, a.check("catalogue", "mechanisms", checkResult{found: describeGaps(coverage.Gaps(measured, a.Engine.Catalogue))}))
}

func describeGaps(gaps []coverage.Gap) string {
	if len(gaps) == 0 {
		return "every mechanism that metrics can show has some here"
	}
	const shown = 4
	var parts []string
	for _, gap := range gaps {
		var names []string
		for _, name := range gap.Mechanisms {
			names = append(names, string(name))
		}
		exporters := strings.Join(gap.Exporters[:min(len(gap.Exporters), shown)], " or ")
		if len(gap.Exporters) > shown {
			exporters += " or others"
		}
		parts = append(parts, strings.Join(names, ", ")+" ("+exporters+")")
	}
	return "no metric here shows these, and the exporters in brackets would: " + strings.Join(parts, "; ")
}
