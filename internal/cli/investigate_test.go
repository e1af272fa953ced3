package cli_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"korvus/internal/testserver/modelserver"
)

func TestAJournalRefusesAnotherQuestion(t *testing.T) {
	_, args := withModel(t, modelserver.Script(blameDB))
	args = append(args, "--journal", filepath.Join(t.TempDir(), "run.jsonl"))
	for range 2 {
		reportOf(t, append(args, "why is web slow?")...)
	}
	if o := run(t, append(args, "and the cache?")...); o.code != 2 || !strings.Contains(o.stderr, "another question") {
		t.Errorf("%+v", o)
	}
}

func TestExplainAddsTheScoresAndTheReportStillVerifies(t *testing.T) {
	dir, out := t.TempDir(), t.TempDir()
	if err := writeIncident(dir); err != nil {
		t.Fatal(err)
	}
	args := []string{"investigate", "--recording", dir}
	if r := reportOf(t, args...); r.Explanation != nil {
		t.Errorf("unasked, the report explains %+v", r.Explanation)
	}
	args = append(args, "--explain")
	if e := reportOf(t, args...).Explanation; e == nil || e.Candidates[0].Service != "db" || len(e.Candidates[0].Contributions) == 0 {
		t.Errorf("the explanation is %+v", e)
	}
	if o := run(t, append(args, "--out", out)...); !regexp.MustCompile(`\n  db: \d+%, score \S+\n    \S+ × `).MatchString(o.stdout) {
		t.Errorf("%+v", o)
	}
	if o := run(t, "verify", filepath.Join(out, "report.md")); o.code != 0 {
		t.Errorf("%+v", o)
	}
}

func TestASourceThatCannotBeSetUpIsNamed(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"kube": "clusters: [", "korvus.yaml": "sources: [{type: kubernetes, name: prod, kubeconfig: kube}]"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	o := run(t, "investigate", "--config", filepath.Join(dir, "korvus.yaml"))
	if o.code != 1 || !strings.Contains(o.stderr, `source "prod": cannot use the kubeconfig`) || !strings.Contains(o.stderr, "kubectl config view") {
		t.Errorf("%+v", o)
	}
}
