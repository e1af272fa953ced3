package deviation

import (
	"korvus/internal/engine/signals"
	"korvus/internal/engine/topology"
)

// A failureProbe asks whether errors have begun to originate in an operation.
type failureProbe struct {
	operation *operation
	// callee is set when the operation is the client side of calls to one
	// service. Its failing with no failed span below means that no answer came.
	callee         *topology.Entity
	failed, trials []int64
}

func newFailureProbe(op *operation) *failureProbe {
	p := &failureProbe{operation: op}
	if len(op.answered) == 1 {
		for callee := range op.answered {
			p.callee = callee
		}
	}
	for _, r := range op.failures {
		p.failed = append(p.failed, r.time)
	}
	for _, r := range op.calls.passages {
		p.trials = append(p.trials, r.time)
	}
	return p
}

func (fp *failureProbe) measure(p Period) (Deviation, bool) {
	before, after := shares(fp.failed, fp.trials, p)
	d := Deviation{
		Entity: fp.operation.service, Trouble: Errors, Signal: Traces, Harm: true,
		fit: contrast(before, after), Excess: after.Ratio() - before.Ratio(),
	}
	if d.Strength = countStrength(d.fit); d.Strength == 0 || d.Excess <= 0 {
		return d, false
	}
	if fp.callee != nil {
		d.Entity, d.Caller = fp.callee, fp.operation.service
	}
	d.Weight, d.Impact = 1-before.Ratio()/after.Ratio(), addedFailures(d.Excess)*manyFailures(float64(after.Hits))
	return d, true
}

// Failure is errors that originate in an operation, or calls of its that get no good answer.
type Failure struct {
	Operation string
	Origin    *signals.Origin
	Counts
}

func (fp *failureProbe) detail(d *Deviation, p Period) {
	from, stop := p.incident(fp.failed)
	d.Failure, d.Sites = &Failure{fp.operation.name, fp.operation.origin, count(fp.failed, fp.trials, p)}, sitesOf(fp.operation.failures[from:stop])
}
