package mechanism

import (
	"cmp"
	"regexp"
	"slices"

	"korvus/internal/engine/deviation"
	"korvus/internal/engine/signals"
)

// A consumer takes messages more slowly than they arrive.
func init() {
	register(Check{
		Name: "backlog", Trouble: deviation.Saturation, Inherited: true,
		State:    "has fallen behind its queue",
		Mitigate: "Add consumers to {name}, or restart a stuck one. Do not purge the queue.",
		Confirm: map[string]string{
			"rabbitmq": "rabbitmqctl list_queues name messages_ready consumers",
			"kafka":    "kafka-consumer-groups.sh --bootstrap-server {name}:9092 --describe --all-groups",
			Kubernetes: "kubectl -n {namespace} logs deployment/{name} --tail=50",
			Anywhere:   "journalctl -u {name} -n 100 --no-pager",
		},
		signs: []sign{
			growing.where(func(s *subject) bool { return s.entity.Kind != signals.KindQueue }),
			growing.on(consumed),
			// With no consumer in sight, the queue is all that can be named.
			growing.where(func(s *subject) bool { return s.entity.Kind == signals.KindQueue && consumerOf(s) == nil }),
		},
	})
}

var growing = anyOf(climbs(signals.Backlog, 3, 20, sure), rose(signals.Backlog, 3, 20, likely))

var (
	jobWords   = regexp.MustCompile(`(?i)job|consum|messag|task|worker`)
	slowerJobs = moved(possible, func(d *deviation.Deviation) bool {
		return d.Shift != nil && (d.Harm || d.Shift.Distance < 0) && jobWords.MatchString(d.Shift.Track.Metric)
	})
)

// consumed returns the queues whose backlog is the subject's.
func consumed(s *subject) []*subject {
	return slices.DeleteFunc(slices.Clone(s.byKind[signals.KindQueue]), func(queue *subject) bool { return consumerOf(queue) != s })
}

// consumerOf returns the service that is named like the queue that grows, that takes messages from it, or whose jobs have slowed.
func consumerOf(queue *subject) *subject {
	r := growing.look(queue)
	if r.Verdict != Fired {
		return nil
	}
	name := r.Observations[0].Reading.Track.Part
	var slowed *subject
	for _, s := range queue.byKind[signals.KindService] {
		for _, jobs := range s.readings(signals.Jobs) {
			if name != "" && jobs.Track.Part == name {
				return s
			} else if jobs.Sunk < jobs.BeforeLow/2 {
				slowed = s
			}
		}
		if s.entity.Name == name || slowerJobs.look(s).Verdict == Fired {
			slowed = cmp.Or(slowed, s)
		}
	}
	return slowed
}
