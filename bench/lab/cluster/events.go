package cluster

import "time"

// An event is a fault, named for its mechanism, or something harmless.
type event struct {
	name    string
	minutes int
	// begin returns the names that count as the cause, of which a harmless event has none, and a function that ends the event.
	begin func(*cluster) (causes []string, end func())
}

const (
	nightlyJob       = "nightly_job"
	nearlyFullVolume = "nearly_full_volume"
)

var events = []event{
	{"out_of_memory", 12, func(c *cluster) ([]string, func()) {
		w := c.victim()
		return c.inject(w, injected{growth: (w.template.memoryLimit - w.memory) / c.between(35, 70)})
	}},
	{"memory_leak", 26, func(c *cluster) ([]string, func()) {
		// Someone restarts it shortly before the kernel would.
		w := c.victim()
		w.injected.growth = (0.94*w.template.memoryLimit - w.memory) / (26 * 60)
		return []string{w.name}, func() { w.injected.growth = 0; c.apply(w, w.template) }
	}},
	{"crash_loop", 11, func(c *cluster) ([]string, func()) { return c.inject(c.victim(), injected{crashing: true}) }},
	{"failing_probe", 10, func(c *cluster) ([]string, func()) { return c.inject(c.victim(), injected{probeFailing: true}) }},
	{"image_pull", 10, func(c *cluster) ([]string, func()) {
		return c.release(c.victim(), func(t *template) { t.minor, t.imageMissing, t.recreate = t.minor+1, true, c.recreates() })
	}},
	{"unschedulable", 10, func(c *cluster) ([]string, func()) {
		return c.release(c.victim(), func(t *template) { t.memoryRequest, t.memoryLimit, t.recreate = 16*gib, 16*gib, c.recreates() })
	}},
	{"cpu_throttling", 12, func(c *cluster) ([]string, func()) {
		w := c.victim()
		millicores := int(1000 * w.cost * w.rate / float64(w.replicas) * c.between(0.7, 0.9))
		return c.release(w, func(t *template) { t.cpuLimit = float64(max(5, millicores/5*5)) / 1000 })
	}},
	{"bad_release", 11, func(c *cluster) ([]string, func()) {
		return c.release(pick(c, c.tree...), func(t *template) { t.minor, t.errorShare = t.minor+1, c.between(0.15, 0.5) })
	}},
	{"node_down", 12, func(c *cluster) ([]string, func()) {
		n := c.database.pods[0].node
		n.downSince = c.now
		return []string{n.name}, func() { n.downSince, n.booted = time.Time{}, c.now }
	}},
	{"noisy_neighbour", 12, func(c *cluster) ([]string, func()) {
		causes, end := c.inject(c.batch, injected{cores: c.between(3, 4)})
		return append(causes, c.batch.pods[0].node.name), end
	}},
	{"disk_full", 16, func(c *cluster) ([]string, func()) {
		v := c.database.claim
		usual := v.growth
		v.growth = (v.capacity - v.used) / c.between(360, 480)
		return []string{c.database.name}, func() { v.growth, v.capacity = usual, 2*v.capacity }
	}},
	{"disk_saturation", 11, func(c *cluster) ([]string, func()) { return c.inject(c.database, injected{diskBusy: 0.97}) }},
	{"dns_failure", 10, func(c *cluster) ([]string, func()) {
		c.dnsFailing = c.between(0.4, 0.9)
		return []string{c.dns.name}, func() { c.dnsFailing = 0 }
	}},

	{"good_release", 7, func(c *cluster) ([]string, func()) {
		c.release(pick(c, c.tree...), func(t *template) { t.minor++ })
		return nil, func() {}
	}},
	{"busy_hour", 30, func(c *cluster) ([]string, func()) {
		entry := c.tree[0]
		c.surge = c.between(1.8, 2.5)
		entry.scale(entry.replicas + 2)
		return nil, func() { c.surge = 1; entry.scale(entry.replicas - 2) }
	}},
	{nightlyJob, 9, func(c *cluster) ([]string, func()) {
		c.job.replicas, c.job.injected = 1, injected{cores: 0.9, diskBusy: 0.35}
		return nil, func() { c.job.replicas = 0 }
	}},
	{"scale_to_zero", 10, func(c *cluster) ([]string, func()) {
		c.idle.scale(0)
		return nil, func() { c.idle.scale(2) }
	}},
	{"stray_errors", 7, func(c *cluster) ([]string, func()) {
		c.idle.injected.strayErrors = 3
		return nil, func() {}
	}},
	// The batch worker's volume is 92% full all day, so this only marks a time to ask about it.
	{nearlyFullVolume, 7, func(*cluster) ([]string, func()) { return nil, func() {} }},
}

func (c *cluster) inject(w *workload, fault injected) ([]string, func()) {
	w.injected = fault
	return []string{w.name}, func() {
		w.injected = injected{}
		for _, p := range w.pods {
			// Waiting out a back-off of minutes would carry the fault into the next case.
			p.next, p.leaked = c.now, 0
		}
	}
}

func (c *cluster) release(w *workload, change func(*template)) ([]string, func()) {
	next := w.template
	change(&next)
	return []string{w.name}, c.apply(w, next)
}

// recreates chooses a rollout's strategy. A stuck rolling update harms no user, so nobody who is paged on symptoms would hear of it.
func (c *cluster) recreates() bool { return c.symptomsOnly || c.random.IntN(2) == 0 }
