package deviation

import (
	"math"
	"slices"

	"korvus/internal/engine/signals"
)

// inferMeanings judges by their values the series whose names tell nothing, or mislead.
func inferMeanings(tracks []*Track, focus Focus) {
	type shape struct {
		metric           string
		first, mid, last float64
	}
	twins := map[shape][]*Track{}
	for _, t := range tracks {
		if t.Meaning.Role != signals.RoleOther {
			continue
		}
		if t.pinnedAtPerfect() {
			t.Meaning.Role = signals.RoleSuccess
			continue
		}
		t.alerted = slices.Contains(focus.Metrics, t.Metric)
		s := shape{t.Metric, t.Values[t.begins()], t.Values[(t.First+t.Stop)/2], t.Values[t.Stop-1]}
		if s.first != s.mid && s.mid != s.last && s.mid != math.Trunc(s.mid) {
			twins[s] = append(twins[s], t)
		}
	}
	// Different services have the very same values only if they report on something shared, such as their host.
	for _, alike := range twins {
		if slices.ContainsFunc(alike, func(t *Track) bool { return t.Entity != alike[0].Entity }) {
			for _, t := range alike {
				t.Meaning.OfNode = true
			}
		}
	}
}

// pinnedAtPerfect spots a share of successes: it is mostly at 1 or 100, never above, and dips by fractions.
func (t *Track) pinnedAtPerfect() bool {
	values := t.Values[t.begins():t.Stop]
	perfect := math.Ceil(values[0])
	if perfect != 1 && perfect != 100 {
		return false
	}
	pinned, dipped := 0, false
	for _, v := range values {
		switch {
		case v > perfect || v < 0:
			return false
		case v == perfect:
			pinned++
		case Finite(v) && v != math.Trunc(v):
			dipped = true
		}
	}
	return dipped && 3*pinned > len(values)
}
