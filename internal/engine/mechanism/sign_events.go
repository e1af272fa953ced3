package mechanism

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"korvus/internal/engine/deviation"
	"korvus/internal/engine/signals"
)

// said returns the first of the phrases that the text holds, or "".
func said(text string, phrases []string) string {
	if i := slices.IndexFunc(phrases, func(phrase string) bool { return strings.Contains(text, phrase) }); i >= 0 {
		return phrases[i]
	}
	return ""
}

// inMessages looks for any of the phrases, which are in lower case. A line or two could be chance.
func inMessages(messages []*deviation.Message, certainty float64, phrases []string, counts func(m *deviation.Message) bool) Result {
	var best Result
	for _, m := range messages {
		phrase := said(m.Text, phrases)
		if phrase == "" || !counts(m) {
			continue
		}
		r := Result{Verdict: holds(true, !m.New), Certainty: certainty, Observations: []Observation{{Message: m, Phrase: phrase}}}
		if m.Count < 3 {
			r.Certainty *= likely
		}
		if len(m.About) > 1 {
			r.Certainty *= likely
		}
		if cmp.Or(cmp.Compare(r.Verdict, best.Verdict), cmp.Compare(r.Certainty, best.Certainty)) > 0 {
			best = r
		}
	}
	return best
}

// logged fires on what the subject says of itself.
func logged(certainty float64, phrases ...string) sign {
	return sign{look: func(s *subject) Result {
		return inMessages(s.said, certainty, phrases, func(m *deviation.Message) bool {
			return len(m.About) == 0 || s.entity.Kind.IsStore()
		})
	}}
}

// loggedCalling fires on what the subject says of its own side of a call, whomever it names.
func loggedCalling(certainty float64, phrases ...string) sign {
	return sign{look: func(s *subject) Result {
		return inMessages(s.said, certainty, phrases, func(*deviation.Message) bool { return true })
	}}
}

// reported fires on what others say of the subject.
func reported(certainty float64, phrases ...string) sign {
	return sign{look: func(s *subject) Result {
		return inMessages(s.told, certainty, phrases, func(*deviation.Message) bool { return true })
	}}
}

// status fires on what the orchestrator said of the subject around the onset.
func status(certainty float64, phrases ...string) sign {
	return sign{look: func(s *subject) Result {
		onset := s.found.Onset
		slack := max(3*onset.Step, time.Minute.Milliseconds())
		for _, change := range s.changes {
			at, kind := change.Time.UnixMilli(), change.Class()
			during := at >= onset.Split-slack && at <= max(onset.Seen, s.found.Frame.At)+slack
			if during && (kind == signals.ChangeStatus || kind == signals.ChangeRestart || change.Kind == "") && said(strings.ToLower(change.Summary), phrases) != "" {
				return fired(certainty, Observation{Change: change})
			}
		}
		return Result{}
	}}
}

// changed fires on a change just before the onset. Changes are made all day, so it
// counts for little unless the subject, or one that calls it, then suffers.
func changed(kind signals.ChangeKind) sign {
	return sign{look: func(s *subject) Result {
		change, closeness := s.closest(kind)
		if closeness < 0.1 {
			return Result{}
		}
		harm := s.harm(func(*deviation.Deviation) bool { return true })
		for _, caller := range callers(s) {
			unseenHere := caller.harm(func(d *deviation.Deviation) bool { return !s.measures(d.Trouble) })
			// A wrong answer fails the caller and looks like a success here.
			failures := caller.harm(func(d *deviation.Deviation) bool { return d.Trouble.Fails() })
			harm = max(harm, 0.7*unseenHere, 0.3*failures)
		}
		return fired(closeness*(0.1+0.8*harm), Observation{Change: change})
	}}
}
