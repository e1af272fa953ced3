package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"korvus/internal/testserver"
	"korvus/internal/testserver/expect"
	"korvus/internal/testserver/promfixture"
)

const ownExporter = `exporter: ledger
entity: {kind: database}
signals:
  - {metric: ledger_seats, quantity: connections, capacity: ledger_seats_allowed}
`

// ledgerFills gives each minute's values: the ledger runs out of connections at minute 0, and web slows.
func ledgerFills(each func(minute int, latency, seats float64)) {
	for minute := -40; minute < 8; minute++ {
		if wobble := float64(minute & 1); minute < 0 {
			each(minute, 90+wobble, 20+wobble)
		} else {
			each(minute, 900+wobble, 50)
		}
	}
}

func ownConfig(t *testing.T, exporter string) string {
	t.Helper()
	return filepath.Join(doctorFiles(t, map[string]string{"ledger.yaml": exporter, "korvus.yaml": "dependencies: {web: [ledger, bank]}\ncatalogue: [ledger.yaml]"}), "korvus.yaml")
}

func TestOwnCatalogueAndDependenciesApplyToARecording(t *testing.T) {
	metrics, dir := "time,web/latency_ms,ledger/ledger_seats,ledger/ledger_seats_allowed\n", t.TempDir()
	ledgerFills(func(minute int, latency, seats float64) {
		metrics += fmt.Sprintf("%d,%g,%g,50\n", 1773057600+60*minute, latency, seats)
	})
	expect.NoError(t, os.WriteFile(filepath.Join(dir, "metrics.csv"), []byte(metrics), 0o600))
	r := reportOf(t, "investigate", "--config", ownConfig(t, ownExporter), "--recording", dir)
	if h := leader(t, r); h.Service != "ledger" || h.Mechanism != "connection_limit" {
		t.Errorf("blamed %+v", h)
	}
	expect.Contains(t, strings.Join(r.Audit.Cuts, " "), "the config's dependencies: bank.")
	expect.Contains(t, strings.Join(r.Audit.Services, " "), "bank")
}

func TestOwnCatalogueAppliesToPrometheusAndIsRecorded(t *testing.T) {
	server, batch, fault := testserver.Prometheus(t), promfixture.NewBatch(), time.Now().UTC().Truncate(time.Minute).Add(-15*time.Minute)
	ledgerFills(func(minute int, latency, seats float64) {
		at := fault.Add(time.Duration(minute) * time.Minute)
		batch.Set("latency_ms", promfixture.Labels{"job": "web"}, at, latency)
		batch.Set("ledger_seats", promfixture.Labels{"job": "ledger"}, at, seats)
		batch.Set("ledger_seats_allowed", promfixture.Labels{"job": "ledger"}, at, 50)
	})
	batch.Write(t, server)
	config, dir := ownConfig(t, ownExporter), filepath.Join(t.TempDir(), "recording")
	flags := []string{"--config", config, "--prometheus", server.URL, "--at", fault.Add(5 * time.Minute).Format(time.RFC3339)}

	live := reportOf(t, append([]string{"investigate"}, flags...)...)
	if h := leader(t, live); h.Service != "ledger" || h.Mechanism != "connection_limit" {
		t.Errorf("blamed %+v", h)
	}
	expect.Equal(t, 0, run(t, append([]string{"record", "--out", dir}, flags...)...).code)
	// The recording holds what the metrics mean, so it needs no catalogue.
	expect.NoError(t, os.WriteFile(config, []byte("dependencies: {web: [ledger, bank]}"), 0o600))
	replayed := reportOf(t, "investigate", "--config", config, "--recording", dir)
	expect.Equal(t, live.Hypotheses, replayed.Hypotheses)
	expect.Equal(t, live.RuledOut, replayed.RuledOut)
	expect.Equal(t, live.Summary, replayed.Summary)

	doctor := run(t, "doctor", "--config", ownConfig(t, ownExporter), "--prometheus", server.URL)
	expect.Contains(t, doctor.stdout, "exporters: ledger; 0 metrics left unread", "catalogue", "lock_contention (mysql or postgresql)")
	if doctor.code != 0 || strings.Contains(doctor.stdout, "connection_limit") {
		t.Errorf("got %+v", doctor)
	}
}

func TestABadCatalogueFileStopsACommand(t *testing.T) {
	config := ownConfig(t, strings.Replace(ownExporter, "connections", "seats", 1))
	const want = `ledger.yaml: signal 1 (ledger_seats): quantity is "seats"`
	expect.Contains(t, run(t, "doctor", "--config", config).stdout, "failed", want)
	o := run(t, "investigate", "--config", config, "--recording", filepath.Join(filepath.Dir(config), "incident"))
	expect.Equal(t, 1, o.code)
	expect.Contains(t, o.stderr, want)
}
