package main

import (
	"context"
	"path/filepath"
	"slices"

	"korvus/internal/app"
	"korvus/internal/config"
	"korvus/internal/engine"
	"korvus/internal/engine/signals"
	"korvus/internal/eval"
	"korvus/internal/source/recording"
)

// publicRow is one way to ask about a set of recordings that others published.
type publicRow struct {
	name                     string
	metricsOnly, beforeFault bool
	// rename and noCalls, if set, make the row a variant.
	rename  renaming
	noCalls bool
}

var publicSets = []struct {
	folder string
	rows   []publicRow
}{
	{"faults", []publicRow{{name: "faults/whole"}, {name: "faults/metrics-only", metricsOnly: true}, {name: "faults/before-fault", beforeFault: true}}},
	{"rollouts", []publicRow{{name: "rollouts"}}},
	{"healthy", []publicRow{{name: "healthy"}}},
}

type publicTrial struct {
	*trial
	row publicRow
}

func (b *board) loadPublic() error {
	for _, set := range publicSets {
		cases, err := b.readCases(filepath.Join(b.options.shared, set.folder))
		if err != nil {
			return err
		}
		rows := set.rows
		if b.options.variants {
			rows = slices.Concat(rows, []publicRow{
				{name: set.folder + "/respelled", metricsOnly: true, rename: respell},
				{name: set.folder + "/numbered", metricsOnly: true, rename: number},
				{name: set.folder + "/no-calls", metricsOnly: true, noCalls: true},
			})
		}
		for _, r := range rows {
			if cases == nil {
				b.skipped = append(b.skipped, r.name)
			}
			for _, c := range cases {
				if t := b.add(r.name, r.rename != nil || r.noCalls, caseName(c), c); t != nil {
					b.public = append(b.public, publicTrial{t, r})
				}
			}
		}
	}
	return nil
}

func scorePublic(ctx context.Context, trials []publicTrial) error {
	korvus, err := app.New(config.Default())
	if err != nil {
		return err
	}
	defer korvus.Close()
	return onEveryCore(ctx, trials, func(t publicTrial) { t.verdict, t.result = t.run(ctx, korvus) })
}

func (t publicTrial) run(ctx context.Context, korvus *app.App) (eval.Verdict, *engine.Result) {
	c := t.verdict.Case
	telemetry, err := recording.Read(ctx, c.Dir())
	if err != nil {
		return eval.Failed(c, err), nil
	}
	if t.row.metricsOnly {
		telemetry.Logs, telemetry.Spans = nil, nil
	}
	if t.row.noCalls {
		telemetry.Calls = nil
	}
	if t.row.rename != nil {
		t.row.rename.apply(&c, telemetry)
	}
	if t.row.beforeFault {
		// A fault that is yet to come must not count as a miss in the total.
		c.Cause, c.TrueMechanism = "", ""
	}
	read := func(context.Context, string) (*signals.Telemetry, error) { return telemetry, nil }
	return eval.Runner{Engine: korvus.Replaying, Read: read, BeforeFault: t.row.beforeFault, Explain: true}.Replay(ctx, c)
}
