package archive_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"korvus/bench/lab/archive"
	"korvus/internal/engine/signals"
	"korvus/internal/testserver"
	"korvus/internal/testserver/promfixture"
)

var at = time.Date(2024, 3, 11, 13, 0, 0, 0, time.UTC)

// running returns a run whose Prometheus holds one sample.
func running(t *testing.T) archive.Run {
	t.Helper()
	data := t.TempDir()
	server := testserver.Start(t, testserver.Program{Name: "prometheus", ReadyPath: "/-/ready", Args: func(address, _ string) []string {
		return []string{
			"--config.file=" + os.DevNull, "--web.listen-address=" + address, "--storage.tsdb.path=" + data,
			"--web.enable-remote-write-receiver", "--web.enable-admin-api",
		}
	}})
	batch := promfixture.NewBatch()
	batch.Set("queue_depth", promfixture.Labels{"job": "mail"}, at, 42)
	batch.Write(t, server)
	return archive.Run{Name: "one", Set: archive.SetTuning, Seed: 7, PrometheusURL: server.URL, DataDir: data}
}

func get(t *testing.T, url string) string {
	t.Helper()
	response, err := http.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func TestASavedRunAnswersAsItDid(t *testing.T) {
	dir, run := t.TempDir(), running(t)
	run.Metadata = json.RawMessage(`{"queue_depth": [{"type": "gauge"}]}`)
	run.Logs = []signals.LogLine{{Time: at, Service: signals.Service{Name: "mail", Namespace: "prod"}, Line: "<full>\n", Level: "error"}}
	run.Cases = []archive.Case{{At: at, Alerts: []signals.Alert{{Labels: map[string]string{"alertname": "Backlog"}, StartsAt: at, Expression: "queue_depth > 9"}}}}
	if err := archive.Save(t.Context(), dir, run); err != nil {
		t.Fatal(err)
	}
	replay, err := archive.Open(t.Context(), filepath.Join(dir, "one"))
	if err != nil {
		t.Fatal(err)
	}
	defer replay.Close()
	for path, want := range map[string]string{
		fmt.Sprint("/api/v1/query?query=queue_depth&time=", at.Unix()): `"42"`,
		"/api/v1/metadata":              `"data":{"queue_depth":[{"type":"gauge"}]}`,
		"/api/v1/metadata?metric=other": `"data":{}`,
	} {
		if got := get(t, replay.URL+path); !strings.Contains(got, want) {
			t.Errorf("%s answered %s", path, got)
		}
	}
	alerts, err := archive.ReadAlerts(filepath.Join(dir, "one", "alerts-01.json"))
	if diff := cmp.Diff(run.Logs, replay.Logs) + cmp.Diff(run.Cases[0].Alerts, alerts); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestRunsSavedAtOnceReplaceOnlyTheirOwnRows(t *testing.T) {
	dir, run := t.TempDir(), running(t)
	save := func(name string, c archive.Case) {
		own := run
		own.Name, own.Cases = name, []archive.Case{c}
		if err := archive.Save(t.Context(), dir, own); err != nil {
			t.Error(err)
		}
	}
	var saving sync.WaitGroup
	for _, name := range []string{"c", "a", "b"} {
		saving.Go(func() { save(name, archive.Case{Fault: "quiet", At: at}) })
	}
	saving.Wait()
	save("b", archive.Case{Fault: "two", At: at, Causes: []string{"db", "cache"}, Mechanisms: []string{"disk_full", "process_down"}, Alerts: []signals.Alert{{}}})
	got, err := os.ReadFile(filepath.Join(dir, "cases.csv"))
	want := `system,set,seed,recording,at,fault,cause,mechanism,alert
lab,tuning,7,a,2024-03-11T13:00:00Z,quiet,,,
lab,tuning,7,b,2024-03-11T13:00:00Z,two,db|cache,disk_full|process_down,b/alerts-01.json
lab,tuning,7,c,2024-03-11T13:00:00Z,quiet,,,
`
	if diff := cmp.Diff(want, string(got)); diff != "" || err != nil {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestABadRunIsRefused(t *testing.T) {
	for want, run := range map[string]archive.Run{
		"a plain name":       {Name: "../up", Set: archive.SetTuning},
		"choose tuning or":   {Name: "one", Set: "test"},
		"has no time":        {Name: "one", Set: archive.SetTuning, Cases: []archive.Case{{}}},
		"one for each cause": {Name: "one", Set: archive.SetTuning, Cases: []archive.Case{{At: at, Mechanisms: []string{"disk_full"}}}},
	} {
		if err := archive.Save(t.Context(), t.TempDir(), run); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
