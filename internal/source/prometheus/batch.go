package prometheus

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"korvus/internal/engine/catalogue"
)

const (
	// maxBatch keeps one failed request from costing much.
	maxBatch = 8
	// partLabel tells which part of a request a row answers.
	partLabel = "korvus_query"
)

// batches groups the readings that one request can serve: the light ones of one exporter.
func batches(readings []*reading) [][]*reading {
	type key struct {
		exporter *catalogue.Exporter
		step     time.Duration
	}
	var all [][]*reading
	open := map[key]int{}
	for _, r := range readings {
		if r.signal == nil || r.isHeavy() || r.signal.Read == catalogue.ReadRequests {
			all = append(all, []*reading{r})
			continue
		}
		k := key{r.signal.Exporter, r.grid.step}
		if i, ok := open[k]; !ok || len(all[i]) == maxBatch {
			open[k], all = len(all), append(all, nil)
		}
		all[open[k]] = append(all[open[k]], r)
	}
	return all
}

// isHeavy reports whether the server goes through a series of every pod for it.
func (r *reading) isHeavy() bool {
	return r.signal.Exporter.Large && !r.signal.Sparse && (r.ByPod || r.signal.Pods)
}

// askTogether makes one request of several queries, and returns the rows of each.
func (c *collection) askTogether(ctx context.Context, subject string, queries []string, g grid) [][]row {
	if len(queries) == 1 {
		return [][]row{c.ranged(ctx, subject, queries[0], g)}
	}
	marked := make([]string, len(queries))
	for i, query := range queries {
		marked[i] = fmt.Sprintf(`label_replace(%s, %q, "%d", "", "")`, query, partLabel, i)
	}
	answers := make([][]row, len(queries))
	for _, r := range c.ranged(ctx, subject, strings.Join(marked, " or "), g) {
		if i, err := strconv.Atoi(r.labels[partLabel]); err == nil && i >= 0 && i < len(answers) {
			answers[i] = append(answers[i], r)
		}
	}
	return answers
}

func metricsOf(readings []*reading) string {
	names := make([]string, len(readings))
	for i, r := range readings {
		names[i] = r.metric
	}
	return some(names)
}
