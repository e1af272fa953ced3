package coverage

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"korvus/internal/engine/catalogue"
	"korvus/internal/engine/mechanism"
	"korvus/internal/engine/signals"
	"korvus/internal/testserver/expect"
)

const page = "../../../docs/catalogue.md"

var update = flag.Bool("update", false, "write the tables of "+page)

func inCode[T ~string](words []T) string {
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, "`"+string(word)+"`")
	}
	return strings.Join(quoted, ", ")
}

func exporterTable() string {
	var table strings.Builder
	table.WriteString("| Exporter | What it is | Can show |\n|---|---|---|\n")
	for _, e := range catalogue.Builtin().Exporters {
		fmt.Fprintf(&table, "| `%s` | %s | %s |\n", e.Name, e.About, inCode(Shown(e)))
	}
	return table.String()
}

var unitWords = map[signals.Unit]string{
	signals.UnitNone: "a number", signals.UnitRatio: "0 to 1", signals.UnitSeconds: "seconds", signals.UnitBytes: "bytes",
	signals.UnitPerSecond: "per second", signals.UnitBytesPerSecond: "bytes per second",
}

func quantityTable() string {
	var table strings.Builder
	table.WriteString("| Quantity | Unit | A value N says | Read by |\n|---|---|---|---|\n")
	for _, q := range signals.Quantities() {
		var readers []string
		for _, check := range mechanism.Checks() {
			if slices.Contains(check.Needs(), q) {
				readers = append(readers, string(check.Name))
			}
		}
		fmt.Fprintf(&table, "| `%s` | %s | %s | %s |\n", q, unitWords[signals.Meaning{}.As(q).Unit], strings.Replace(q.Phrase(), "%s", "N", 1), inCode(readers))
	}
	return table.String()
}

func TestTheDocsTablesAreCurrent(t *testing.T) {
	written := string(expect.Must(os.ReadFile(page))(t))
	current := written
	for name, table := range map[string]string{"exporters": exporterTable(), "quantities": quantityTable()} {
		opening := "<!-- generated: " + name + " -->"
		expect.Contains(t, written, opening)
		current = regexp.MustCompile(`(?s)`+opening+`.*?<!-- end -->`).ReplaceAllLiteralString(current, opening+"\n\n"+table+"\n<!-- end -->")
	}
	if *update {
		expect.NoError(t, os.WriteFile(page, []byte(current), 0o600))
	} else if current != written {
		t.Error("docs/catalogue.md is stale: run go test ./internal/engine/coverage -update")
	}
}

func TestTheDocsExampleLoads(t *testing.T) {
	example := regexp.MustCompile("(?s)```yaml\n(exporter:.*?)```").FindSubmatch(expect.Must(os.ReadFile(page))(t))
	if example == nil {
		t.Fatal("the page has no example")
	}
	expect.Contains(t, inCode(Shown(expect.Must(catalogue.Parse(example[1]))(t))), "cache_misses", "connection_limit", "process_down")
}
