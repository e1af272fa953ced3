package coverage

import (
	"slices"
	"testing"

	"korvus/internal/engine/catalogue"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
	"korvus/internal/testserver/expect"
)

func TestGaps(t *testing.T) {
	wouldShow := func(name report.Mechanism, measured ...Measure) []string {
		for _, gap := range Gaps(measured, catalogue.Builtin()) {
			if slices.Contains(gap.Mechanisms, name) {
				return gap.Exporters
			}
		}
		return nil
	}
	expect.Equal(t, []string{"mysql", "postgresql"}, wouldShow("lock_contention"))
	expect.Equal(t, nil, wouldShow("lock_contention", Measure{Quantity: signals.LockWaiters}))
	expect.Equal(t, []string{"kube-state-metrics", "node"}, wouldShow("node_down", Measure{Quantity: signals.Scraped}))
	expect.Equal(t, nil, wouldShow("node_down", Measure{Quantity: signals.Scraped, OfNode: true}))
	expect.Equal(t, nil, wouldShow("code_error"))
}
