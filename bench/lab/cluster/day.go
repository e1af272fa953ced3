package cluster

import (
	"slices"
	"time"
)

const (
	// warmUp is the healthy time before the first case, and history how long the nearly full volume has been so.
	warmUp  = 70 * time.Minute
	history = 3 * 24 * time.Hour
	// recovery is the least time between one case's end and the next one's start.
	recovery = 8 * time.Minute
)

// An occurrence is an event at its place in the day.
type occurrence struct {
	event
	start, end time.Time
	causes     []string
}

// simulate runs every event once, and returns them in order of time.
func simulate(seed uint64) (*cluster, []occurrence) {
	c := newCluster(seed)
	day := c.plan()
	first := day[0].start.Add(-warmUp)
	// Pods start before the first scrape, so that the day does not begin with a rollout.
	for c.now = first.Add(-history - time.Hour); c.now.Before(first.Add(-history - 55*time.Minute)); c.now = c.now.Add(step) {
		c.advance()
	}
	c.logs = nil
	for c.now = first.Add(-history); c.now.Before(first); c.now = c.now.Add(4 * time.Minute) {
		c.batch.claim.used += c.batch.claim.growth * 240
		c.store.at(c.now, step)
		c.volume(c.batch.pods[0])
	}
	for i := range day {
		o := &day[i]
		c.runUntil(o.start)
		var end func()
		o.causes, end = o.begin(c)
		c.runUntil(o.end)
		end()
	}
	c.runUntil(c.now.Add(15 * time.Minute))
	return c, day
}

func (c *cluster) plan() []occurrence {
	var day []occurrence
	var offset, jobOffset time.Duration
	var origin time.Time
	for _, e := range shuffle(c, slices.Clone(events)) {
		length := time.Duration(e.minutes) * time.Minute
		day = append(day, occurrence{event: e, start: origin.Add(offset), end: origin.Add(offset + length)})
		if e.name == nightlyJob {
			jobOffset = offset
		}
		offset += max(length+recovery, time.Duration(15+min(c.random.IntN(26), c.random.IntN(26)))*time.Minute)
	}
	// The day lies so that the job runs when its schedule says.
	first := time.Date(2026, time.March, 5+c.random.IntN(180), 2, 0, 0, 0, time.UTC).Add(-jobOffset)
	for i, o := range day {
		day[i].start, day[i].end = first.Add(o.start.Sub(origin)), first.Add(o.end.Sub(origin))
	}
	return day
}

func (c *cluster) runUntil(end time.Time) {
	for ; c.now.Before(end); c.now = c.now.Add(step) {
		c.advance()
		c.store.at(c.now, c.interval)
		c.exportApplications()
		// The cluster's own exporters have the most series, and are scraped at most twice a minute.
		c.store.at(c.now, max(c.interval, 30*time.Second))
		c.exportState()
		c.exportNodes()
		c.store.markStale()
	}
}
