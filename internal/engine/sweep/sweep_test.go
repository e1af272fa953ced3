package sweep_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
	"korvus/internal/engine/sweep"
)

type verdict struct {
	Service, Trouble string
	Kind             report.Kind
	Instance         string
}

// withPods gives each service three pods, spread over four nodes, and slows those that bad picks.
func withPods(s *system, bad func(service, pod, node string) bool) {
	for i, service := range serviceNames {
		for replica := range 3 {
			series := s.series(service, "latency_seconds:mean", 0.05)
			series.Instance, series.Node = fmt.Sprintf("%s-%d", service, replica), fmt.Sprintf("node-%d", (i+replica)%4)
			if bad(service, series.Instance, series.Node) {
				change(series, faultAt, end, plus(0.6))
				s.hurt("latency", plus(0.2), service)
			}
		}
	}
}

var faults = []struct {
	name   string
	inject func(*system)
	want   verdict
}{
	{"a slow service and its waiting callers", func(s *system) {
		s.hurt("latency", plus(0.4), "billing", "orders", "web")
	}, verdict{Service: "billing", Trouble: "latency"}},
	{"a callee's small rise does not explain a large one", func(s *system) {
		change(s.find("stock", "latency"), start.Add(-signals.Day), end, times(0.1))
		s.hurt("latency", times(8), "stock")
		s.hurt("latency", plus(0.8), "orders", "web")
	}, verdict{Service: "orders", Trouble: "latency"}},
	{"errors that callers pass on", func(s *system) {
		s.hurt("error", plus(0.3), "stock", "search", "orders", "web")
	}, verdict{Service: "stock", Trouble: "errors"}},
	{"CPU behind latency", func(s *system) {
		s.hurt("cpu", times(6), "search")
		s.hurt("latency", plus(0.3), "search", "web")
	}, verdict{Service: "search", Trouble: "cpu"}},
	{"a service that vanished", func(s *system) {
		s.hurt("error", plus(0.5), "orders", "web")
		for _, metric := range []string{"latency", "error", "total:rate", "cpu"} {
			s.hurt(metric, plus(math.NaN()), "billing")
		}
	}, verdict{Service: "billing", Trouble: "down"}},
	{"one bad pod", func(s *system) {
		withPods(s, func(_, pod, _ string) bool { return pod == "orders-1" })
		s.hurt("latency", plus(0.2), "web")
	}, verdict{"orders", "latency", report.KindPod, "orders-1"}},
	{"one bad node", func(s *system) {
		withPods(s, func(_, _, node string) bool { return node == "node-2" })
	}, verdict{"node-2", "latency", report.KindNode, "node-2"}},
	{"a third party seen only from its caller", func(s *system) {
		series := s.series("billing", "http_client_duration_seconds:mean", 0.03)
		series.Peer = named("bank.example")
		change(series, faultAt, end, plus(0.9))
		s.hurt("latency", plus(0.9), "billing", "orders", "web")
	}, verdict{Service: "bank.example", Trouble: "latency", Kind: report.KindExternal}},
	{"own time in traces alone", func(s *system) {
		s.Series, s.Calls = nil, nil
		s.trace(only("orders", behaviour{delay: 300 * time.Millisecond}))
		s.Logs = nil
	}, verdict{Service: "orders", Trouble: "latency"}},
	{"every hop into one callee", func(s *system) {
		s.trace(only("stock", behaviour{transit: 200 * time.Millisecond}))
	}, verdict{Service: "stock", Trouble: "network"}},
	{"every hop out of one caller", func(s *system) {
		s.trace(func(caller, _ string) behaviour {
			if caller == "orders" {
				return behaviour{transit: 200 * time.Millisecond}
			}
			return behaviour{}
		})
	}, verdict{Service: "orders", Trouble: "network"}},
	{"the origin of errors in traces", func(s *system) {
		s.trace(only("billing", behaviour{fails: true}))
	}, verdict{Service: "billing", Trouble: "errors"}},
	{"the first error of a request in logs alone", func(s *system) {
		s.trace(only("billing", behaviour{fails: true}))
		s.Series, s.Spans = nil, nil
	}, verdict{Service: "billing", Trouble: "errors"}},
	{"a step that is silently skipped", func(s *system) {
		s.trace(only("billing", behaviour{stopsEarly: true}))
	}, verdict{Service: "billing", Trouble: "behaviour"}},
	{"a deploy decides between equals", func(s *system) {
		s.hurt("latency", plus(0.4), "search", "billing", "orders", "web")
		s.Changes = []signals.Change{{Time: faultAt.Add(-2 * time.Minute), Service: named("search"), Summary: `deployed "v2"`}}
	}, verdict{Service: "search", Trouble: "latency"}},
}

