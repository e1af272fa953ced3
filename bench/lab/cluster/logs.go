package cluster

import (
	"fmt"
	"strings"
	"time"

	"korvus/internal/engine/signals"
)

func (c *cluster) logStart(p *pod) {
	switch p.workload {
	case c.database:
		c.log(p, "log", "database system is ready to accept connections")
	case c.dns:
		c.log(p, "info", "plugin/reload: Running configuration")
	case c.job, c.batch:
		c.log(p, "info", "starting")
	default:
		c.log(p, "info", "listening on :8080")
	}
}

// logTraffic writes a sample of what a pod would log. A container that is killed, throttled or never started says nothing of it.
func (c *cluster) logTraffic(p *pod) {
	w := p.workload
	switch {
	case w == c.ingress:
	case w == c.dns:
		if c.random.Float64() < c.dnsFailing/3 {
			c.log(p, "error", "plugin/kubernetes: Failed to watch *v1.Service: failed to list *v1.Service: Unauthorized")
		}
	case p.failed > 0 && (p.failed < 3 || c.random.IntN(4) == 0):
		c.log(p, "error", c.failure(p))
	case w.injected.probeFailing && c.random.IntN(4) == 0:
		c.log(p, "warn", "GET /ready 503")
	case c.random.IntN(120) > 0:
	case w == c.database:
		c.log(p, "log", "checkpoint starting: time")
	case w == c.job || w == c.batch:
		c.log(p, "info", fmt.Sprintf("processed %d items", 20+c.random.IntN(80)))
	case c.random.IntN(5) == 0:
		c.log(p, "warn", "client closed the connection before the response was written")
	default:
		c.log(p, "info", fmt.Sprintf("GET /api/v1/items/%d 200 %.0fms", c.random.IntN(1000), 1000*p.seconds))
	}
}

func (c *cluster) failure(p *pod) string {
	const noSpace = `could not extend file "base/16384/16402": No space left on device`
	if p.workload == c.database {
		return noSpace
	}
	for _, call := range p.workload.calls {
		to := call.to
		switch {
		case c.random.Float64() < c.dnsFailing:
			return "request failed: lookup " + to.name + ": temporary failure in name resolution"
		case to.answer == refused && c.naming.mesh && to != c.database:
			return "request failed: " + to.name + " answered 503: no healthy upstream"
		case to.answer == refused:
			return "request failed: connect to " + to.name + ": connection refused"
		case to.answer.failing < 0.01:
		case to.answer.seconds > timedOut.seconds/3:
			return "request failed: call to " + to.name + " timed out"
		case to == c.database:
			return "request failed: insert: " + noSpace
		default:
			return "request failed: " + to.name + " answered 500"
		}
	}
	if p.errorShare > 0 {
		return `request failed: decode item: unknown field "currency"`
	}
	return "request failed: unexpected end of input"
}

func (c *cluster) log(p *pod, level, message string) {
	w, at := p.workload, c.now.Add(-time.Duration(c.random.IntN(int(step.Milliseconds())))*time.Millisecond)
	var line string
	switch upper := strings.ToUpper(level); {
	case w == c.dns:
		line = fmt.Sprintf("[%s] %s", upper, message)
	case w == c.database:
		line = fmt.Sprintf("%s UTC [%d] %s:  %s", at.Format("2006-01-02 15:04:05.000"), 27+c.random.IntN(40), upper, message)
	case c.naming.mesh:
		line = fmt.Sprintf(`{"level":%q,"msg":%q}`, level, message)
	case c.naming.requests == "":
		line = fmt.Sprintf("%5s 1 --- [nio-8080-exec-%d] com.example.Application : %s", upper, 1+c.random.IntN(9), message)
	default:
		line = fmt.Sprintf("level=%s msg=%q", level, message)
	}
	c.logs = append(c.logs, signals.LogLine{Time: at, Service: signals.Service{Name: w.name, Namespace: w.namespace}, Line: line})
}
