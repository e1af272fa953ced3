package toolbox_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"korvus/internal/engine"
	"korvus/internal/engine/redact"
	"korvus/internal/engine/signals"
	"korvus/internal/engine/tool"
	"korvus/internal/engine/toolbox"
	"korvus/internal/source/recording"
)

var (
	onset   = time.Date(2026, 3, 9, 12, 0, 0, 0, time.UTC)
	web, db = signals.Service{Name: "web"}, signals.Service{Name: "db"}
	during  = tool.Scope{Window: signals.Window{Start: onset.Add(-40 * time.Minute), End: onset.Add(8 * time.Minute)}, Onset: onset}
)

// incident has db slow down after a deploy, and web with it.
func incident() *signals.Telemetry {
	t := &signals.Telemetry{
		Series:  []signals.Series{{Service: web, Metric: "latency_ms"}, {Service: db, Metric: "latency_ms"}, {Service: db, Metric: "connections"}},
		Changes: []signals.Change{{Time: onset.Add(-time.Minute), Service: db, Summary: "deployed v2"}},
		Logs:    []signals.LogLine{{Time: onset, Service: db, Line: "ERROR lock wait timeout, password=hunter2secret"}},
	}
	for minute := -40; minute < 8; minute++ {
		at, took := onset.Add(time.Duration(minute)*time.Minute), 40+minute&1
		if minute >= 0 {
			took += 800
		}
		for i, value := range []int{took + 50, took, 12} {
			s := &t.Series[i]
			s.Times, s.Values = append(s.Times, at.UnixMilli()), append(s.Values, float64(value))
		}
		t.Logs = append(t.Logs, signals.LogLine{Time: at, Service: web, Line: fmt.Sprintf("INFO served in %d ms", took+50)})
		id, length := fmt.Sprintf("%032x", minute+0x100), time.Duration(took)*time.Millisecond
		t.Spans = append(t.Spans,
			signals.Span{TraceID: id, SpanID: "a", Service: web, Name: "get", Start: at, Duration: length + 50*time.Millisecond},
			signals.Span{TraceID: id, SpanID: "b", ParentID: "a", Service: db, Name: "read", Start: at, Duration: length})
	}
	return t
}

func open(t *testing.T, replay bool, sources ...signals.Source) *tool.Registry {
	t.Helper()
	registry, err := tool.NewRegistry(tool.Options{BuiltIn: toolbox.New(&engine.Engine{Sources: sources, Replay: replay, Redactor: redact.Default()})})
	if err != nil {
		t.Fatal(err)
	}
	return registry
}

// wantIn makes a call, written as the tool's name and its arguments.
func wantIn(t *testing.T, registry *tool.Registry, scope tool.Scope, call string, parts ...string) {
	t.Helper()
	name, arguments, _ := strings.Cut(call, " ")
	found, err := registry.Call(t.Context(), scope, name, json.RawMessage(arguments))
	text := found.Text()
	if err != nil {
		text = "error: " + err.Error()
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s: no %q in:\n%s", call, part, text)
		}
	}
}

