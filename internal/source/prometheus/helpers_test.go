package prometheus

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"korvus/internal/engine/signals"
	"korvus/internal/source/endpoint"
	"korvus/internal/testserver"
	"korvus/internal/testserver/promfixture"
)

var _ signals.Source = (*Source)(nil)

// end is when every test's data ends.
var end = time.Now().Add(-10 * time.Minute).Truncate(time.Minute)

type starter func(testing.TB) testserver.Server

var servers = map[string]starter{
	"prometheus2":     testserver.Prometheus,
	"prometheus3":     testserver.Prometheus3,
	"victoriametrics": testserver.VictoriaMetrics,
}

func onEachServer(t *testing.T, test func(*testing.T, testserver.Server)) {
	t.Parallel()
	for name, start := range servers {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t))
		})
	}
}

// load scrapes the given function up to end.
func load(t testing.TB, server testserver.Server, history, interval time.Duration, scrape func(b *promfixture.Batch, at time.Time)) {
	t.Helper()
	batch := promfixture.NewBatch()
	for at := end.Add(-history); !at.After(end); at = at.Add(interval) {
		scrape(batch, at)
	}
	batch.Write(t, server)
}

func last(lookback time.Duration) signals.Request {
	return signals.Request{Window: signals.Window{Start: end.Add(-lookback), End: end}, At: end}
}

func open(t testing.TB, url string, options Options) *Source {
	t.Helper()
	options.Options = endpoint.Options{URL: url}
	source, err := New(options)
	if err != nil {
		t.Fatal(err)
	}
	return source
}

func collect(t testing.TB, url string, options Options, request signals.Request) *signals.Telemetry {
	t.Helper()
	got, err := open(t, url, options).Collect(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	if len(got.Failures) > 0 {
		t.Errorf("failures: %q", got.Failures)
	}
	seen := map[string]bool{}
	for _, s := range got.Series {
		if seen[key(s)] || len(s.Times) != len(s.Values) || !slices.IsSorted(s.Times) {
			t.Errorf("%s is repeated or malformed", key(s))
		}
		seen[key(s)] = true
	}
	return got
}

// key is "service[>peer][#instance][@node][:part] metric".
func key(s signals.Series) string {
	parts := slices.DeleteFunc([]string{">" + s.Peer.String(), "#" + s.Instance, "@" + s.Node, ":" + s.Part}, func(part string) bool { return len(part) == 1 })
	return s.Service.String() + strings.Join(parts, "") + " " + s.Metric
}

func find(t *testing.T, got *signals.Telemetry, wanted string) signals.Series {
	t.Helper()
	var alike []string
	for _, s := range got.Series {
		if key(s) == wanted {
			return s
		}
		if strings.HasSuffix(wanted, s.Metric) {
			alike = append(alike, key(s))
		}
	}
	t.Fatalf("no series %q among %d; alike: %q", wanted, len(got.Series), alike)
	return signals.Series{}
}

// wantLatest checks each series' last value, to within a fifth.
func wantLatest(t *testing.T, got *signals.Telemetry, want map[string]float64) {
	t.Helper()
	for name, value := range want {
		s := find(t, got, name)
		if latest := s.Values[len(s.Values)-1]; !(math.Abs(latest-value) <= value/5) {
			t.Errorf("%s ends at %g, want about %g; from %s", name, latest, value, s.Origin.Query)
		}
	}
}

func wantChanges(t *testing.T, got *signals.Telemetry, at time.Time, want ...string) {
	t.Helper()
	var found []string
	for _, change := range got.Changes {
		found = append(found, change.Service.String()+" "+change.Summary)
		if change.Time.Sub(at).Abs() > time.Minute {
			t.Errorf("%s at %s, want %s", change.Summary, change.Time, at)
		}
	}
	if slices.Sort(found); !slices.Equal(found, want) {
		t.Errorf("changes %q, want %q", found, want)
	}
}
