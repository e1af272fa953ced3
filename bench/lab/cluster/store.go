package cluster

import (
	"math"
	"strings"
	"time"
)

// labels holds names and values, each followed by a NUL. A string is a cheap map key.
type labels string

func (l labels) with(pairs ...string) labels { return l + labels(strings.Join(pairs, "\x00")+"\x00") }

// all takes the last value of each name, and leaves out empty ones, as Prometheus does.
func (l labels) all() map[string]string {
	all, parts := map[string]string{}, strings.Split(string(l), "\x00")
	for i := 0; i+1 < len(parts); i += 2 {
		if parts[i+1] != "" {
			all[parts[i]] = parts[i+1]
		}
	}
	return all
}

type seriesID struct {
	name   string
	labels labels
}

type sample struct {
	millis int64
	value  float64
}

type series struct {
	seriesID
	// kind is the metric's type in Prometheus's metadata.
	kind     string
	samples  []sample
	total    float64
	exported time.Time
	interval time.Duration
	live     bool
}

// staleBits is the NaN with which Prometheus marks a series that its target no longer exports.
const staleBits = 0x7ff0000000000002

// store takes what the exporters hold at every step, and keeps what a scrape would have seen.
type store struct {
	series   map[seriesID]*series
	ordered  []*series
	now      time.Time
	interval time.Duration
}

// at sets the time, and the scrape interval of the exporters that follow.
func (s *store) at(now time.Time, interval time.Duration) { s.now, s.interval = now, interval }

func (s *store) due(interval time.Duration) bool { return s.now.UnixNano()%int64(interval) == 0 }

func (s *store) gauge(name string, l labels, value float64) {
	if s.due(s.interval) {
		s.export(s.find(name, l, "gauge"), value)
	}
}

// total exports a counter that is kept elsewhere.
func (s *store) total(name string, l labels, value float64) {
	s.export(s.find(name, l, "counter"), value)
}

func (s *store) count(name string, l labels, increase float64) {
	s.add(name, l, "counter", increase, 1)
}

// countOnceSeen is a counter that exists only from its first increase, as most with a label for failure do.
func (s *store) countOnceSeen(name string, l labels, increase float64) {
	if increase > 0 || s.continues(name, l) {
		s.count(name, l, increase)
	}
}

func (s *store) continues(name string, l labels) bool {
	known := s.series[seriesID{name, l}]
	return known != nil && s.now.Sub(known.exported) <= step
}

// seconds counts in eighths, since a binary fraction takes few bits in Prometheus's chunks.
func (s *store) seconds(name string, l labels, increase float64) {
	s.add(name, l, "counter", increase, 0.125)
}

func (s *store) add(name string, l labels, kind string, increase, resolution float64) {
	found := s.find(name, l, kind)
	if s.now.Sub(found.exported) > step {
		found.total = 0 // Its process has restarted.
	}
	found.total += increase
	s.export(found, math.Floor(found.total/resolution)*resolution)
}

func (s *store) find(name string, l labels, kind string) *series {
	id := seriesID{name, l}
	if s.series[id] == nil {
		s.series[id] = &series{seriesID: id, kind: kind}
		s.ordered = append(s.ordered, s.series[id])
	}
	return s.series[id]
}

func (s *store) export(to *series, value float64) {
	to.exported, to.interval = s.now, s.interval
	if s.due(s.interval) {
		to.samples, to.live = append(to.samples, sample{s.now.UnixMilli(), value}), true
	}
}

func (s *store) markStale() {
	for _, each := range s.ordered {
		if each.live && each.exported.Before(s.now) && s.due(each.interval) {
			each.samples, each.live = append(each.samples, sample{s.now.UnixMilli(), math.Float64frombits(staleBits)}), false
		}
	}
}

func truth(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}

func roundTo(value, unit float64) float64 { return math.Round(value/unit) * unit }
