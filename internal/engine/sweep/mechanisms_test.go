package sweep_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"korvus/internal/engine/mechanism"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
	"korvus/internal/engine/sweep"
)

// steps adds a series that holds one value until the fault, and another after it.
func (s *system) steps(service, metric string, before, after float64) *signals.Series {
	series := s.series(service, metric, 0)
	for i, at := range series.Times {
		if series.Values[i] = before; at >= faultAt.UnixMilli() {
			series.Values[i] = after
		}
	}
	return series
}

// grows adds a series that gains so much a minute, before the fault and after it.
func (s *system) grows(service, metric string, from, before, after float64) {
	series := s.steps(service, metric, before, after)
	for i, gain := range series.Values {
		from += gain
		series.Values[i] = from
	}
}

// complains has a service log a routine line every ten seconds, and an error beside it from the fault on.
func (s *system) complains(service, text string) {
	for at := start; at.Before(end); at = at.Add(10 * time.Second) {
		s.Logs = append(s.Logs, signals.LogLine{Time: at, Service: named(service), Line: "INFO served a request"})
		if !at.Before(faultAt) {
			s.Logs = append(s.Logs, signals.LogLine{Time: at, Service: named(service), Line: "ERROR " + text})
		}
	}
}

func (s *system) changes(service string, kind signals.ChangeKind, summary string) {
	s.Changes = append(s.Changes, signals.Change{Time: faultAt.Add(-30 * time.Second), Service: named(service), Kind: kind, Summary: summary})
}

func onNode(series *signals.Series) {
	series.Node, series.Service = series.Service.Name, signals.Service{}
}

func ownFailures(s *system) { s.hurt("error_ratio", plus(0.3), "billing") }

// In each case orders and web suffer, and nothing says that they use the stores.
var mechanisms = []struct {
	place     string
	mechanism report.Mechanism
	// says is a part of the statement.
	says   string
	inject func(s *system)
}{
	{"sessions", "process_down", "redis_up is 0", func(s *system) { s.steps("sessions", "redis_up", 1, 0) }},
	{"tax.example.com", "process_down", "connection refused", func(s *system) {
		s.complains("orders", `Get "https://tax.example.com/rates": dial tcp 10.0.0.7:443: connect: connection refused`)
	}},
	{"billing", "crash_loop", "CrashLoopBackOff", func(s *system) {
		s.steps("billing", `kube_pod_container_status_waiting_reason{reason="CrashLoopBackOff"}`, 0, 1)
		s.grows("billing", "kube_pod_container_status_restarts_total", 0, 0, 1)
	}},
	{"billing", "out_of_memory", "OOMKilled", func(s *system) {
		s.steps("billing", `kube_pod_container_status_last_terminated_reason{reason="OOMKilled"}`, 0, 1)
		s.grows("billing", "kube_pod_container_status_restarts_total", 0, 0, 1)
	}},
	{"billing", "memory_leak", "MiB", func(s *system) { s.grows("billing", "process_resident_memory_bytes", 100<<20, 0, 60<<20) }},
	{"billing", "descriptor_limit", "256 of 256", func(s *system) {
		s.steps("billing", "process_open_fds", 30, 256)
		s.steps("billing", "process_max_fds", 256, 256)
	}},
	{"billing", "code_error", "NullPointerException", func(s *system) {
		ownFailures(s)
		s.complains("billing", "java.lang.NullPointerException: invoice is null")
	}},
	{"billing", "image_pull", "image", func(s *system) { s.changes("billing", signals.ChangeStatus, "pod billing-0 waits: ImagePullBackOff") }},
	{"billing", "unschedulable", "no node", func(s *system) { s.steps("billing", "kube_pod_status_unschedulable", 0, 2) }},
	{"billing", "failing_probe", "probes fail", func(s *system) {
		s.grows("billing", `prober_probe_total{result="failed", probe_type="Liveness"}`, 0, 0, 6)
	}},
	{"n1", "node_down", "node_ready is 0", func(s *system) {
		onNode(s.steps("n1", `kube_node_status_condition{condition="Ready", status="true"}`, 1, 0))
	}},
	{"batch", "noisy_neighbour", "cores", func(s *system) {
		s.grows("batch", "process_cpu_seconds_total", 0, 6, 240)
		onNode(s.steps("n1", "node_cpu_busy:ratio", 0.3, 0.99))
	}},
	{"billing", "cpu_saturation", "cores", func(s *system) {
		ownFailures(s)
		s.grows("billing", "process_cpu_seconds_total", 0, 6, 60)
	}},
	{"billing", "cpu_throttling", "throttled in 80%", func(s *system) { s.steps("billing", "container_cpu_cfs_throttled_periods:ratio", 0.01, 0.8) }},
	{"billing", "disk_full", "No space left on device", func(s *system) {
		ownFailures(s)
		s.complains("billing", "write /data/ledger: No space left on device")
	}},
	{"n1", "disk_full", "10 GiB of 10 GiB", func(s *system) {
		onNode(s.steps("n1", `node_filesystem_avail_bytes{mountpoint="/data"}`, 3<<30, 0))
		onNode(s.steps("n1", `node_filesystem_size_bytes{mountpoint="/data"}`, 10<<30, 10<<30))
	}},
	{"n1", "disk_saturation", "busy 99%", func(s *system) { onNode(s.steps("n1", "node_disk_busy:ratio", 0.1, 0.99)) }},
	{"orders", "overload", "", func(s *system) {
		s.hurt("requests_total:rate", times(6), "orders")
		s.grows("orders", "process_cpu_seconds_total", 0, 6, 60)
	}},
	{"billing", "bad_release", "after a change", func(s *system) {
		ownFailures(s)
		s.changes("billing", "", "deployed version 2")
	}},
	{"billing", "config_change", "config", func(s *system) {
		ownFailures(s)
		s.changes("billing", signals.ChangeConfig, "a flag was set")
	}},
	{"orders", "pool_exhausted", "10 of 10", func(s *system) {
		s.steps("orders", "hikaricp_connections_active", 2, 10)
		s.steps("orders", "hikaricp_connections_max", 10, 10)
		s.steps("orders", "hikaricp_connections_pending", 0, 40)
	}},
	{"main-pg", "connection_limit", "too many clients", func(s *system) {
		s.steps("main-pg", "pg_up", 1, 0)
		s.complains("orders", "pq: sorry, too many clients already")
	}},
	{"main-pg", "lock_contention", "open for 66 s", func(s *system) {
		s.steps("main-pg", `pg_stat_activity_max_tx_duration{state="idle in transaction"}`, 0, 66)
		s.steps("main-pg", `pg_stat_activity_count{state="active"}`, 1, 10)
		s.steps("main-pg", `pg_locks_count{mode="accessexclusivelock"}`, 0, 1)
		s.steps("orders", "hikaricp_connections_pending", 0, 40)
	}},
	{"main-pg", "lock_contention", "", func(s *system) {
		s.steps("main-pg", "pg_stat_activity_max_tx_duration", 0, 66)
		s.steps("main-pg", "pg_locks_count", 2, 12)
	}},
	{"prices", "slow_queries", "slow queries", func(s *system) { s.grows("prices", "mysql_global_status_slow_queries", 0, 0, 600) }},
	{"follower", "replication_lag", "behind its primary", func(s *system) { s.grows("follower", "pg_replication_lag_seconds", 0, 0, 60) }},
	{"sessions", "cache_misses", "evicted", func(s *system) {
		s.grows("sessions", "redis_evicted_keys_total", 0, 0, 6000)
		s.steps("sessions", "redis_memory_used_bytes", 40<<20, 64<<20)
		s.steps("sessions", "redis_memory_max_bytes", 64<<20, 64<<20)
	}},
	{"mailer", "backlog", "messages wait", func(s *system) { s.grows("mailer", "kafka_consumergroup_lag", 0, 0, 500) }},
	{"billing", "network_delay", "", func(s *system) { s.steps("billing", "scrape_duration_seconds", 0.005, 0.6) }},
	{"billing", "network_loss", "packets", func(s *system) { s.grows("billing", "container_network_transmit_packets_dropped_total", 0, 0, 900) }},
	{"billing", "dns_failure", "no such host", func(s *system) { s.complains("orders", "dial tcp: lookup billing on 10.0.0.2:53: no such host") }},
	{"billing", "certificate_expired", "expired", func(s *system) {
		s.steps("billing", "probe_ssl_earliest_cert_expiry", float64(faultAt.Unix()), float64(faultAt.Unix()))
		s.steps("billing", "probe_success", 1, 0)
	}},
}

