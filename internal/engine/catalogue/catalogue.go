// Package catalogue says what well-known metrics mean. Each exporter is a data
// file, and docs/catalogue.md gives their format.
package catalogue

import (
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
)

//go:embed exporters/*.yaml
var files embed.FS

// Catalogue is a list of exporters, in which the first that knows a metric counts.
// It never changes, and so is safe for concurrent use.
type Catalogue struct {
	Exporters []*Exporter
}

// Builtin returns the exporters that Korvus knows by itself.
var Builtin = sync.OnceValue(func() *Catalogue {
	c := &Catalogue{}
	paths, _ := fs.Glob(files, "exporters/*.yaml")
	for _, path := range paths {
		text, _ := files.ReadFile(path)
		exporter, err := Parse(text)
		if err != nil {
			panic(fmt.Sprintf("%s: %v", path, err))
		}
		c.Exporters = append(c.Exporters, exporter)
	}
	return c
})

// With returns a catalogue in which a team's own exporters come first.
func (c *Catalogue) With(own ...*Exporter) *Catalogue {
	return &Catalogue{Exporters: slices.Concat(own, c.Exporters)}
}

// Present returns the part of the catalogue that a server with these metrics has.
func (c *Catalogue) Present(metrics []string) *Catalogue {
	found := &Catalogue{}
	for _, e := range c.Exporters {
		if slices.ContainsFunc(metrics, e.shownBy) {
			found.Exporters = append(found.Exporters, e)
		}
	}
	return found
}

// Signals returns the ways in which a metric is read.
func (c *Catalogue) Signals(metric string) []*Signal {
	var found []*Signal
	for _, e := range c.Exporters {
		for _, s := range e.Signals {
			// Several exporters may each have their own part of up.
			if s.Metric.Matches(metric) && (len(found) == 0 || found[0].Exporter == e || metric == Up) {
				found = append(found, s)
			}
		}
	}
	return found
}

// Up is the metric that Prometheus writes for every target.
const Up = "up"

// Owner returns the exporter that a metric comes from, or nil.
func (c *Catalogue) Owner(metric string) *Exporter {
	for _, e := range c.Exporters {
		if metric != Up && e.Owns.Matches(metric) && !e.Except.Matches(metric) || e.lists(metric) {
			return e
		}
	}
	return nil
}

// Describe returns how a metric is read. For one that is only known to come from
// an exporter, the signal says whose it is and no more. It is nil for any other.
func (c *Catalogue) Describe(metric string) *Signal {
	if found := slices.Concat(c.Signals(metric), c.Signals(familyOf(metric))); len(found) > 0 {
		return found[0]
	}
	if e := c.Owner(metric); e != nil {
		return &Signal{Exporter: e, Entity: &e.Entity}
	}
	return nil
}

// familyOf returns the histogram or summary that a metric may be part of.
func familyOf(metric string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimSuffix(metric, "_bucket"), "_count"), "_sum")
}
