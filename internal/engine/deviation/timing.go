package deviation

import (
	"cmp"
	"math"
	"slices"
	"time"

	"korvus/internal/engine/signals"
	"korvus/internal/engine/topology"
	"korvus/internal/engine/tracetree"
)

const (
	// leastTimingSpread is the least spread credited to one request's timing,
	// on the log scale: a few samples that agree prove little.
	leastTimingSpread = 0.3
	// feltShare is the part of a request's usual time that a delay must add
	// to count in full.
	feltShare = 0.5
)

// A timingProbe asks whether an operation's own time, or a hop's, has grown.
type timingProbe struct {
	service *topology.Entity
	// caller is set for a hop, and operation otherwise.
	caller    *topology.Entity
	operation string
	origin    *signals.Origin

	// There is one sample a request, as a request's calls are not independent.
	times   []int64
	samples []timingSample
	// sums[i] adds up samples[:i]. It is filled on first use.
	sums []timingSums
}

type timingSample struct {
	trace *tracetree.Trace
	total time.Duration
	calls int
}

type timingSums struct{ requests, log, logSquared, seconds, calls, logRequest float64 }

func (t *timingProbe) add(trace *tracetree.Trace, own time.Duration) {
	if len(t.samples) == 0 || t.samples[len(t.samples)-1].trace != trace {
		t.times, t.samples = append(t.times, trace.Start.UnixMilli()), append(t.samples, timingSample{trace: trace})
	}
	last := &t.samples[len(t.samples)-1]
	last.total, last.calls = last.total+own, last.calls+1
}

// between adds up samples[from:stop].
func (t *timingProbe) between(from, stop int) timingSums {
	if t.sums == nil {
		t.sums = make([]timingSums, len(t.samples)+1)
		for i, sample := range t.samples {
			s, x := t.sums[i], math.Log(sample.total.Seconds()/float64(sample.calls)+negligibleSeconds)
			t.sums[i+1] = timingSums{
				s.requests + 1, s.log + x, s.logSquared + x*x, s.seconds + sample.total.Seconds(),
				s.calls + float64(sample.calls), s.logRequest + math.Log(sample.trace.Duration.Seconds()+negligibleSeconds),
			}
		}
	}
	a, b := t.sums[from], t.sums[stop]
	return timingSums{b.requests - a.requests, b.log - a.log, b.logSquared - a.logSquared, b.seconds - a.seconds, b.calls - a.calls, b.logRequest - a.logRequest}
}

func (s timingSums) mean() float64    { return s.log / s.requests }
func (s timingSums) perCall() float64 { return s.seconds / s.calls }

func (s timingSums) variance() float64 {
	return max(s.logSquared/s.requests-s.mean()*s.mean(), leastTimingSpread*leastTimingSpread)
}

// Timing is how an operation's own time, or a hop's time in transit, has grown.
type Timing struct {
	// Operation is empty for a hop.
	Operation string
	Origin    *signals.Origin
	// Before and After are the mean seconds of a call, of which there were CallsBefore and CallsAfter.
	Before, After, CallsBefore, CallsAfter float64
	// Slowest is the incident's trace that spent longest here.
	Slowest string
	// Times are those of the requests, and Mean gives the seconds of a call in those from up to stop.
	Times []int64
	Mean  func(from, stop int) float64
}

func (t *timingProbe) sides(p Period) (before, after timingSums) {
	p.baseline(t.times, func(from, stop int) {
		s := t.between(from, stop)
		before = timingSums{
			before.requests + s.requests, before.log + s.log, before.logSquared + s.logSquared,
			before.seconds + s.seconds, before.calls + s.calls, before.logRequest + s.logRequest,
		}
	})
	return before, t.between(p.incident(t.times))
}

func (t *timingProbe) measure(p Period) (Deviation, bool) {
	before, after := t.sides(p)
	if before.requests < 2 || after.requests < 2 {
		return Deviation{}, false
	}
	// The floor stands for the drift that no number of samples averages out.
	standardError := math.Sqrt(before.variance()/before.requests + after.variance()/after.requests + leastSpread*leastSpread)
	d := Deviation{
		Entity: t.service, Caller: t.caller, Trouble: Latency, Signal: Traces,
		Strength: strengthOf((after.mean() - before.mean()) / standardError),
		fit:      (after.mean() - before.mean()) / math.Sqrt(1/before.requests+1/after.requests),
		Excess:   (after.perCall() - before.perCall()) * after.calls / after.requests,
	}
	if d.Strength == 0 || d.Excess <= 0 {
		return d, false
	}
	usualRequest := math.Exp(before.logRequest / before.requests)
	d.Weight = Clamp(d.Excess / (feltShare * usualRequest))
	d.Harm = d.Weight > 0.5
	if t.caller != nil {
		d.Trouble = Network
	}
	d.Impact = d.Weight * addedTime(d.Excess) * Between(after.requests, 1, 10)
	return d, true
}

func (t *timingProbe) detail(d *Deviation, p Period) {
	before, after := t.sides(p)
	from, stop := p.incident(t.times)
	d.Timing = &Timing{
		Operation: t.operation, Origin: t.origin, Before: before.perCall(), After: after.perCall(), CallsBefore: before.calls, CallsAfter: after.calls,
		Slowest: slices.MaxFunc(t.samples[from:stop], func(a, b timingSample) int { return cmp.Compare(a.total, b.total) }).trace.ID,
		Times:   t.times, Mean: func(from, stop int) float64 { return t.between(from, stop).perCall() },
	}
}
