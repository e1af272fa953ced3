package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"korvus/internal/engine/signals"
	"korvus/internal/eval"
)

// scoreboard runs the command on files under dir, and returns its output with spaces folded.
func scoreboard(t *testing.T, dir string, args ...string) (string, error) {
	t.Helper()
	paths := []string{"-lab", dir + "/lab", "-shared", dir + "/shared", "-floors", dir + "/floors.json", "-docs", dir + "/page.md"}
	o, err := parseOptions(append(paths, args...), io.Discard)
	if err != nil {
		return "", err
	}
	var output strings.Builder
	err = run(t.Context(), o, &output, &output)
	return strings.Join(strings.Fields(output.String()), " "), err
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func wantAll(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in: %s", want, got)
		}
	}
}

// writeSet writes a set of one case, in which db's latency rises by so many milliseconds.
func writeSet(t *testing.T, dir, set, cause string, rise int) {
	t.Helper()
	const at = 1931000400
	var metrics strings.Builder
	metrics.WriteString("time,db/latency_ms,web/latency_ms\n")
	for minute := -40; minute < 8; minute++ {
		usual := 40 + minute&1
		db := usual
		if minute >= 0 {
			db += rise
		}
		fmt.Fprintf(&metrics, "%d,%d,%d\n", at+60*minute, db, usual)
	}
	write(t, filepath.Join(dir, "shared", set, "one", "metrics.csv"), metrics.String())
	write(t, filepath.Join(dir, "shared", set, "cases.csv"), fmt.Sprintf("system,recording,fault,cause,at\nshop,one,slow,%s,%d\n", cause, at))
}

func publicData(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	writeSet(t, dir, "faults", "db", 800)
	writeSet(t, dir, "rollouts", "db", 0)
	writeSet(t, dir, "healthy", "", 0)
	return dir
}

func TestEverySetHasItsRow(t *testing.T) {
	got, err := scoreboard(t, publicData(t), "-variants", "-by", "system", "-wrong")
	if err != nil {
		t.Fatal(err)
	}
	wantAll(t, got, "/lab, which is absent", "| faults/whole | 1 | 1.00 | 1.00 | - | 0 of 1 | - |", "| faults/whole: shop | 1 |",
		"| faults/before-fault | 1 | - | - | - | - | 0 of 1 (0 high) |", "| healthy/numbered | 1 |",
		"| all sets | 5 | 0.67 | 0.67 | - | 1 of 3 | 0 of 2 (0 high) |", "rollouts one:slow db no_anomaly - - - 0 all-clear")
	if strings.Contains(got, "faults/whole one:slow") {
		t.Errorf("-wrong lists a case that is right: %s", got)
	}
}

func TestCheckNamesTheFigureThatGotWorse(t *testing.T) {
	dir := publicData(t)
	if _, err := scoreboard(t, dir, "-write-floors", "-check"); err != nil {
		t.Fatal(err)
	}
	writeSet(t, dir, "faults", "db", 0)
	writeSet(t, dir, "healthy", "", 800)
	_, err := scoreboard(t, dir, "-check")
	wantAll(t, fmt.Sprint(err), "faults/whole: top1 is 0.000, below its floor of 1.000",
		"faults/metrics-only: all_clears is 1, above its ceiling of 0", "healthy: false_alarms is 1, above its ceiling of 0")
}

func TestAnAbsentPublicSetKeepsItsFloorsButALabRowMayNotVanish(t *testing.T) {
	dir := t.TempDir()
	writeSet(t, dir, "healthy", "", 0)
	write(t, dir+"/floors.json", `{"rollouts": {"cases": 25}, "lab/tuning/live": {"cases": 3}}`)
	_, err := scoreboard(t, dir, "-check")
	wantAll(t, fmt.Sprint(err), "healthy: it has no floors", "lab/tuning/live: it has floors but no cases")
	got, err := scoreboard(t, dir, "-write-floors", "-check")
	wantAll(t, got, "/shared/rollouts, which is absent")
	if kept, _ := readFloors(dir + "/floors.json"); err != nil || len(kept) != 2 || kept["rollouts"].Cases != 25 {
		t.Errorf("got %v, %v", kept, err)
	}
	_, err = scoreboard(t, dir, "-write-docs")
	wantAll(t, fmt.Sprint(err), "would lose the rows faults/whole")
}

func TestACaseThatCannotRunFailsTheCommand(t *testing.T) {
	dir := t.TempDir()
	write(t, dir+"/shared/healthy/cases.csv", "recording,cause\ngone,\n")
	_, err := scoreboard(t, dir)
	wantAll(t, fmt.Sprint(err), "healthy: gone:unnamed could not be run")
}

func TestOnlyTheTableInThePageIsRewritten(t *testing.T) {
	dir := publicData(t)
	write(t, dir+"/page.md", "Above\n"+tableStart+"stale\n"+tableEnd+"Below\n")
	if _, err := scoreboard(t, dir, "-write-docs"); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile(dir + "/page.md")
	if err != nil || strings.Contains(string(page), "stale") {
		t.Errorf("got %s, %v", page, err)
	}
	wantAll(t, string(page), "Above\n"+tableStart+"\n| Set ", "| all sets ", "|\n\n"+tableEnd+"Below\n")
}

func TestMetricsAreRenamed(t *testing.T) {
	w := words("CPUUsageRate(%)_p99")
	if got := fmt.Sprint(camelCase(w), " ", glued(w), " ", upperSnake(w)); got != "cpuUsageRatePercentP99 cpuusageratepercentp99 CPU_USAGE_RATE_PERCENT_P99" {
		t.Errorf("got %s", got)
	}
	c := eval.Case{AlertMetric: "errors"}
	telemetry := &signals.Telemetry{Series: []signals.Series{{Metric: "latency"}, {Metric: "errors"}, {Metric: "latency"}}}
	renaming(number).apply(&c, telemetry)
	if s := telemetry.Series; s[0].Metric != "m1" || s[1].Metric != "m2" || s[2].Metric != "m1" || c.AlertMetric != "m2" {
		t.Errorf("got %+v and %+v", s, c)
	}
}
