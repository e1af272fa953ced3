package catalogue

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"korvus/internal/engine/signals"
	"korvus/internal/testserver/expect"
)

func namesOf(c *Catalogue) []string {
	var names []string
	for _, e := range c.Exporters {
		names = append(names, e.Name)
	}
	return names
}

func TestNoBuiltinSignalIsHiddenByAnother(t *testing.T) {
	c := Builtin()
	if names := slices.Sorted(slices.Values(namesOf(c))); len(slices.Compact(names)) != len(c.Exporters) {
		t.Errorf("two exporters share a name among %v", namesOf(c))
	}
	for _, e := range c.Exporters {
		if e.About == "" {
			t.Errorf("%s does not say what it is about", e.Name)
		}
		for _, s := range e.Signals {
			if s.Metric.Name != "" && !slices.Contains(c.Signals(s.Metric.Name), s) {
				t.Errorf("%s's %s is read as another exporter says", e.Name, s.Metric.Name)
			}
		}
	}
}

func TestPresent(t *testing.T) {
	for metric, want := range map[string][]string{
		"redis_up": {"redis"}, "redis_connected_clients": {"redis"}, "rabbitmq_detailed_queue_messages_ready": {"rabbitmq"},
		"up": {"prometheus"}, "redis_client_errors_total": nil, "node_count": nil, "orders_total": nil,
	} {
		expect.Equal(t, want, namesOf(Builtin().Present([]string{metric})))
	}
}

func TestOwner(t *testing.T) {
	for metric, want := range map[string]string{
		"pg_settings_work_mem_bytes": "postgresql", "redis_db_keys": "redis", "istio_request_duration_milliseconds_bucket": "istio",
		"redis_client_errors_total": "", "orders_total": "",
	} {
		got := ""
		if e := Builtin().Owner(metric); e != nil {
			got = e.Name
		}
		if got != want {
			t.Errorf("%s belongs to %q, want %q", metric, got, want)
		}
	}
}

func TestSelectorsIn(t *testing.T) {
	found := expect.Must(SelectorsIn(`sum(rate(a_total{code=~"5..", job!="x"}[5m])) / b > 1`))(t)
	if len(found) != 2 || found[0].Name != "a_total" || found[1].Name != "b" {
		t.Fatalf("got %+v", found)
	}
	code, job := found[0].Matchers[0], found[0].Matchers[1]
	expect.Equal(t, []bool{true, false, true, false}, []bool{code.Holds("503"), code.Holds("1503"), job.Holds(""), job.Holds("x")})
}

func TestAnnotate(t *testing.T) {
	nan := math.NaN()
	raw := func(metric string, values ...float64) signals.Series {
		return signals.Series{Service: signals.Service{Name: "a"}, Metric: metric, Times: []int64{0, 10_000, 20_000}, Values: values}
	}
	type result struct {
		Metric, Part     string
		Quantity         signals.Quantity
		Values, Capacity []float64
	}
	known := raw("redis_up", 1, 1, 1)
	known.Quantity = signals.Probed
	for name, c := range map[string]struct {
		given []signals.Series
		want  result
	}{
		"a capacity joins its series": {
			[]signals.Series{raw("redis_memory_max_bytes", 9, 9, 9), raw("redisMemoryUsedBytes", 1, 2, 3)},
			result{"redis_memory_used_bytes", "", signals.CacheMemory, []float64{1, 2, 3}, []float64{9, 9, 9}},
		},
		"what remains becomes what is used": {
			[]signals.Series{raw(`node_filesystem_avail_bytes{mountpoint="/data"}`, 8, 4, 0), raw(`node_filesystem_size_bytes{mountpoint="/data"}`, 10, 10, 10)},
			result{"node_filesystem_used_bytes", "/data", signals.DiskUsed, []float64{2, 6, 10}, []float64{10, 10, 10}},
		},
		"a counter becomes a rate": {
			[]signals.Series{raw("redis_evicted_keys_total", 100, 150, 0)},
			result{"redis_evicted_keys_total:rate", "", signals.Evictions, []float64{nan, 5, 0}, nil},
		},
		"a rate stays one": {
			[]signals.Series{raw("redis_evicted_keys_total:rate", 1, 2, 3)},
			result{"redis_evicted_keys_total:rate", "", signals.Evictions, []float64{1, 2, 3}, nil},
		},
		"a gap in a sparse metric is zero": {
			[]signals.Series{raw("kube_pod_status_unschedulable", nan, nan, 1)},
			result{"kube_pod_status_unschedulable", "", signals.Unschedulable, []float64{0, 0, 1}, nil},
		},
		"a known quantity stays":  {[]signals.Series{known}, result{"redis_up", "", signals.Probed, []float64{1, 1, 1}, nil}},
		"an unknown metric stays": {[]signals.Series{raw("orders_total", 1, 2, 3)}, result{"orders_total", "", "", []float64{1, 2, 3}, nil}},
	} {
		t.Run(name, func(t *testing.T) {
			before := slices.Clone(c.given[0].Values)
			var got []result
			for _, s := range Builtin().Annotate(c.given) {
				got = append(got, result{s.Metric, s.Part, s.Quantity, s.Values, s.Capacity})
			}
			expect.Equal(t, []result{c.want}, got, cmpopts.EquateNaNs())
			expect.Equal(t, before, c.given[0].Values, cmpopts.EquateNaNs())
		})
	}
}
