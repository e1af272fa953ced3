package kubernetes

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"korvus/internal/engine/signals"
)

// clusterCA is mounted by every pod, so a write to it points at none of them.
const clusterCA = "kube-root-ca.crt"

// Collect returns the rollouts, restarts, ConfigMap writes and new troubles of pods and nodes in the window.
func (s *Source) Collect(ctx context.Context, request signals.Request) (*signals.Telemetry, error) {
	r, err := s.newReading(everywhere, request.Selector)
	if err != nil {
		return nil, err
	}
	running := list[pod](ctx, r, pods)
	warnings := list[event](ctx, r, warningEvents)
	changes := slices.Concat(
		r.rollouts(ctx, replicaSets, running), r.rollouts(ctx, controllerRevisions, running),
		r.restarts(running), r.configWrites(ctx, running),
		r.podStatuses(running, warnings, request.Window), r.nodeStatuses(ctx, running, warnings),
	)
	if err := r.err(); err != nil {
		return nil, err
	}
	if len(r.unapplied) > 0 {
		r.Cuts = append(r.Cuts, fmt.Sprintf("%s narrows by namespace only, and not by %s", s.name, strings.Join(r.unapplied, ", ")))
	}
	changes = slices.DeleteFunc(changes, func(c signals.Change) bool { return !request.Window.Contains(c.Time) })
	slices.SortStableFunc(changes, func(a, b signals.Change) int { return a.Time.Compare(b.Time) })
	return &signals.Telemetry{Changes: changes, Coverage: r.Coverage}, nil
}

// restarts finds the latest of each container: the API remembers no earlier one.
func (r *reading) restarts(running []pod) []signals.Change {
	var changes []signals.Change
	for _, p := range running {
		add := func(end *termination, container, what string) {
			kind := signals.ChangeRestart
			if end.Reason == oomKilled {
				kind = signals.ChangeStatus
			}
			changes = append(changes, signals.Change{
				Time: end.FinishedAt, Service: p.service(), Kind: kind, Origin: r.origin(pods, p.Namespace),
				Summary: fmt.Sprintf("container %s of pod %s %s: %s", container, p.Name, what, end),
			})
		}
		for _, status := range p.statuses() {
			if end := status.LastState.Terminated; end != nil {
				add(end, status.Name, fmt.Sprintf("restarted (%d in all)", status.RestartCount))
			}
			// A pod that is being removed is expected to stop.
			if end := status.State.Terminated; end != nil && end.ExitCode != 0 && p.DeletionTimestamp.IsZero() {
				add(end, status.Name, "stopped")
			}
		}
	}
	return changes
}

// configWrites finds the latest write to each ConfigMap, for each service that uses it.
func (r *reading) configWrites(ctx context.Context, running []pod) []signals.Change {
	users := map[string][]signals.Service{}
	for _, p := range running {
		for _, name := range p.Spec.configMaps() {
			if key, service := p.Namespace+"/"+name, p.service(); name != clusterCA && !slices.Contains(users[key], service) {
				users[key] = append(users[key], service)
			}
		}
	}
	var changes []signals.Change
	for _, m := range list[configMap](ctx, r, configMaps) {
		at, summary := m.CreationTimestamp, "ConfigMap "+m.Name+" was created"
		for _, write := range m.ManagedFields {
			if write.Time.After(at) {
				at, summary = write.Time, "ConfigMap "+m.Name+" was changed by "+write.Manager
			}
		}
		for _, service := range users[m.qualified()] {
			changes = append(changes, signals.Change{Time: at, Service: service, Summary: summary, Kind: signals.ChangeConfig, Origin: r.origin(configMaps, m.Namespace)})
		}
	}
	return changes
}