func TestNamesTheCause(t *testing.T) {
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			s := newSystem(1)
			fault.inject(s)
			r, ledger := s.investigate(t, sweep.Options{At: alertAt, Lookback: 2 * time.Hour})
			if r.Outcome != report.CauseFound {
				t.Fatalf("outcome %s: %s", r.Outcome, r.Summary)
			}
			h := r.Hypotheses[0]
			if diff := cmp.Diff(fault.want, verdict{h.Service, h.Trouble, h.Kind, h.Instance}); diff != "" {
				t.Errorf("leading hypothesis (-want +got):\n%s", diff)
			}
			if off := r.Onset.Sub(faultAt).Abs(); off > time.Minute {
				t.Errorf("onset %s is %s from the fault", r.Onset, off)
			}
			for _, e := range ledger.All() {
				if strings.Contains(e.Text(), "hunter2") {
					t.Errorf("%s holds a password", e.ID)
				}
			}
		})
	}
}

func TestNamesNoCauseWithoutHarm(t *testing.T) {
	for name, alter := range map[string]func(*system){
		"nothing":        func(*system) {},
		"healthy traces": func(s *system) { s.trace(only("", behaviour{})) },
		"one spike":      func(s *system) { change(s.find("web", "latency"), alertAt, alertAt, times(50)) },
		"trouble long past": func(s *system) {
			change(s.find("web", "latency"), start.Add(40*time.Minute), start.Add(50*time.Minute), times(9))
		},
		"the same as yesterday": func(s *system) {
			s.hurt("latency", times(5), "orders")
			change(s.find("orders", "latency"), faultAt.Add(-signals.Day), end.Add(-signals.Day), times(5))
		},
		"more traffic": func(s *system) {
			s.hurt("total:rate", times(3), serviceNames...)
			s.hurt("cpu", times(3), serviceNames...)
		},
		"a routine rollout": func(s *system) {
			s.Changes = []signals.Change{{Time: faultAt, Service: named("orders"), Summary: "rolled out"}}
			change(s.find("orders", "cpu"), faultAt, faultAt.Add(time.Minute), times(2))
			old := s.series("orders", "cpu_cores", 0.4)
			old.Instance = "orders-old"
			change(old, faultAt, end, plus(math.NaN()))
			fresh := s.series("orders", "cpu_cores", 0.4)
			fresh.Instance = "orders-new"
			change(fresh, start.Add(-signals.Day), faultAt, plus(math.NaN()))
		},
		"a raw counter that resets": func(s *system) {
			counter, total := s.series("web", "errors_total", 1), 0.0
			for i, at := range counter.Times {
				if total += 60; at == faultAt.UnixMilli() {
					total = 0
				}
				counter.Values[i] = total
			}
		},
		"infinities": func(s *system) { s.hurt("latency", plus(math.Inf(1)), "stock") },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSystem(2)
			alter(s)
			if r, _ := s.investigate(t, sweep.Options{At: alertAt, Lookback: 2 * time.Hour}); r.Outcome != report.NoAnomaly {
				t.Errorf("outcome %s: %s", r.Outcome, r.Summary)
			}
		})
	}
}

func TestTwoEqualSuspectsAreNotHigh(t *testing.T) {
	s := newSystem(3)
	s.hurt("latency", plus(0.4), "search", "billing", "orders", "web")
	r, _ := s.investigate(t, sweep.Options{At: alertAt})
	if len(r.Hypotheses) < 2 || r.Hypotheses[0].Confidence == report.High || r.Hypotheses[1].Probability < 0.1 {
		t.Errorf("want two hypotheses that both count, got %+v", r.Hypotheses)
	}
}

