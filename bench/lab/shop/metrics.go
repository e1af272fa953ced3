package shop

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Dialect is one library's names for the same HTTP metrics.
type Dialect struct {
	Server, Client, Status, Route, Peer string
}

// Dialects are those of hand-written instrumentation, Micrometer and OpenTelemetry.
var Dialects = []Dialect{
	{"http_request_duration_seconds", "upstream_request_duration_seconds", "code", "handler", "upstream"},
	{"http_server_requests_seconds", "http_client_requests_seconds", "status", "uri", "client_name"},
	{"http_server_request_duration_seconds", "http_client_request_duration_seconds", "http_response_status_code", "http_route", "server_address"},
}

type metrics struct {
	registry             *prometheus.Registry
	server, client, jobs *prometheus.HistogramVec
	reloaded             prometheus.Gauge
}

func newMetrics(s Settings) *metrics {
	m, d := &metrics{registry: prometheus.NewRegistry()}, Dialects[s.Dialect]
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	with := promauto.With(m.registry)
	histogram := func(name string, labels ...string) *prometheus.HistogramVec {
		return with.NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: "Time taken.", Buckets: []float64{.01, .025, .05, .1, .25, .5, 1, 2.5}}, labels)
	}
	m.server, m.jobs = histogram(d.Server, d.Route, d.Status), histogram("job_duration_seconds", "queue")
	if s.ClientMetrics {
		m.client = histogram(d.Client, d.Peer, d.Status)
	}
	with.NewGauge(prometheus.GaugeOpts{Name: "app_build_info", Help: "The running release.", ConstLabels: prometheus.Labels{"version": s.Version}}).Set(1)
	m.reloaded = with.NewGauge(prometheus.GaugeOpts{Name: "app_config_last_reload_success_timestamp_seconds", Help: "When the config was last read."})
	m.reloaded.SetToCurrentTime()
	return m
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{DisableCompression: true})
}

func (m *metrics) served(r *http.Request, status int, took time.Duration) {
	m.server.WithLabelValues(r.URL.Path, strconv.Itoa(status)).Observe(took.Seconds())
}

func (m *metrics) called(host, status string, took time.Duration) {
	if m.client != nil {
		m.client.WithLabelValues(host, status).Observe(took.Seconds())
	}
}
