package cluster

import (
	"math"
	"slices"
	"strconv"
)

// naming is one convention for the applications' metrics and logs.
type naming struct {
	// requests is empty where only the histogram counts them.
	requests, duration, status string
	// perSecond is how many of the histogram's units make a second.
	perSecond float64
	// container is empty where a container has its workload's name.
	container, crash string
	// mesh means that a sidecar exports the metrics.
	mesh bool
}

var namings = []naming{
	{
		requests: "http_requests_total", duration: "http_request_duration_seconds", status: "code", perSecond: 1,
		crash: "panic: runtime error: index out of range [3] with length 3",
	},
	{
		duration: "http_server_requests_seconds", status: "status", perSecond: 1, container: "app",
		crash: "Application run failed: java.lang.IllegalStateException: Failed to execute ApplicationRunner",
	},
	{
		requests: "istio_requests_total", duration: "istio_request_duration_milliseconds", status: "response_code", perSecond: 1000, mesh: true,
		crash: "Uncaught TypeError: Cannot read properties of undefined (reading 'id')",
	},
}

func (c *cluster) exportApplications() {
	for _, w := range append(slices.Clone(c.tree), c.idle, c.ingress, c.dns) {
		for _, p := range w.pods {
			if p.pending() {
				continue
			}
			l, up := c.target(p)
			c.store.gauge("up", l, truth(up))
			switch {
			case !up:
			case w == c.ingress:
				c.ingressNginx(p, l)
			case w == c.dns:
				c.coreDNS(p, l)
			case c.naming.mesh:
				c.istio(p, l)
			default:
				c.application(p, l)
			}
		}
	}
}

// target returns the labels that the Prometheus Operator gives a pod's series, and whether a scrape succeeds.
func (c *cluster) target(p *pod) (labels, bool) {
	w := p.workload
	l := labels("").with("namespace", w.namespace, "pod", p.name, "container", c.containerName(w))
	switch {
	case w == c.ingress:
		return l.with("job", w.name+"-metrics", "service", w.name+"-metrics", "endpoint", "metrics", "instance", p.ip+":10254"), p.running()
	case w == c.dns:
		return l.with("job", "coredns", "service", "kube-prometheus-stack-coredns", "endpoint", "http-metrics", "instance", p.ip+":9153"), p.running()
	case c.naming.mesh:
		// The sidecar answers while the application is down.
		return l.with("job", "istio-system/envoy-stats-monitor", "container", "istio-proxy", "instance", p.ip+":15090"), p.reachable()
	}
	return l.with("job", w.name, "service", w.name, "endpoint", "http", "instance", p.ip+":8080"), p.running()
}

type result struct {
	code     string
	requests float64
}

func (p *pod) results() []result { return []result{{"200", p.requests - p.failed}, {"500", p.failed}} }

func (c *cluster) application(p *pod, l labels) {
	n := c.naming
	if n.requests != "" {
		for _, result := range p.results() {
			c.store.count(n.requests, l.with("method", "GET", n.status, result.code), result.requests)
		}
		c.histogram(n.duration, l.with("method", "GET"), p.requests, p.seconds, 1)
		return
	}
	l = l.with("application", p.workload.name, "method", "GET", "uri", "/api/v1/items/{id}")
	c.histogram(n.duration, l.with(n.status, "200", "outcome", "SUCCESS", "exception", "none"), p.requests-p.failed, p.seconds, 1)
	c.histogram(n.duration, l.with(n.status, "500", "outcome", "SERVER_ERROR", "exception", "ServletException"), p.failed, p.seconds, 1)
}

func (c *cluster) istio(p *pod, l labels) {
	n, w := c.naming, p.workload
	inbound := l.with("reporter", "destination").edge(w.caller, w)
	for _, result := range p.results() {
		l := inbound.with(n.status, result.code, "response_flags", "-")
		c.store.countOnceSeen(n.requests, l, result.requests)
		c.histogram(n.duration, l, result.requests, p.seconds, n.perSecond)
	}
	for _, call := range w.calls {
		if call.to == c.database {
			continue // It speaks no HTTP.
		}
		outbound := l.with("reporter", "source").edge(w, call.to)
		// A call whose lookup fails never reaches the sidecar.
		sent := c.whole(p.requests * call.share * (1 - c.lookupsLost()))
		failed, unserved := c.whole(sent*call.to.answer.failing), truth(call.to.answer == refused)
		c.store.countOnceSeen(n.requests, outbound.with(n.status, "200", "response_flags", "-"), sent-failed)
		c.store.countOnceSeen(n.requests, outbound.with(n.status, "500", "response_flags", "-"), failed*(1-unserved))
		// Without a healthy endpoint, the sidecar knows the service and no workload.
		c.store.countOnceSeen(n.requests, outbound.with("destination_workload", "unknown", n.status, "503", "response_flags", "UH"), failed*unserved)
	}
}

func (l labels) edge(from, to *workload) labels {
	if from == nil {
		from = &workload{name: "unknown", namespace: "unknown"}
	}
	return l.with("source_workload", from.name, "source_workload_namespace", from.namespace, "request_protocol", "http",
		"destination_workload", to.name, "destination_workload_namespace", to.namespace, "destination_service_name", to.name,
		"destination_service", to.name+"."+to.namespace+".svc.cluster.local")
}

// ingressNginx names the backend in labels that clash with the target's, so Prometheus puts exported_ before them.
func (c *cluster) ingressNginx(p *pod, l labels) {
	entry := c.tree[0]
	l = l.with("controller_class", "k8s.io/ingress-nginx", "controller_namespace", c.ingress.namespace, "controller_pod", p.name,
		"exported_namespace", entry.namespace, "exported_service", entry.name, "ingress", entry.name, "host", "www.example.com", "method", "GET", "path", "/")
	for _, result := range p.results() {
		l := l.with("status", result.code)
		c.store.countOnceSeen("nginx_ingress_controller_requests", l, result.requests)
		c.histogram("nginx_ingress_controller_request_duration_seconds", l, result.requests, p.seconds, 1)
	}
}

func (c *cluster) coreDNS(p *pod, l labels) {
	l = l.with("server", "dns://:53", "zone", ".")
	failed := c.whole(p.requests * c.dnsFailing)
	c.store.count("coredns_dns_requests_total", l.with("proto", "udp", "family", "1", "type", "A"), p.requests)
	c.store.count("coredns_dns_responses_total", l.with("rcode", "NOERROR", "plugin", "kubernetes"), p.requests-failed)
	c.store.countOnceSeen("coredns_dns_responses_total", l.with("rcode", "SERVFAIL"), failed)
}

// histogram spreads requests log-normally around their mean. It exists from its first observation.
func (c *cluster) histogram(name string, l labels, requests, mean, perSecond float64) {
	if requests == 0 && !c.store.continues(name+"_count", l) {
		return
	}
	const sigma = 0.5
	dither := c.random.Float64()
	for _, bound := range []float64{0.1, 0.5, 2.5, math.Inf(1)} {
		share := 0.5 * math.Erfc(-(math.Log(bound/mean)+sigma*sigma/2)/(sigma*math.Sqrt2))
		le := strconv.FormatFloat(bound*perSecond, 'g', -1, 64)
		c.store.add(name+"_bucket", l.with("le", le), "histogram", math.Floor(requests*share+dither), 1)
	}
	c.store.add(name+"_count", l, "histogram", requests, 1)
	resolution := 1.0 / 32
	if perSecond > 1 {
		resolution = 32
	}
	c.store.add(name+"_sum", l, "histogram", requests*mean*perSecond, resolution)
}