func TestOnARecording(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "recording")
	if err := recording.Write(dir, incident()); err != nil {
		t.Fatal(err)
	}
	registry := open(t, true, recording.New(dir))
	for call, want := range map[string][]string{
		`sweep`:                            {"outcome cause_found", "suspect #1: db", "deployed v2"},
		`sweep {"service":"web"}`:          {"suspect #1: db"},
		`sweep {"end":"-15m"}`:             {"outcome no_anomaly"},
		`compare_metrics {"service":"DB"}`: {"2 series: 1 changed, 1 steady", "(the onset)", "changed at 12:00:00"},
		`compare_metrics {"service":"db","metric":"conn"}`:              {"1 series: 0 changed"},
		`compare_metrics {"service":"db","metric":"heap"}`:              {`no metric's name holds "heap"`, "connections, latency_ms"},
		`compare_metrics {"service":"wbe"}`:                             {`error: there is no service "wbe": the nearest of 2 are`},
		`log_patterns`:                                                  {"49 log lines in 2 patterns", "password=[REDACTED]"},
		`log_patterns {"service":"web","start":"2026-03-09T12:05:00Z"}`: {"3 log lines in 1 pattern"},
		`log_search {"words":"TIMEOUT lock"}`:                           {"1 of 49 log lines match", "db at 12:00:00"},
		`log_search {"words":"served"}`:                                 {"48 of 49 log lines match", "in 1 pattern"},
		`log_search {"words":"hunter2"}`:                                {"0 of 49 log lines match"},
		`log_search {"words":" "}`:                                      {"error: give the words"},
		`latency_breakdown`:                                             {"48 traces", "0 failed\n" + `db "read" mean own time`},
		`latency_breakdown {"trace_id":"100"}`:                          {`db "read" holds 840 ms of the critical path`},
		`latency_breakdown {"trace_id":"999"}`:                          {"error: ", "not among those collected"},
		`recent_changes`:                                                {"db at 2026-03-09T11:59:00Z, 1m0s before the onset: deployed v2"},
		`recent_changes {"service":"web"}`:                              {"0 changes"},
	} {
		// As an MCP client calls, and as the agent does.
		wantIn(t, registry, tool.Scope{}, call, want...)
		wantIn(t, registry, during, call, want...)
	}
}

type live struct {
	collections atomic.Int32
	err         error
}

func (*live) Name() string { return "live" }

func (l *live) Collect(context.Context, signals.Request) (*signals.Telemetry, error) {
	l.collections.Add(1)
	t := incident()
	t.LogsSampled = true
	return t, l.err
}

func TestCallsWithinAnIncidentShareOneCollection(t *testing.T) {
	source := &live{}
	registry := open(t, false, source)
	var calls sync.WaitGroup
	for call, want := range map[string]string{
		`sweep`: "suspect #1: db", `log_patterns {"start":"-5m"}`: "these lines are a sample", `latency_breakdown`: "may be a sample",
		`sweep {"start":"-30d"}`: "limit of 7 days",
	} {
		calls.Go(func() { wantIn(t, registry, during, call, want) })
	}
	calls.Wait()
	if n := source.collections.Load(); n != 1 {
		t.Errorf("%d collections", n)
	}
}

func TestASourceThatIsDownIsNamed(t *testing.T) {
	down := &live{err: errors.New("cannot reach Loki")}
	wantIn(t, open(t, false, &live{}, down), during, "sweep", "suspect #1: db", "incomplete: cannot reach Loki")
	wantIn(t, open(t, false, down), during, "sweep", "error: no telemetry could be read: cannot reach Loki")
}

func TestToolsKeepPartsCapacitiesAndReleases(t *testing.T) {
	telemetry := incident()
	pool := &telemetry.Series[2]
	pool.Part, pool.Kind, pool.Quantity = "writers", signals.KindDatabase, signals.Connections
	for i, at := range pool.Times {
		if pool.Capacity = append(pool.Capacity, 50); at >= onset.UnixMilli() {
			pool.Values[i] = 50
		}
	}
	telemetry.Changes[0].Version, telemetry.Changes[0].Commit = "v2", "9fceb02"
	telemetry.Changes = append(telemetry.Changes, signals.Change{Time: onset.Add(-30 * time.Minute), Node: "n1", Summary: "was drained", Kind: signals.ChangeStatus})
	registry := open(t, true, signals.Held{Label: "held", Telemetry: telemetry})
	wantIn(t, registry, during, `sweep {"end":"2026-03-09T12:06:00Z"}`, "suspect #1: db", `connections{part="writers"} capacity: 50`)
	wantIn(t, registry, during, `compare_metrics {"service":"db","metric":"conn"}`, "writers")
	wantIn(t, registry, during, `recent_changes {"service":"db"}`, "deployed v2; commit 9fceb02")
	wantIn(t, registry, during, `recent_changes {"service":"n1"}`, "1 change", "n1 at ")
}
