package catalogue

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"korvus/internal/engine/signals"
)

// Annotate gives their meaning to series that came without one, as from a
// recording made by hand, and joins each to its capacity. The series that were
// only a capacity or a setting are left out.
func (c *Catalogue) Annotate(all []signals.Series) []signals.Series {
	known := map[string]*match{}
	matched := false
	for i := range all {
		if _, seen := known[all[i].Metric]; !seen && all[i].Quantity == "" {
			known[all[i].Metric] = c.match(all[i].Metric)
			matched = matched || known[all[i].Metric] != nil
		}
	}
	if !matched {
		return all
	}
	byOwner := map[owner][]*signals.Series{}
	for i := range all {
		byOwner[ownerOf(&all[i])] = append(byOwner[ownerOf(&all[i])], &all[i])
	}
	annotated := make([]signals.Series, 0, len(all))
	for _, s := range all {
		switch m := known[s.Metric]; {
		case m == nil || s.Quantity != "":
			annotated = append(annotated, s)
		case m.signal != nil:
			annotated = append(annotated, m.apply(s, byOwner[ownerOf(&s)]))
		}
	}
	return annotated
}

type owner struct {
	service        signals.Service
	instance, node string
}

func ownerOf(s *signals.Series) owner { return owner{s.Service, s.Instance, s.Node} }

// match has no signal for a capacity or a setting.
type match struct {
	signal *Signal
	labels map[string]string
	// derived is set for a name that the signal's reading gives, and clear for the metric's own.
	derived bool
}

func (c *Catalogue) match(column string) *match {
	name, labels := splitColumn(column)
	var limit *match
	for _, e := range c.Exporters {
		for _, s := range e.Signals {
			switch {
			case s.Metric.Name == Up || s.Read == ReadRequests || s.Metric.Name == "":
			case name == s.spelledSeries && s.SeriesName(s.Metric.Name) != s.Metric.Name:
				return &match{signal: s, labels: labels, derived: true}
			case s.Metric.selects(name, labels) && s.Setting:
				return &match{}
			case (s.Metric.selects(name, labels) || len(labels) == 0 && c.standsFor(s, name)) && len(s.Per) == 0 && (!s.Remaining || len(s.Capacity) > 0):
				return &match{signal: s, labels: labels}
			case slices.ContainsFunc(s.Capacity, func(limit Selector) bool { return limit.selects(name, labels) }):
				limit = &match{}
			}
		}
	}
	return limit
}

// standsFor reports whether a column without labels can be taken for the part of a metric that a signal reads.
func (c *Catalogue) standsFor(s *Signal, name string) bool {
	return s.Metric.spelled == name && !s.Sparse && len(c.Signals(s.Metric.Name)) == 1
}

func (s Selector) selects(name string, labels map[string]string) bool {
	return s.spelled == name && !slices.ContainsFunc(s.Matchers, func(m Matcher) bool { return !m.Holds(labels[m.Label]) })
}

// splitColumn returns the spelling of a series' name, and the labels that follow it.
func splitColumn(column string) (string, map[string]string) {
	name, rest, labelled := strings.Cut(column, "{")
	labels := map[string]string{}
	var s Selector
	if labelled && s.UnmarshalText([]byte("{"+rest)) == nil {
		for _, m := range s.Matchers {
			labels[m.Label] = m.Value
		}
	}
	return spelling(name), labels
}

// spelling is the same for a name in snake_case, camelCase or with dots.
func spelling(name string) string { return strings.ToLower(separators.Replace(name)) }

var separators = strings.NewReplacer("_", "", ".", "", ":", "", "-", "", " ", "")

func (m *match) apply(s signals.Series, siblings []*signals.Series) signals.Series {
	signal := m.signal
	s.Part = cmp.Or(s.Part, m.labels[signal.Part])
	if signal.Entity.Kind != signals.KindNode {
		s.Kind = signal.Entity.Kind
	}
	if m.derived {
		s.Quantity, s.Component = signal.Quantity, signal.Component()
		return s
	}
	read := s
	read.Metric, read.Values = signal.SeriesName(signal.Metric.Name), signal.read(s.Times, s.Values)
	for _, sibling := range siblings {
		name, labels := splitColumn(sibling.Metric)
		limits := slices.ContainsFunc(signal.Capacity, func(limit Selector) bool { return limit.selects(name, labels) })
		if limits && labels[signal.Part] == m.labels[signal.Part] && slices.Equal(sibling.Times, s.Times) {
			read.Capacity = sibling.Values
		}
	}
	if !signal.Complete(&read) {
		return s
	}
	return read
}

// Complete gives its meaning to a series that was read as the signal says.
// It is false if that takes a capacity, and the series has none.
func (s *Signal) Complete(series *signals.Series) bool {
	series.Quantity, series.Component = s.Quantity, s.Component()
	ofCapacity := s.Remaining && len(s.Capacity) > 0
	if ofCapacity && series.Capacity == nil {
		return false
	}
	series.Values = slices.Clone(series.Values)
	for i, v := range series.Values {
		if ofCapacity {
			series.Values[i] = series.Capacity[i] - v
		} else if s.Sparse && math.IsNaN(v) {
			series.Values[i] = 0
		}
	}
	return true
}

// read does to raw samples what the signal's query would.
func (s *Signal) read(times []int64, raw []float64) []float64 {
	values, last := make([]float64, len(raw)), -1
	for i, v := range raw {
		rise, seconds := math.NaN(), math.NaN()
		if last >= 0 {
			rise, seconds = max(0, v-raw[last]), float64(times[i]-times[last])/1000
		}
		if !math.IsNaN(v) {
			last = i
		}
		switch s.Read {
		case ReadRate:
			v = rise / seconds
		case ReadIncrease:
			v = rise
		case ReadChanges:
			v = min(1, math.Floor(rise/2))
		case ReadUntil:
			v -= float64(times[i]) / 1000
		case ReadNonzero:
			v = min(1, v)
		}
		values[i] = v * s.Scale
	}
	return values
}
