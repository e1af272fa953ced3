package prometheus

import (
	"fmt"
	"regexp"
	"strings"

	"korvus/internal/engine/digest"
	"korvus/internal/engine/signals"
	"korvus/internal/engine/tool"
)

const (
	maxListed    = 50
	maxTextBytes = 300
	// maxPrefix leaves room for the longest verb in a tool's name.
	maxPrefix = 50
)

var notInToolName = regexp.MustCompile(`[^a-zA-Z0-9_-]+`)

// Tools returns the read-only tools, each named after the source.
func (s *Source) Tools() []tool.Tool {
	prefix := notInToolName.ReplaceAllString(s.Name(), "_")
	prefix = prefix[:min(len(prefix), maxPrefix)] + "_"
	return []tool.Tool{
		tool.New(prefix+"query", "Evaluate PromQL at one time.", s.instantTool),
		tool.New(prefix+"query_range", "Evaluate PromQL over a window; each series is summarized with its change point.", s.rangeTool),
		tool.New(prefix+"metrics", "Find metric names, with type and help.", s.metricsTool),
		tool.New(prefix+"labels", "List label names, or one label's values.", s.labelsTool),
		tool.New(prefix+"alerts", "Alerts firing or pending now. For past ones, query ALERTS.", s.alertsTool),
		tool.New(prefix+"rules", "Alerting and recording rules with their PromQL.", s.rulesTool),
		tool.New(prefix+"targets", "Scrape targets now: failing ones, and counts by job.", s.targetsTool),
	}
}

// filter is the argument of the tools that list things.
type filter struct {
	Words string `json:"words,omitempty" jsonschema:"keep what holds all of them"`
}

func (f filter) admits(texts ...string) bool {
	text := strings.ToLower(strings.Join(texts, " "))
	for word := range strings.FieldsSeq(strings.ToLower(f.Words)) {
		if !strings.Contains(text, word) {
			return false
		}
	}
	return true
}

// listing returns up to limit lines under an opening that counts the rest.
func (s *Source) listing(title, query string, window signals.Window, opening string, lines []string, limit int) tool.Result {
	result := tool.Result{Narrow: "Give words to filter by."}
	result.Title, result.Source, result.Query, result.Window = title, s.Name(), strings.TrimSpace(query), window
	if extra := len(lines) - limit; extra > 0 {
		opening, lines = fmt.Sprintf("%s; %s not listed: give words to filter by", opening, digest.Count(extra, "line")), lines[:limit]
	}
	result.Body = append([]string{opening}, lines...)
	return result
}

// serviceOf names a series' service as the sweep does, so that claims can use one name.
func (s *Source) serviceOf(l labels) string {
	return s.resolver.Service(l).String()
}
