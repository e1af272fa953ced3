package deviation

import (
	"cmp"

	"korvus/internal/engine/topology"
)

// Level is the one series that best sums up an entity's latency, errors or traffic.
type Level struct {
	Track *Track
	// Value is its level in the incident, and Change how far that is from usual. More failures are a rise, however they are measured.
	Value, Change float64
}

// Levels returns each entity's latency, errors and traffic, where it has them.
func (r *Result) Levels() map[*topology.Entity]map[Trouble]Level {
	// Means add up along a call path, medians nearly do, and tails do not.
	rank := func(t *Track) int {
		if t.Meaning.Tail {
			return 2
		} else if t.Meaning.Mean {
			return 0
		}
		return 1
	}
	levels := map[*topology.Entity]map[Trouble]Level{}
	for _, t := range r.Tracks {
		kind := t.Trouble()
		if !t.own() || !t.HasBaseline() || kind != Latency && kind != Errors && kind != Traffic {
			continue
		}
		if levels[t.Entity] == nil {
			levels[t.Entity] = map[Trouble]Level{}
		}
		if held := levels[t.Entity][kind].Track; held == nil || cmp.Or(cmp.Compare(rank(t), rank(held)), cmp.Compare(t.Metric, held.Metric)) < 0 {
			levels[t.Entity][kind] = Level{Track: t}
		}
	}
	for _, kinds := range levels {
		for kind, level := range kinds {
			before, after := level.Track.sides(r.Onset.Period, referencePoints)
			if len(before) == 0 || len(after) == 0 {
				delete(kinds, kind)
				continue
			}
			usual := sorted(before)[len(before)/2]
			fall, rise := sustained(sorted(after))
			level.Value, level.Change = rise, rise-usual
			if kind == Traffic && rise < usual {
				level.Value, level.Change = fall, fall-usual
			} else if level.Track.scale.perfect > 0 {
				level.Value, level.Change = fall, usual-fall
			}
			kinds[kind] = level
		}
	}
	return levels
}
