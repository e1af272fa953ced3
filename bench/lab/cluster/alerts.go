package cluster

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"korvus/bench/lab/archive"
	"korvus/internal/engine/signals"
)

const (
	evaluationInterval = 30 * time.Second
	// unalerted is how far into an event someone looks at it when no alert fires.
	unalerted = 5 * time.Minute
)

// A firing is an alert, and when its expression began to hold.
type firing struct {
	signals.Alert
	pending time.Time
}

// firings evaluates the rules as Prometheus's rule manager would, and returns each alert once, the earliest first.
func firings(ctx context.Context, server *prometheus, rules []rule, from, to time.Time) ([]firing, error) {
	var all []firing
	for _, r := range rules {
		results, err := server.queryRange(ctx, r.expression, from, to, evaluationInterval)
		if err != nil {
			return nil, fmt.Errorf("evaluate %s: %w", r.name, err)
		}
		for _, result := range results {
			all = append(all, r.fire(result.labels, result.times)...)
		}
	}
	slices.SortStableFunc(all, func(a, b firing) int { return a.StartsAt.Compare(b.StartsAt) })
	return all, nil
}

// fire takes the times at which the expression returned one series.
func (r rule) fire(series map[string]string, times []time.Time) (fired []firing) {
	labels := map[string]string{"alertname": r.name, "severity": r.severity}
	maps.Copy(labels, series)
	delete(labels, "__name__")
	var pending time.Time
	for i, at := range times {
		if i == 0 || at.Sub(times[i-1]) > evaluationInterval {
			pending = at
		}
		if at.Sub(pending) == r.holds {
			alert := signals.Alert{Labels: labels, Annotations: map[string]string{"summary": r.summary}, StartsAt: at, Expression: r.expression}
			fired = append(fired, firing{alert, pending})
		}
	}
	return fired
}

// caseOf gives an occurrence the first alert that it raised.
func (c *cluster) caseOf(o occurrence, fired []firing) archive.Case {
	result := archive.Case{Fault: o.name, At: o.start.Add(unalerted), Causes: o.causes, Mechanisms: slices.Repeat([]string{o.name}, len(o.causes))}
	if o.name == "memory_leak" {
		result.At = o.end.Add(-time.Minute) // It does no harm at first.
	}
	for _, f := range fired {
		if o.name == nearlyFullVolume && f.Labels["persistentvolumeclaim"] == c.batch.claim.name {
			result.Alerts = []signals.Alert{f.Alert}
			break
		}
		if !f.pending.Before(o.start) && !f.StartsAt.After(o.end) {
			result.At, result.Alerts = f.StartsAt, []signals.Alert{f.Alert}
			break
		}
	}
	return result
}
