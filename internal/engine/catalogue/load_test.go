package catalogue

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"korvus/internal/engine/signals"
	"korvus/internal/testserver/expect"
)

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		expect.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func TestOwnFilesComeFirst(t *testing.T) {
	dir := folderOf(t, map[string]string{
		"a.YML":     "\ufeff---\r\nexporter: mine\r\nsignals:\r\n  - {metric: redis_up, quantity: probed}\r\n---\r\n",
		"b.yaml":    "exporter: jobs\nsignals: [{metric: done_total, quantity: jobs, per: tried_total}]",
		"._a.yaml":  "\x00",
		"notes.txt": "not YAML: [",
	})
	c := expect.Must(Load(dir))(t)
	expect.Equal(t, len(Builtin().Exporters)+2, len(c.Exporters))
	if own := c.Signals("redis_up"); len(own) != 1 || own[0].Quantity != signals.Probed {
		t.Errorf("redis_up is read as %+v", own)
	}
	expect.Equal(t, signals.Alive, Builtin().Signals("redis_up")[0].Quantity)
	if s := c.Signals("done_total")[0]; s.Read != ReadRate || s.Aggregate != "sum" || s.Scale != 1 || s.SeriesName("done_total") != "done_total:ratio" {
		t.Errorf("the defaults are %+v", s)
	}
}

func TestProblemsNameTheFileAndTheCause(t *testing.T) {
	signal := func(keys string) string { return "exporter: a\nsignals:\n  - {" + keys + "}" }
	for _, c := range [][2]string{
		{"", "needs a line such as exporter:"},
		{"exporter: a", "describes no metric"},
		{"exporter: a\n\tsignals: []", "not valid YAML"},
		{"- a", "line 1: the value must be a mapping"},
		{"exporter: a\nowns: 'a_(.*'", "line 2: error parsing regexp"},
		{"exporter: a\nowns: a\nmentions: '('", "mentions is not a regular expression"},
		{"exporter: a\nowns: a\nports: 80", "line 3: the value must be a list"},
		{"exporter: a\nowns: a\nwhere: [mode]", "line 3: "},
		{"exporter: a\nowns: a\nentity: {kind: db}", `kind is "db"`},
		{"exporter: a\nowns: a\n---\nexporter: b", "a second document"},
		{"#" + strings.Repeat(" ", maxFileBytes), "larger than the limit"},
		{signal("quantity: cpu"), "signal 1 needs a metric"},
		{signal("metric: m"), `signal 1 (m): quantity is ""`},
		{signal("metric: m, quantiy: cpu"), `line 3: unknown key "quantiy"`},
		{signal("metric: rate(m), quantity: cpu"), "line 3: rate(m) is not a selector"},
		{signal(`metric: 'm{a=~"("}', quantity: cpu`), "line 3: "},
		{signal("metric: m, quantity: cpu, read: speed"), `read is "speed"`},
		{signal("metric: m, quantity: cpu, aggregate: mean"), `aggregate is "mean"`},
		{signal("metric: m, quantity: cpu, sparse: maybe"), "true or false"},
		{signal("metric: m, quantity: cpu, scale: .nan"), "finite"},
		{signal("metric: m, quantity: cpu, per: a, capacity: b"), "both per and capacity"},
		{signal(`metric: m, quantity: cpu, capacity: '{__name__=~"a.*"}'`), "no pattern"},
	} {
		path := filepath.Join(folderOf(t, map[string]string{"own.yaml": c[0]}), "own.yaml")
		if _, err := Load(path); err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.80q gave %v, want %q", c[0], err, c[1])
		}
	}
}

func TestEveryPathIsReported(t *testing.T) {
	empty := t.TempDir()
	_, err := Load(empty, filepath.Join(empty, "absent.yaml"))
	if err == nil {
		t.Fatal("no error")
	}
	expect.Contains(t, err.Error(), empty+": the folder holds no .yaml", "absent.yaml: open the file: no such file")
}
