package deviation

import (
	"cmp"
	"slices"

	"korvus/internal/engine/signals"
)

// An episode is the run of one series that could be the trouble in focus.
type episode struct {
	// The series was still usual at lastUsual, and no longer at the period's split.
	lastUsual int64
	Period
	// over is set when it had ended by the alert.
	over bool
	// plain is set for harm that any user would mind.
	plain bool
	// score is that of the deviation that the episode would make, less for one that was not under way at the alert.
	score float64
}

// chooseEpisode takes the run that best fits the time of the alert.
func (t *Track) chooseEpisode(f Frame, skipped []Span) {
	for _, r := range t.nearRuns(f) {
		r = t.trim(r, f)
		if r.first == t.First {
			continue
		}
		e := &episode{lastUsual: t.Times[r.first-1], Period: Period{t.Times[r.first], t.Times[r.last], skipped}}
		// A service that falls silent has not recovered, but a pod may have been replaced.
		if r.last >= t.Stop-2 || t.Instance == "" && !slices.ContainsFunc(t.Values[r.last+1:t.Stop], Finite) {
			e.End = f.End
		}
		e.over = f.Timed && e.End < f.End && t.over(r, f)
		if s := t.compare(e.Period); s != nil {
			e.plain = t.harms() && t.impact(s.Usual.Median, s.After) >= 0.5
			e.score = s.strength * t.relevance() * timeliness(e, f, t.step())
		}
		if t.episode == nil || e.score > t.episode.score {
			t.episode = e
		}
	}
}

// nearRuns returns the runs under way at the alert, or else the last before it and the first after it.
// When nobody said when, it returns the longest.
func (t *Track) nearRuns(f Frame) []run {
	var before, during, after []run
	step := t.step()
	for _, r := range t.runs {
		switch {
		case r.outside < 2 && t.Meaning.Role != signals.RoleRestarts && t.Meaning.Role != signals.RoleUp && !t.isFailureShare():
		case !f.Timed:
			if len(during) == 0 || r.outside >= during[0].outside {
				during = []run{r}
			}
		case t.Times[r.first] > f.At+grace(step):
			after = append(after, r)
		case !t.over(r, f):
			during = append(during, r)
		case t.Times[r.last] >= f.recent:
			before = []run{r}
		}
	}
	if during != nil {
		return during
	}
	return append(before, after[:min(len(after), 1)]...)
}

// over reports whether a run had ended by the alert, and was not just in a lull at the end of the data.
func (t *Track) over(r run, f Frame) bool {
	return t.Times[r.last] < f.At-t.step()/2 && (r.last+longestLull < t.Stop || t.Times[r.last] < f.At-longestLull*t.step())
}

// trim drops the start of a run while it is far below the level at the alert: that was drift, or another matter.
func (t *Track) trim(r run, f Frame) run {
	at := min(r.last, max(r.first+1, CountBefore(t.Times, f.At+1)))
	least := t.height(run{first: max(r.first, at-3), last: at}) / 3
	lull := 0
	for i := at; i >= r.first; i-- {
		if !Finite(t.Values[i]) {
			continue
		}
		if lull++; t.distance(i) >= least {
			lull = 0
		}
		// The same length of lull ends a run, so a gradual rise keeps its first points.
		if lull > longestLull && f.Timed && t.distance(i) >= t.distance(min(i+1, at))*0.9 {
			r.first = min(at, i+lull)
			break
		}
	}
	return r
}

// relevance weighs a series as the one that dates the incident. Harm counts most.
func (t *Track) relevance() float64 {
	switch {
	case t.Meaning.Outbound && t.Callee == nil, t.Meaning.OfNode && !t.Entity.IsNode():
		return minor / 2
	case t.harms():
		return 1
	case t.Meaning.Role == signals.RoleStatus:
		return 0.4
	}
	return weightByRole[t.Meaning.Role] / 2
}

// timeliness is 1 for an episode that was under way at the alert, and less for one that had passed or was yet to come.
func timeliness(e *episode, f Frame, step int64) float64 {
	if !f.Timed {
		return 1
	}
	if e.Split > f.At+grace(step) {
		return 0.3
	}
	lasted := float64(e.End - e.lastUsual)
	return lasted / (lasted + 2*float64(max(0, f.At-e.End-step)))
}

// Episode is an incident that was over before the one in focus.
type Episode struct {
	Span
	// Track is the series that shows it best.
	Track *Track
}

// earlierEpisodes finds the times at which plain harm had come and gone. They would widen every
// usual range until nothing stood out. They are cut short where they would leave too little baseline.
func earlierEpisodes(tracks []*Track, f Frame) []Episode {
	type scored struct {
		Episode
		height float64
	}
	var found []scored
	for _, t := range tracks {
		if !t.Trouble().Harms() || t.Meaning.Outbound && t.Callee == nil || t.Instance != "" {
			continue
		}
		for _, r := range t.runs {
			if step := t.step(); r.outside >= 3 && t.over(r, f) && t.plainlyHarmful(r) {
				found = append(found, scored{Episode{Span{t.Times[r.first] - 2*step, t.Times[r.last] + 2*step}, t}, t.height(r)})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b scored) int { return cmp.Compare(b.height, a.height) })
	var episodes []Episode
	for _, candidate := range found {
		joined := joinEpisode(episodes, candidate.Episode)
		covered := int64(0)
		for _, e := range joined {
			covered += e.End - e.Start
		}
		if 4*covered <= 3*(f.At-f.Start) {
			episodes = joined
		}
	}
	return episodes
}

func (t *Track) plainlyHarmful(r run) bool {
	height := t.height(r)
	return height >= 2*noticeable*t.usual.spreadUp && t.impact(t.usual.Median, t.scale.value(t.usual.centre+height)) >= 0.5
}

// joinEpisode returns the episodes, in order, with one more. Those that overlap become one, shown by the older member's series.
func joinEpisode(episodes []Episode, added Episode) []Episode {
	var joined []Episode
	for _, e := range episodes {
		if e.Start <= added.End && e.End >= added.Start {
			added = Episode{Span{min(e.Start, added.Start), max(e.End, added.End)}, e.Track}
		} else {
			joined = append(joined, e)
		}
	}
	return slices.SortedFunc(slices.Values(append(joined, added)), func(a, b Episode) int { return cmp.Compare(a.Start, b.Start) })
}

func spansOf(episodes []Episode) []Span {
	spans := make([]Span, len(episodes))
	for i, e := range episodes {
		spans[i] = e.Span
	}
	return spans
}
