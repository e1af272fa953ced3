package prometheus

import (
	"slices"

	"korvus/internal/engine/catalogue"
	"korvus/internal/engine/coverage"
	"korvus/internal/engine/signals"
)

// recognised returns the exporters that gave a series.
func recognised(readings []*reading) []*catalogue.Exporter {
	var exporters []*catalogue.Exporter
	for _, r := range readings {
		if r.signal != nil && len(r.today) > 0 && !slices.Contains(exporters, r.signal.Exporter) {
			exporters = append(exporters, r.signal.Exporter)
		}
	}
	return exporters
}

// measured includes the sparse signals of the exporters, which have no series while all is well.
func measured(series []signals.Series, exporters []*catalogue.Exporter) []coverage.Measure {
	var all []coverage.Measure
	add := func(m coverage.Measure) {
		if !slices.Contains(all, m) {
			all = append(all, m)
		}
	}
	for i := range series {
		add(coverage.OfSeries(&series[i]))
	}
	for _, e := range exporters {
		for _, s := range e.Signals {
			if s.Sparse {
				add(coverage.OfSignal(s))
			}
		}
	}
	return all
}

// unread counts the metrics that no query names.
func unread(names []string, queries []signals.Query) int {
	read := map[string]bool{}
	for _, query := range queries {
		selectors, _ := catalogue.SelectorsIn(query.Query) // What the parser cannot read names nothing.
		for _, s := range selectors {
			read[s.Name] = true
		}
	}
	return len(slices.DeleteFunc(slices.Clone(names), func(name string) bool { return read[name] }))
}
