package prometheus

import (
	"slices"
	"testing"
	"time"

	"korvus/internal/engine/signals"
	"korvus/internal/engine/topology"
	"korvus/internal/testserver"
	"korvus/internal/testserver/promfixture"
)

func TestConventions(t *testing.T) {
	onEachServer(t, func(t *testing.T, server testserver.Server) {
		recently := end.Add(-5 * time.Minute)
		load(t, server, 30*time.Minute, 10*time.Second, func(b *promfixture.Batch, at time.Time) {
			for _, reporter := range []string{"source", "destination"} {
				mesh := promfixture.Labels{
					"job": "envoy", "reporter": reporter, "source_workload": "web", "source_workload_namespace": "prod",
					"destination_workload": "cart", "destination_workload_namespace": "prod",
				}
				b.Add("istio_requests_total", mesh.With("response_code", "200"), at, 90)
				b.Add("istio_requests_total", mesh.With("response_code", "503"), at, 10)
			}
			collector := promfixture.Labels{"job": "otel", "namespace": "monitoring", "pod": "collector-0"}
			spans := collector.With("service_name", "cart", "span_kind", "SPAN_KIND_SERVER")
			b.Add("traces_span_metrics_calls_total", spans.With("status_code", "STATUS_CODE_UNSET"), at, 30)
			b.Add("traces_span_metrics_calls_total", spans.With("status_code", "STATUS_CODE_ERROR"), at, 10)
			b.Add("traces_span_metrics_calls_total", spans.With("span_kind", "SPAN_KIND_CLIENT"), at, 500)
			b.Add("traces_service_graph_request_total", collector.With("client", "cart", "server", "redis"), at, 20)

			mail := promfixture.Labels{"job": "shop/mail"}
			for _, code := range []string{"0", "5", "14"} {
				b.Add("rpc_server_duration_milliseconds_count", mail.With("rpc_grpc_status_code", code), at, 10)
				b.Add("rpc_server_duration_milliseconds_sum", mail.With("rpc_grpc_status_code", code), at, 70)
			}
			b.Set("db_connections", mail.With("state", "used"), at, 9)
			b.Set("db_connections", mail.With("state", "idle"), at, 1)
			b.Add("widgets_made", mail, at, 30)
			b.Add("leak_memory_bytes", mail, at, 1)
			b.Set("mixed_level", mail, at, 1)
			b.Set("mixed_level", mail.With("app", `odd "name"`), at, 3)

			pod := promfixture.Labels{"job": "kube-state-metrics", "namespace": "prod"}
			b.Set("kube_pod_info", pod.With("pod", "web-5d4f8b6c7-abcde", "node", "n1"), at, 1)
			b.Set("kube_pod_info", pod.With("pod", "db-0", "node", "n2"), at, 1)
			b.Set("db_level", pod.With("pod", "db-0"), at, 2)
			generation := 1.0
			if at.Before(end.Add(-12 * time.Minute)) {
				b.Set("gone_level", mail, at, 1)
			} else if !at.Before(recently) {
				generation = 2
				b.Add("send_errors_total", mail, at, 10)
				b.Set("kube_pod_info", pod.With("pod", "web-66b7c9d8f-fghij", "node", "n1"), at, 1)
			}
			b.Set("kube_deployment_metadata_generation", pod.With("deployment", "web", "pod", "kube-state-metrics-0"), at, generation)
		})
		got := collect(t, server.URL, Options{}, last(20*time.Minute))
		wantLatest(t, got, map[string]float64{
			"prod/cart istio_requests_total:rate":                     10,
			"prod/web>prod/cart istio_requests_total:error_ratio":     0.1,
			"prod/cart traces_span_metrics_calls_total:error_ratio":   0.25,
			"prod/cart>redis traces_service_graph_request_total:rate": 2,
			"shop/mail rpc_server_duration_milliseconds:mean":         7,
			"shop/mail rpc_server_duration_milliseconds:error_ratio":  0.33,
			"shop/mail db_connections_used":                           9,
			"shop/mail widgets_made:rate":                             3,
			"shop/mail leak_memory_bytes":                             181,
			"shop/mail mixed_level":                                   1,
			`odd "name" mixed_level`:                                  3,
			"shop/mail send_errors_total:rate":                        1,
			"prod/db@n2 db_level":                                     2,
		})
		find(t, got, "shop/mail gone_level")
		if before := find(t, got, "shop/mail send_errors_total:rate").Values[0]; before != 0 {
			t.Errorf("before the first error the rate is %g, want 0", before)
		}
		wantChanges(t, got, recently, "prod/web its Deployment was changed or scaled", "prod/web new pod web-66b7c9d8f-fghij")
		hop := signals.Call{Caller: signals.Service{Name: "web", Namespace: "prod"}, Callee: signals.Service{Name: "cart", Namespace: "prod"}}
		if len(got.Calls) != 2 || !slices.Contains(got.Calls, hop) {
			t.Errorf("calls = %v", got.Calls)
		}
	})
}

func TestDottedNames(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"prometheus3", "victoriametrics"} {
		t.Run(name, func(t *testing.T) {
			server := servers[name](t)
			load(t, server, 15*time.Minute, 10*time.Second, func(b *promfixture.Batch, at time.Time) {
				for _, environment := range []string{"prod", "test"} {
					for _, status := range []string{"200", "500"} {
						l := promfixture.Labels{"job": "otlp", "service.name": "café", "http.response.status_code": status, "deployment.environment": environment}
						b.Add("http.server.request.duration_count", l, at, 10)
						b.Add("http.server.request.duration_sum", l, at, 2)
					}
				}
			})
			wantLatest(t, collect(t, server.URL, Options{Selector: `{"deployment.environment"="prod"}`}, last(10*time.Minute)), map[string]float64{
				"café http.server.request.duration:mean":        0.2,
				"café http.server.request.duration:error_ratio": 0.5,
				"café http.server.request.duration_count:rate":  2,
			})
		})
	}
}

func TestNativeHistograms(t *testing.T) {
	t.Parallel()
	server := testserver.Prometheus3(t)
	var n int64
	load(t, server, 15*time.Minute, 10*time.Second, func(b *promfixture.Batch, at time.Time) {
		n++
		b.SetNative("request_duration_seconds", promfixture.Labels{"job": "api", "code": "200"}, at, -3, []int64{90 * n})
		b.SetNative("request_duration_seconds", promfixture.Labels{"job": "api", "code": "500"}, at, 0, []int64{10 * n})
	})
	wantLatest(t, collect(t, server.URL, Options{}, last(10*time.Minute)), map[string]float64{
		"api request_duration_seconds:mean":        0.16,
		"api request_duration_seconds:p99":         0.93,
		"api request_duration_seconds:error_ratio": 0.1,
		"api request_duration_seconds_count:rate":  10,
	})
}

func TestWorkloadOf(t *testing.T) {
	for pod, want := range map[string]string{
		"checkout-7d9f8b6c54-x2k4p": "checkout", "cart-v2-5d4f8b6c7-m8qzt": "cart-v2", "fluent-bit-zq7x4": "fluent-bit",
		"postgres-12": "postgres", "backup-29000000-w5njr": "backup", "kube-proxy": "kube-proxy", "auth-redis-0": "auth-redis",
	} {
		if got := topology.Workload(pod); got != want {
			t.Errorf("topology.Workload(%q) = %q, want %q", pod, got, want)
		}
	}
}
