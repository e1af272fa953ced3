package cluster

import "math"

// traffic is what a pod did in the last step.
type traffic struct {
	answer
	requests, failed float64
	// demand is the cores that it wanted, and throttled the share of periods in which its limit stopped it.
	demand, cores, throttled float64
	// leaked is memory that stays until a restart, and heap the part that comes and goes.
	leaked, heap float64
}

// A call to a Service without endpoints is refused at once. One to a dead node waits for its timeout.
var (
	refused  = answer{seconds: 0.002, failing: 1}
	timedOut = answer{seconds: 2, failing: 1}
)

// advance runs one step: requests flow down the call tree, and harm comes back up.
func (c *cluster) advance() {
	for _, n := range c.nodes {
		n.demand, n.memory, n.diskBusy = c.noisy(0.15, 0.1), 1.2*gib, c.noisy(0.03, 0.3)
	}
	hour := float64(c.now.Unix()%86400) / 3600
	c.crowd += (c.surge - c.crowd) / 8
	c.ingress.rate = c.noisy(c.load*c.crowd*(1+0.3*math.Sin(2*math.Pi*(hour-8)/24)), 0.06)
	c.idle.rate, c.dns.rate = 0.04, 5+2*c.ingress.rate
	for _, w := range c.workloads {
		c.reconcile(w)
		for _, p := range w.pods {
			c.runPod(p)
		}
		c.distribute(w)
		if v := w.claim; v != nil {
			v.used = min(v.capacity, v.used+v.growth*step.Seconds())
		}
	}
	for i := range c.workloads {
		c.respond(c.workloads[len(c.workloads)-1-i])
	}
}

func (c *cluster) distribute(w *workload) {
	endpoints, served := float64(w.count(isReady)), 0.0
	for _, p := range w.pods {
		p.requests = 0
		if !p.running() {
			continue
		}
		if p.ready {
			p.requests = c.whole(c.noisy(w.rate/endpoints, 0.04) * step.Seconds())
			served += p.requests / step.Seconds()
		}
		c.consume(p)
	}
	for _, call := range w.calls {
		call.to.rate = served * call.share
	}
}

func (c *cluster) consume(p *pod) {
	w := p.workload
	p.leaked += c.noisy(w.injected.growth, 0.25) * step.Seconds()
	if p.requests > 0 && c.random.IntN(4) == 0 {
		p.heap = 0.8*p.heap + 0.01*w.memory*c.random.NormFloat64()
	}
	p.demand = w.cost*p.requests/step.Seconds() + w.injected.cores + 0.15*p.collecting()
	p.demand = c.noisy(p.demand, 0.05) + 0.002
	p.cores, p.throttled = p.demand, 0
	if p.cpuLimit > 0 {
		// Work comes in bursts, so throttling starts well below the limit.
		p.cores, p.throttled = min(p.demand, p.cpuLimit), math.Pow(ramp(p.demand/p.cpuLimit, 0.35, 1.2), 2)
	}
	p.node.demand += p.cores
	p.node.memory += p.workingSet()
	p.node.diskBusy = min(1, p.node.diskBusy+c.noisy(w.injected.diskBusy, 0.03))
}

func (p *pod) workingSet() float64 { return min(p.memoryLimit, p.workload.memory+p.leaked+p.heap) }

// collecting is how hard the garbage collector works, from 0 to 1.
func (p *pod) collecting() float64 { return ramp(p.workingSet()/p.memoryLimit, 0.75, 0.95) }

func (c *cluster) respond(w *workload) {
	endpoints := float64(w.count(isReady))
	w.answer = answer{}
	if endpoints == 0 {
		w.answer = refused
	}
	for _, p := range w.pods {
		p.answer, p.failed = timedOut, 0
		if p.running() {
			p.answer = c.answerOf(p)
			p.cores /= max(1, p.node.demand/nodeCores)
			p.failed = c.whole(p.requests * p.failing)
			if w.injected.strayErrors > 0 && p.requests > p.failed {
				w.injected.strayErrors--
				p.failed++
			}
			c.logTraffic(p)
		}
		if p.ready {
			w.answer.seconds += p.seconds / endpoints
			w.answer.failing += p.failing / endpoints
		}
	}
}

func (c *cluster) answerOf(p *pod) answer {
	w := p.workload
	seconds := w.work + 0.6*p.throttled + 0.5*p.collecting() + 0.45*ramp(p.node.demand/nodeCores, 0.85, 1.6)
	succeeding := 1 - p.errorShare
	if w == c.database {
		seconds += 0.7 * ramp(p.node.diskBusy, 0.7, 1)
		if w.claim.used >= w.claim.capacity {
			succeeding *= 0.55 // Reads still work.
		}
	} else if w.caller != nil {
		succeeding *= 0.9999
	}
	seconds = c.noisy(seconds, 0.08)
	for _, call := range w.calls {
		result := c.outcome(w, call)
		seconds += call.share * result.seconds
		succeeding *= 1 - call.share*result.failing
	}
	return answer{seconds, 1 - succeeding}
}

// outcome is a call as its caller sees it. ingress-nginx sends to pods' addresses, and looks up no name.
func (c *cluster) outcome(from *workload, call call) answer {
	result := call.to.answer
	if from != c.ingress {
		lost := c.lookupsLost()
		result = answer{result.seconds + lost*0.2, 1 - (1-result.failing)*(1-lost)}
	}
	return result
}

// lookupsLost is the share of calls that fail for want of an address. Most use an open connection, and need none.
func (c *cluster) lookupsLost() float64 { return 0.3 * c.dnsFailing }

// ramp rises from 0 at low to 1 at high.
func ramp(value, low, high float64) float64 { return min(1, max(0, (value-low)/(high-low))) }
