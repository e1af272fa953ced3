package kubernetes

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"korvus/internal/engine/signals"
	"korvus/internal/testserver"
)

// testStatuses fills a namespace of its own with pods in each sort of trouble, and with some that only seem so.
func testStatuses(t *testing.T, c *testserver.Cluster) {
	const namespace = "troubled"
	// The API server dates a pod, so the troubles lie ahead of now.
	start := time.Now().Truncate(time.Second)
	at := func(minute int) string { return stamp(start.Add(time.Duration(minute) * time.Minute)) }
	c.Create(t, core+"/namespaces", `{metadata: {name: `+namespace+`}}`)
	addPod := func(name, node, metadata, status string) {
		c.Create(t, pods.path(namespace), fmt.Sprintf(`{metadata: {name: %s, %s}, spec: {nodeName: %q, containers: [{name: app, image: a}]}}`, name, metadata, node))
		c.Patch(t, pods.path(namespace)+"/"+name+"/status", `{"status":{`+status+`}}`)
	}
	condition := func(conditionType, status, reason string, minute int) string {
		return fmt.Sprintf(`"conditions":[{"type":%q,"status":%q,"reason":%q,"lastTransitionTime":%q}]`, conditionType, status, reason, at(minute))
	}
	waiting := func(reason string, minute int) string {
		return condition("Ready", "False", "", minute) + `,"containerStatuses":[{"name":"app","state":{"waiting":{"reason":"` + reason + `"}}}]`
	}
	warn := func(pod, reason, message string, count, first, last int) {
		c.Create(t, events.path(namespace), fmt.Sprintf(`{metadata: {generateName: e}, involvedObject: {kind: Pod, namespace: %s, name: %s}, type: Warning,
  reason: %s, message: %q, count: %d, firstTimestamp: %q, lastTimestamp: %q}`, namespace, pod, reason, message, count, at(first), at(last)))
	}
	const backOff, readiness = "Back-off restarting failed container", "Readiness probe failed: 503"
	healthy, ready := testserver.KubernetesNode, condition("Ready", "True", "", 1)

	addPod("crashes-0", healthy, "", waiting(crashLoop, 14))
	warn("crashes-0", "BackOff", backOff, 9, 10, 15)
	addPod("crashed-for-days-0", healthy, "", waiting(crashLoop, 14))
	warn("crashed-for-days-0", "BackOff", backOff, 900, -3000, 15)
	addPod("pulls-0", healthy, "", waiting("ErrImagePull", 11))
	warn("pulled-and-gone-0", "Failed", `Failed to pull image "a": not found`, 4, 12, 13)
	addPod("starts-0", healthy, "", waiting("ContainerCreating", 11))
	warn("starts-0", unhealthy, readiness, 5, 0, 1)
	addPod("pends-0", "", "", condition("PodScheduled", "False", unschedulable, 13))
	addPod("waited-briefly-0", healthy, "", condition("PodScheduled", "True", "", 10))
	warn("waited-briefly-0", "FailedScheduling", "unbound claim", 1, 10, 10)
	addPod("unready-0", healthy, "", condition("Ready", "False", "", 15))
	warn("unready-0", unhealthy, readiness, 40, -3000, 18)
	addPod("hangs-0", healthy, "", ready)
	warn("hangs-0", unhealthy, "Liveness probe failed: timeout", 3, 16, 17)
	addPod("hiccups-0", healthy, "", ready)
	warn("hiccups-0", unhealthy, "Liveness probe failed: timeout", 1, 16, 16)
	addPod("killed-0", healthy, "", ready+`,"containerStatuses":[{"name":"app","restartCount":1,"lastState":{"terminated":{"reason":"OOMKilled","exitCode":137,"finishedAt":"`+at(17)+`"}}}]`)
	warn("killed-0", unhealthy, readiness, 6, 16, 18)

	for _, name := range []string{"lost", "joining"} {
		c.Create(t, nodes.path(everywhere), `{metadata: {name: `+name+`}}`)
		c.Patch(t, nodes.path(everywhere)+"/"+name+"/status", `{"status":{`+condition("Ready", "Unknown", "NodeStatusUnknown", 18)+`}}`)
	}
	addPod("stranded-0", "lost", "", ready)
	warn("stranded-0", "NodeNotReady", "Node is not ready", 1, 19, 19)
	addPod("agent-0", "joining", owner("DaemonSet", "agent"), ready)

	ofPods := []string{
		"10 crashes: pod crashes-0: CrashLoopBackOff: " + backOff,
		"11 pulls: pod pulls-0: ImagePullBackOff",
		`12 pulled-and-gone: pod pulled-and-gone-0: ImagePullBackOff: Failed to pull image "a": not found`,
		"13 pends: pod pends-0: Unschedulable",
		"15 unready: pod unready-0: Unhealthy: " + readiness,
		"16 hangs: pod hangs-0: Unhealthy: Liveness probe failed: timeout",
		"17 killed: container app of pod killed-0 restarted (1 in all): OOMKilled with exit code 137",
	}
	c.Create(t, rbac+"/namespaces/"+namespace+"/rolebindings", `{metadata: {name: korvus}, roleRef: {kind: ClusterRole, name: korvus}, subjects: [{kind: User, name: tenant}]}`)
	for user, want := range map[string]struct {
		node string
		cuts int
	}{"reader": {"18 lost: node lost is NotReady: NodeStatusUnknown", 0}, "tenant": {"19 lost: node lost is NotReady", 1}} {
		request := signals.Request{Window: signals.Window{Start: start.Add(-time.Hour), End: start.Add(time.Hour)}, Selector: `{namespace="` + namespace + `"}`}
		got, err := open(t, Options{Kubeconfig: c.Kubeconfig(t, user)}).Collect(t.Context(), request)
		if err != nil {
			t.Fatal(err)
		}
		var found []string
		for _, change := range got.Changes {
			if change.Kind == signals.ChangeStatus {
				found = append(found, fmt.Sprintf("%.0f %s: %s", change.Time.Sub(start).Minutes(), change.Service.Name+change.Node, change.Summary))
			}
		}
		if !slices.Equal(found, append(slices.Clip(ofPods), want.node)) || len(got.Failures) > 0 || len(got.Cuts) != want.cuts {
			t.Errorf("%s got %q\nwith the failures %q and the cuts %q", user, found, got.Failures, got.Cuts)
		}
	}
}

func TestKindAndVersionsOfARollout(t *testing.T) {
	running := func(image string) *template {
		return &template{Spec: podSpec{Containers: []container{{Name: "app", Image: image}}}}
	}
	restarted, configured := running("pay:1"), running("pay:1")
	restarted.Metadata.Annotations = map[string]string{restartAnnotation: "now"}
	configured.Spec.Containers[0].Args = []string{"--fast"}
	for want, templates := range map[string][2]*template{
		"release  1":                          {nil, running("pay:1")},
		"release latest 2":                    {running("registry:5000/pay"), running("registry:5000/pay:2")},
		"release 1 sha256:0123456789ab":       {running("pay:1"), running("pay@sha256:0123456789abcdef")},
		"release pay:1 payments:1":            {running("pay:1"), running("payments:1")},
		"release pay:1@sha256:a pay:1@sha2:b": {running("pay:1@sha256:a"), running("pay:1@sha2:b")},
		"restart  ":                           {running("pay:1"), restarted},
		"config  ":                            {running("pay:1"), configured},
	} {
		if kind, version, previous := classify(templates[0], templates[1]); fmt.Sprintf("%s %s %s", kind, previous, version) != want {
			t.Errorf("got a %s from %q to %q, want %q", kind, previous, version, want)
		}
	}
}