func TestExplainsPathBlastRadiusAndChange(t *testing.T) {
	s := newSystem(4)
	s.hurt("latency", plus(0.4), "billing", "orders", "web")
	s.Changes = []signals.Change{{Time: faultAt.Add(-time.Minute), Service: named("billing"), Summary: "deployed 2.0"}}
	r, _ := s.investigate(t, sweep.Options{Service: "web"})
	if diff := cmp.Diff([]string{"billing", "orders", "web"}, r.Hypotheses[0].Path); diff != "" {
		t.Errorf("path (-want +got):\n%s", diff)
	}
	if len(r.BlastRadius) != 2 || !strings.HasPrefix(r.BlastRadius[0].Text, "orders ") {
		t.Errorf("blast radius %+v, want orders and then web", r.BlastRadius)
	}
	if !strings.Contains(r.NextSteps[0], "deployed 2.0") || r.Hypotheses[0].Confidence != report.High {
		t.Errorf("confidence %s, next steps %q", r.Hypotheses[0].Confidence, r.NextSteps)
	}
}

func TestNamespacesKeepServicesApart(t *testing.T) {
	s := newSystem(5)
	s.hurt("latency", plus(0.4), "billing", "orders", "web")
	for i := range s.Series {
		s.Series[i].Service.Namespace = "prod"
	}
	s.series("billing", "latency_seconds:mean", 0.05).Service.Namespace = "staging"
	s.Calls[len(s.Calls)-1].Callee.Namespace = "prod"
	r, _ := s.investigate(t, sweep.Options{At: alertAt})
	if h := r.Hypotheses[0]; h.Service != "billing" || h.Namespace != "prod" || len(h.Path) != 3 {
		t.Errorf("got %+v, want production's billing with its callers", h)
	}
}

func TestTooLittleDataIsNoAllClear(t *testing.T) {
	s := newSystem(6)
	r, _ := s.investigate(t, sweep.Options{At: end, Lookback: 3 * time.Minute})
	if r.Outcome != report.Inconclusive {
		t.Errorf("outcome %s: %s", r.Outcome, r.Summary)
	}
}

// disguise renames every service, moves the clock, and shuffles all that has an order.
func disguise(s *system, shift time.Duration, rename func(string) string) {
	as := func(id *signals.Service) {
		if id.Name != "" {
			id.Name = rename(id.Name)
		}
	}
	for i := range s.Series {
		as(&s.Series[i].Service)
		as(&s.Series[i].Peer)
		for j := range s.Series[i].Times {
			s.Series[i].Times[j] += shift.Milliseconds()
		}
	}
	for i := range s.Logs {
		as(&s.Logs[i].Service)
		s.Logs[i].Time = s.Logs[i].Time.Add(shift)
	}
	for i := range s.Spans {
		as(&s.Spans[i].Service)
		s.Spans[i].Start = s.Spans[i].Start.Add(shift)
	}
	for i := range s.Changes {
		as(&s.Changes[i].Service)
		s.Changes[i].Time = s.Changes[i].Time.Add(shift)
	}
	for i := range s.Calls {
		as(&s.Calls[i].Caller)
		as(&s.Calls[i].Callee)
	}
	shuffle(s.random, s.Series)
	shuffle(s.random, s.Logs)
	shuffle(s.random, s.Spans)
	shuffle(s.random, s.Calls)
}

func shuffle[T any](random *rand.Rand, items []T) {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func TestNamesClockAndOrderChangeNothing(t *testing.T) {
	const shift = 1234567 * time.Second
	rename := func(name string) string {
		letters := []rune(name)
		slices.Reverse(letters)
		return string(letters)
	}
	for _, fault := range faults {
		t.Run(fault.name, func(t *testing.T) {
			s := newSystem(7)
			fault.inject(s)
			plain, _ := s.investigate(t, sweep.Options{At: alertAt})
			disguise(s, shift, rename)
			disguised, _ := s.investigate(t, sweep.Options{At: alertAt.Add(shift)})

			ranking := func(r *report.Report, name func(string) string) (lines []string) {
				for _, h := range r.Hypotheses {
					if h.Kind != report.KindNode {
						h.Service = name(h.Service)
					}
					lines = append(lines, fmt.Sprint(h.Service, h.Kind, h.Trouble, h.Confidence))
				}
				return lines
			}
			if diff := cmp.Diff(ranking(plain, rename), ranking(disguised, strings.Clone)); diff != "" {
				t.Errorf("ranking (-plain +disguised):\n%s", diff)
			}
			if !disguised.Onset.Equal(plain.Onset.Add(shift)) {
				t.Errorf("onset moved by %s, want %s", disguised.Onset.Sub(plain.Onset), shift)
			}
		})
	}
}
