package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"korvus/internal/engine/tool"
	"korvus/internal/engine/topology"
)

// event has two sets of times and counts, as old and new components fill in different ones.
type event struct {
	metadata                                 `json:"metadata"`
	InvolvedObject                           reference
	Type, Reason, Message                    string
	Count                                    int
	FirstTimestamp, LastTimestamp, EventTime time.Time
	Series                                   struct {
		Count            int
		LastObservedTime time.Time
	}
}

func (e *event) first() time.Time {
	return cmp.Or(e.FirstTimestamp, e.EventTime, e.LastTimestamp, e.CreationTimestamp)
}

func (e *event) last() time.Time {
	return cmp.Or(e.Series.LastObservedTime, e.LastTimestamp, e.first())
}

func (e *event) count() int { return max(e.Count, e.Series.Count) }

type eventArgs struct {
	filter
	tool.Times
}

func (s *Source) events(ctx context.Context, scope tool.Scope, args eventArgs) (tool.Result, error) {
	window, err := args.Window(scope)
	if err != nil {
		return tool.Result{}, err
	}
	r, err := s.newReading(args.Namespace, scope.Selector)
	if err != nil {
		return tool.Result{}, err
	}
	var entries []entry
	for _, e := range list[event](ctx, r, events) {
		first, last := e.first(), e.last()
		about := e.Namespace + "/" + e.InvolvedObject.Name
		if last.Before(window.Start) || first.After(window.End) || !strings.Contains(about, args.Name) {
			continue
		}
		line := phrase(fmt.Sprintf("%s %s %s %s", stamp(last), e.Type, e.InvolvedObject.Kind, about), e.Reason, e.Message)
		if count := e.count(); count > 1 {
			line += fmt.Sprintf(" (%d times since %s)", count, stamp(first))
		}
		services := []string{e.InvolvedObject.Name}
		if e.InvolvedObject.Kind == "Pod" {
			services = append(services, topology.Workload(e.InvolvedObject.Name))
		}
		entries = append(entries, entry{troubled: e.Type == "Warning", at: last, services: services, lines: []string{line}})
	}
	if len(entries) == 0 {
		r.Cuts = append(r.Cuts, "By default a cluster keeps events for one hour.")
	}
	result, err := r.result("Kubernetes events", entries)
	result.Window = window
	return result, err
}
