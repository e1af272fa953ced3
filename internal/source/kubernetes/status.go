package kubernetes

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"korvus/internal/engine/signals"
	"korvus/internal/engine/topology"
)

// The reasons that a summary gives, which are the words that the mechanisms look for.
const (
	crashLoop     = "CrashLoopBackOff"
	imagePull     = "ImagePullBackOff"
	unschedulable = "Unschedulable"
	unhealthy     = "Unhealthy"
	oomKilled     = "OOMKilled"
)

const (
	// A pod often waits this long for a volume or a new node, and takes this long to start.
	usualWait, usualStart = time.Minute, 2 * time.Minute
	// leastProbeFailures is the kubelet's own default threshold.
	leastProbeFailures = 3
	maxMessageRunes    = 200
)

// A trouble is one reason for which one pod does not serve.
type trouble struct{ namespace, pod, reason string }

// podStatuses dates each trouble by its beginning, so that one which is days old falls outside the window.
// A pod's status tells what holds now, and its events what has passed and how long it has been so.
func (r *reading) podStatuses(running []pod, warnings []event, window signals.Window) []signals.Change {
	found := map[trouble]signals.Change{}
	note := func(t trouble, since time.Time, message string, from resource) {
		if earlier, known := found[t]; since.IsZero() || known && !since.Before(earlier.Time) {
			return
		}
		found[t] = signals.Change{
			Time: since, Service: signals.Service{Name: topology.Workload(t.pod), Namespace: t.namespace}, Kind: signals.ChangeStatus,
			Summary: phrase("pod "+t.pod, t.reason, fmt.Sprintf("%.*s", maxMessageRunes, strings.TrimSpace(message))), Origin: r.origin(from, t.namespace),
		}
	}
	byName := map[string]*pod{}
	for i := range running {
		p := &running[i]
		byName[p.qualified()] = p
		if c := p.condition("PodScheduled"); c.Status == "False" && c.Reason == unschedulable {
			note(trouble{p.Namespace, p.Name, unschedulable}, cmp.Or(c.LastTransitionTime, p.CreationTimestamp), c.Message, pods)
		}
		for _, c := range p.statuses() {
			if reason := c.stuckFor(); reason != "" {
				note(trouble{p.Namespace, p.Name, reason}, p.stuckSince(&c), c.State.Waiting.Message, pods)
			}
		}
	}
	for _, e := range warnings {
		if e.InvolvedObject.Kind != "Pod" {
			continue
		}
		p := byName[e.Namespace+"/"+e.InvolvedObject.Name]
		reason, since := e.reasonFor(p), e.first()
		// The kubelet adds new failures of a probe to the event of much older ones.
		if reason == unhealthy && since.Before(window.Start) {
			if p == nil || p.ready() {
				continue
			}
			since = p.condition("Ready").LastTransitionTime
		}
		if reason != "" {
			note(trouble{e.Namespace, e.InvolvedObject.Name, reason}, since, e.Message, warningEvents)
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b signals.Change) int {
		return cmp.Or(a.Service.Compare(b.Service), cmp.Compare(a.Summary, b.Summary))
	})
}

// stuckFor is empty for a container that runs, or waits as any new one does.
func (c *containerStatus) stuckFor() string {
	if c.State.Waiting == nil {
		return ""
	}
	switch reason := c.State.Waiting.Reason; reason {
	case "ContainerCreating", "PodInitializing":
		return ""
	case "ErrImagePull":
		return imagePull
	default:
		return reason
	}
}

// stuckSince is the nearest that a pod's status comes to saying when a container began to wait.
func (p *pod) stuckSince(c *containerStatus) time.Time {
	if ready := p.condition("Ready"); ready.Status == "False" && !ready.LastTransitionTime.IsZero() {
		return ready.LastTransitionTime
	}
	if end := c.LastState.Terminated; end != nil {
		return end.FinishedAt
	}
	return p.CreationTimestamp
}

// reasonFor is empty for a warning that tells of no trouble. The pod is nil if it is gone.
func (e *event) reasonFor(p *pod) string {
	message := strings.ToLower(e.Message)
	switch {
	case e.Reason == "BackOff" && strings.Contains(message, "restarting"):
		return crashLoop
	case (e.Reason == "Failed" || e.Reason == "BackOff") && strings.Contains(message, "pull") && strings.Contains(message, "image"):
		return imagePull
	case e.Reason == "FailedScheduling" && e.keptWaiting(p):
		return unschedulable
	case e.Reason == unhealthy && e.count() >= leastProbeFailures && e.probeMatters(p):
		return unhealthy
	}
	return ""
}

func (e *event) keptWaiting(p *pod) bool {
	if p == nil {
		return e.last().Sub(e.first()) >= usualWait
	}
	scheduled := p.condition("PodScheduled")
	return scheduled.Status != "True" || scheduled.LastTransitionTime.Sub(e.first()) >= usualWait
}

// probeMatters passes over the failures of a pod that starts, stops or has crashed, which are only to be expected.
func (e *event) probeMatters(p *pod) bool {
	if strings.HasPrefix(e.Message, "Liveness") {
		return true
	}
	if p == nil || !p.DeletionTimestamp.IsZero() {
		return false
	}
	restarted := slices.ContainsFunc(p.statuses(), func(c containerStatus) bool {
		return c.LastState.Terminated != nil && c.LastState.Terminated.FinishedAt.After(e.first())
	})
	if strings.HasPrefix(e.Message, "Startup") {
		return restarted && !p.ready()
	}
	return !restarted && e.last().Sub(p.CreationTimestamp) > usualStart
}

type node struct {
	metadata `json:"metadata"`
	Status   struct{ Conditions []condition }
}

// nodeStatuses finds the nodes that are not ready under a pod in scope. One that holds
// only a DaemonSet's pods is joining or leaving the cluster.
func (r *reading) nodeStatuses(ctx context.Context, running []pod, warnings []event) []signals.Change {
	hosts, inUse := map[string]string{}, map[string]bool{}
	for _, p := range running {
		if p.Spec.NodeName != "" && !slices.ContainsFunc(p.OwnerReferences, func(o reference) bool { return o.Kind == "DaemonSet" }) {
			hosts[p.qualified()], inUse[p.Spec.NodeName] = p.Spec.NodeName, true
		}
	}
	found := map[string]signals.Change{}
	note := func(name string, since time.Time, message string, origin signals.Origin) {
		found[name] = signals.Change{Time: since, Node: name, Kind: signals.ChangeStatus, Summary: phrase("node "+name+" is NotReady", message), Origin: origin}
	}
	// Its pods are told too, which takes no right to the whole cluster and outlasts the trouble.
	for _, e := range warnings {
		name := hosts[e.Namespace+"/"+e.InvolvedObject.Name]
		if e.Reason == "NodeNotReady" && name != "" && e.last().After(found[name].Time) {
			note(name, e.last(), "", r.origin(warningEvents, e.Namespace))
		}
	}
	if len(r.Source.namespaces) == 0 {
		for _, n := range listFrom[node](ctx, r, nodes, everywhere) {
			if ready := findCondition(n.Status.Conditions, "Ready"); inUse[n.Name] && ready.Status != "True" && !ready.LastTransitionTime.IsZero() {
				note(n.Name, ready.LastTransitionTime, phrase(ready.Reason, ready.Message), r.origin(nodes, everywhere))
			}
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b signals.Change) int { return cmp.Compare(a.Node, b.Node) })
}
