package cluster

import (
	"fmt"
	"slices"
	"time"
)

// Kubernetes' defaults.
const (
	nodeGrace    = 45 * time.Second
	evictAfter   = nodeGrace + 5*time.Minute
	probeGrace   = 30 * time.Second
	firstBackoff = 10 * time.Second
	maxBackoff   = 5 * time.Minute
)

// template is what a rollout changes.
type template struct {
	hash, image string
	minor       int
	// A cpuLimit of 0 is none.
	cpuLimit, memoryLimit, memoryRequest float64
	// recreate stops the old pods first. Otherwise each goes once a new one is ready.
	recreate, imageMissing bool
	errorShare             float64
}

func (t template) reference() string {
	if t.image == "docker.io/library/postgres" {
		return fmt.Sprintf("%s:16.%d", t.image, t.minor)
	}
	return fmt.Sprintf("%s:v1.%d.0", t.image, t.minor)
}

type pod struct {
	template
	workload                   *workload
	name, uid, ip, containerID string
	// node is nil until the pod is scheduled.
	node *node
	// started is zero while the container does not run, and next is when it may start.
	created, started, next, lastProbeOK time.Time
	backoff                             time.Duration
	restarts, exitCode                  int
	waiting, lastTerminated             string
	ready, evicted                      bool
	traffic
}

func (p *pod) reachable() bool { return p.node != nil && p.node.downSince.IsZero() }
func (p *pod) running() bool   { return p.reachable() && !p.started.IsZero() }

// pending is the phase before the container's first start.
func (p *pod) pending() bool { return p.containerID == "" }

// apply starts a rollout to a new ReplicaSet, and returns a function that rolls it back.
func (c *cluster) apply(w *workload, next template) (rollBack func()) {
	previous := w.template
	next.hash = c.text("456789bcdf", 10)
	w.template, w.replicaSets = next, append(w.replicaSets, w.name+"-"+next.hash)
	w.generation++
	return func() { w.template, w.generation = previous, w.generation+1 }
}

func (w *workload) scale(replicas int) { w.replicas, w.generation = replicas, w.generation+1 }

func (w *workload) count(matches func(*pod) bool) (n int) {
	for _, p := range w.pods {
		if !p.evicted && matches(p) {
			n++
		}
	}
	return n
}

func (w *workload) updated(p *pod) bool { return p.hash == w.template.hash }
func isReady(p *pod) bool               { return p.ready }
func anyPod(*pod) bool                  { return true }

// reconcile does the work of the workload's controller.
func (c *cluster) reconcile(w *workload) {
	spare, surplus := w.count(isReady)-w.replicas, w.count(w.updated)-w.replicas
	slices.Reverse(w.pods) // Scaling in removes the newest.
	w.pods = slices.DeleteFunc(w.pods, func(p *pod) bool {
		switch {
		case p.evicted:
			// It stays Terminating until its kubelet is back.
			return p.reachable()
		case w.updated(p):
			surplus--
			return surplus >= 0
		case !p.ready || w.template.recreate:
			return true
		}
		spare--
		return spare >= 0
	})
	slices.Reverse(w.pods)
	for w.count(w.updated) < w.replicas && w.count(anyPod) <= w.replicas {
		w.pods = append(w.pods, c.newPod(w))
	}
}

func (c *cluster) newPod(w *workload) *pod {
	uid, suffix := c.text("0123456789abcdef", 32), c.text("bcdfghjklmnpqrstvwxz2456789", 5)
	p := &pod{
		template: w.template, workload: w, created: c.now, next: c.now.Add(step),
		uid: uid[:8] + "-" + uid[8:12] + "-" + uid[12:16] + "-" + uid[16:20] + "-" + uid[20:],
	}
	p.name = p.owner().name + "-" + suffix
	if w.kind == "StatefulSet" {
		p.name = w.name + "-0"
	}
	if p.memoryRequest < nodeMemory {
		c.addresses++
		p.node, p.waiting = c.schedule(w), "ContainerCreating"
		p.ip = fmt.Sprintf("10.244.%d.%d", slices.Index(c.nodes, p.node), c.addresses+1)
	}
	return p
}

type owner struct{ kind, name string }

func (p *pod) owner() owner {
	switch w := p.workload; w.kind {
	case "StatefulSet":
		return owner{w.kind, w.name}
	case "CronJob":
		return owner{"Job", fmt.Sprint(w.name, "-", p.created.Unix()/60)}
	default:
		return owner{"ReplicaSet", w.name + "-" + p.hash}
	}
}

// schedule spreads a workload's pods. Volumes are local, which ties the database and the batch worker to their nodes.
func (c *cluster) schedule(w *workload) *node {
	switch w {
	case c.database:
		return c.nodes[0]
	case c.batch, c.ingress:
		return c.nodes[1]
	}
	nodes := slices.DeleteFunc(shuffle(c, slices.Clone(c.nodes)), func(n *node) bool { return !n.downSince.IsZero() })
	crowding := func(n *node) int { return w.count(func(p *pod) bool { return p.node == n && w.updated(p) }) }
	return slices.MinFunc(nodes, func(a, b *node) int { return crowding(a) - crowding(b) })
}

// runPod does the work of the kubelet, or of the node controller when the kubelet is silent.
func (c *cluster) runPod(p *pod) {
	w := p.workload
	switch {
	case p.node == nil:
	case !p.reachable():
		silent := c.now.Sub(p.node.downSince)
		p.ready = p.ready && silent < nodeGrace
		p.evicted = silent >= evictAfter && w.claim == nil
	case p.imageMissing:
		p.waiting = "ImagePullBackOff"
		if c.now.Sub(p.created)%(2*time.Minute) < 2*step {
			p.waiting = "ErrImagePull"
		}
	case p.started.IsZero():
		if !c.now.Before(p.next) {
			c.startContainer(p)
		}
	case p.started.Before(p.node.booted):
		c.terminate(p, "Unknown", 255)
	case w.memory+p.leaked >= p.memoryLimit:
		c.terminate(p, "OOMKilled", 137)
	case w.injected.crashing:
		c.log(p, "error", c.naming.crash)
		c.terminate(p, "Error", 1)
	case w.injected.probeFailing:
		p.ready = p.ready && c.now.Sub(p.lastProbeOK) <= probeGrace
	default:
		p.ready, p.lastProbeOK = true, c.now
	}
}

func (c *cluster) startContainer(p *pod) {
	if !p.pending() {
		p.restarts++
	}
	p.started, p.waiting, p.leaked, p.containerID = c.now, "", 0, c.text("0123456789abcdef", 64)
	c.logStart(p)
}

func (c *cluster) terminate(p *pod, reason string, exitCode int) {
	if c.now.Sub(p.started) >= 10*time.Minute {
		p.backoff = 0
	}
	if p.backoff > 0 {
		p.waiting = "CrashLoopBackOff"
	}
	p.started, p.ready, p.lastTerminated, p.exitCode = time.Time{}, false, reason, exitCode
	p.next, p.backoff = c.now.Add(p.backoff), min(max(2*p.backoff, firstBackoff), maxBackoff)
}
