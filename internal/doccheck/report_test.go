package doccheck_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"korvus/internal/doccheck"
	"korvus/internal/engine/evidence"
	"korvus/internal/engine/redact"
	"korvus/internal/engine/render"
	"korvus/internal/engine/report"
	"korvus/internal/engine/verify"
)

// saveReport writes a report whose claims hold all that Markdown must escape.
func saveReport(t *testing.T) string {
	t.Helper()
	const message = "GET https://db.internal/a_b?x=*1* from ops@host: <nil> &amp; [pool] #12 `q` C:\\tmp | full"
	ledger := evidence.NewLedger(redact.Default())
	ledger.Add(evidence.Evidence{Title: "logs", Services: []string{"db"}, Body: []string{"41 lines: " + message, "latency rose from 40 ms to 840 ms"}})
	ledger.Add(evidence.Evidence{Title: "metrics", Services: []string{"web"}, Body: []string{"latency rose from 90 ms to 890 ms"}})
	ledger.Add(evidence.Evidence{Title: "checks that passed", Body: []string{"db cpu 20%", "db disk 31%", "web memory 80 MiB"}})
	r := report.New()
	r.Outcome, r.Summary, r.Audit.Services = report.CauseFound, "Of 3 services, db is slowest, at 840 ms.", []string{"cache", "db", "web"}
	r.Hypotheses = []report.Hypothesis{{Service: "db", Statement: "Its 41 errors came first.", Confidence: report.High, Claims: []report.Claim{
		{Text: `db logged "` + message + `" 41 times`, Cites: []string{"E1#L6"}},
		{Text: "Seen by ops@elsewhere. Latency rose from 40 ms to 840 ms", Cites: []string{"E1#L7"}},
		{Text: "db dropped 77 requests", Cites: []string{"E9#L6"}},
	}}}
	r.BlastRadius = []report.Claim{{Text: "web rose to 890 ms while db rose to 840 ms", Cites: []string{"E2#L6", "E1#L6-L7"}}}
	r.Hypotheses[0].Trigger = &report.Trigger{Summary: "deployed 7 pods", URL: "https://git.example.com/a.go#L3"}
	r.RuledOut = []report.RuledOut{
		{Service: "db", Mechanism: "cpu_saturation", Cites: []string{"E3#L6"}}, {Service: "db", Mechanism: "disk_full", Cites: []string{"E3#L7"}},
		{Service: "web", Mechanism: "memory_leak", Cites: []string{"E3#L8"}},
	}
	verify.Report(r, ledger, r.Audit.Services)
	dir := t.TempDir()
	if err := render.WriteDir(dir, r, ledger.All()); err != nil {
		t.Fatal(err)
	}
	return filepath.Join(dir, "report.md")
}

func TestASavedReportPasses(t *testing.T) {
	path := saveReport(t)
	for range 2 {
		page := check(t, path, doccheck.Options{})
		if !page.Passed || page.Citations != 8 || len(page.Notes) != 1 || page.Notes[0].Kind != doccheck.MarkedUnsupported {
			t.Errorf("gave %+v", page)
		}
		// The page and its evidence are enough.
		if err := os.RemoveAll(strings.TrimSuffix(path, "md") + "json"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAFalsifiedReportFails(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"41 times", "14 times", "14 times"},
		{"40 ms to 840 ms", "840 ms to 40 ms", "840 ms"},
		{"ops@host", "dev@host", "quotation"},
		{"- db logged", "- web logged", "names web"},
		{"- db logged", "- cache logged", "names cache"},
		{"40 ms to 840 ms [E1](evidence/E1.txt#L7)", "90 ms to 890 ms [E2](evidence/E2.txt#L6)", "is about db"},
		{"E1.txt#L7", "E1.txt#L2", "header"},
		{"slowest, at 840 ms", "slowest, at 480 ms", "480 ms"},
		{"Its 41 errors", "Its 55 errors", "55"},
		{"E3.txt#L7", "E3.txt#L70", "L70"},
		{"E3.txt#L8", "E3.txt#L3", "header"},
		{"E3.txt#L6", "E4.txt#L6", "no file evidence/E4.txt"},
		{"web: memory leak", "web: memory leak of 95 MiB", "95 MiB"},
		{"**Unsupported:**", "Note:", "no file evidence/E9.txt"},
	} {
		path := saveReport(t)
		saved, _ := os.ReadFile(path)
		write(t, filepath.Dir(path), map[string]string{"report.md": strings.Replace(string(saved), c.old, c.new, 1)})
		if page := check(t, path, doccheck.Options{}); len(page.Issues) != 1 || !strings.Contains(page.Issues[0].Detail, c.want) {
			t.Errorf("%q for %q gave %+v", c.new, c.old, page.Issues)
		}
	}
}
