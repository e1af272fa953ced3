package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	"korvus/bench/lab/archive"
	"korvus/internal/engine/signals"
)

// Record simulates the seed's day, and saves it in dir as the run cluster-<seed> of the given set. It needs prometheus on PATH.
func Record(ctx context.Context, dir, set string, seed uint64) error {
	c, day := simulate(seed)
	scratch, err := os.MkdirTemp("", "korvus-cluster-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	server, err := startPrometheus(ctx, scratch)
	if err != nil {
		return err
	}
	defer server.stop()
	if err := server.write(ctx, c.store.ordered); err != nil {
		return fmt.Errorf("load the simulated series: %w", err)
	}
	fired, err := firings(ctx, server, c.rules(), day[0].start.Add(-warmUp-history), c.now)
	if err != nil {
		return err
	}
	slices.SortStableFunc(c.logs, func(a, b signals.LogLine) int { return a.Time.Compare(b.Time) })
	run := archive.Run{
		Name: fmt.Sprint("cluster-", seed), Set: set, Seed: seed, Simulated: true,
		PrometheusURL: server.url, DataDir: server.dataDir, Logs: c.logs,
	}
	for _, o := range day {
		run.Cases = append(run.Cases, c.caseOf(o, fired))
	}
	if run.Metadata, err = metadata(c.store.ordered); err != nil {
		return err
	}
	return archive.Save(ctx, dir, run)
}

// metadata is what scrapes would have told Prometheus, and remote write does not.
func metadata(all []*series) (json.RawMessage, error) {
	families := map[string][]map[string]string{}
	for _, s := range all {
		name := s.name
		if s.kind == "histogram" {
			name = name[:strings.LastIndex(name, "_")]
		}
		families[name] = []map[string]string{{"type": s.kind, "help": "", "unit": ""}}
	}
	delete(families, "up") // Prometheus makes it, and no target describes it.
	return json.Marshal(families)
}