func TestSaysWhy(t *testing.T) {
	covered := map[report.Mechanism]bool{}
	for _, c := range mechanisms {
		covered[c.mechanism] = true
		t.Run(c.place+" "+string(c.mechanism), func(t *testing.T) {
			s := newSystem(7)
			s.hurt("error_ratio", plus(0.3), "orders", "web")
			c.inject(s)
			r, _ := s.investigate(t, sweep.Options{At: alertAt, Alerts: []signals.Alert{{Labels: map[string]string{"alertname": "Failing", "service": "web"}}}})
			if len(r.Hypotheses) == 0 {
				t.Fatal(r.Summary)
			}
			if h := r.Hypotheses[0]; h.Service != c.place || h.Mechanism != c.mechanism || !strings.Contains(h.Statement, c.says) {
				t.Fatalf("got %s %s (%g): %s", h.Service, h.Mechanism, h.Probability, h.Statement)
			}
			if !slices.ContainsFunc(r.NextSteps, func(step string) bool { return strings.HasPrefix(step, "To confirm, run: ") }) {
				t.Errorf("no command confirms it: %q", r.NextSteps)
			}
		})
	}
	for _, check := range mechanism.Checks() {
		if !covered[check.Name] {
			t.Errorf("no case shows %s", check.Name)
		}
	}
}

func TestANameStaysOneWordInACommand(t *testing.T) {
	s := newSystem(7)
	s.hurt("error_ratio", plus(0.3), "web")
	s.steps("a'; rm -rf $HOME", "redis_up", 1, 0)
	r, _ := s.investigate(t, sweep.Options{At: alertAt})
	if want := `To confirm, run: redis-cli -h 'a'\''; rm -rf $HOME' ping`; !slices.Contains(r.NextSteps, want) {
		t.Errorf("next steps = %q, want %q", r.NextSteps, want)
	}
}
