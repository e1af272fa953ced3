package toolbox

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"korvus/internal/engine/digest"
	"korvus/internal/engine/evidence"
	"korvus/internal/engine/tool"
)

type compareArgs struct {
	Service string `json:"service"`
	Metric  string `json:"metric,omitempty" jsonschema:"part of a name"`
	tool.Times
}

func (b *toolbox) compareMetrics(ctx context.Context, scope tool.Scope, args compareArgs) (tool.Result, error) {
	v, err := b.open(ctx, scope, focus{args.Service, args.Times})
	if err != nil {
		return tool.Result{}, err
	}
	var series []digest.Labelled
	others := map[string]bool{}
	for _, s := range v.telemetry.Series {
		wanted := v.concerns(ownerOf(&s)) || v.concerns(s.Peer)
		if s = clip(s, v.window); !wanted || len(s.Times) == 0 {
			continue
		}
		if !strings.Contains(strings.ToLower(s.Metric), strings.ToLower(args.Metric)) {
			others[s.Metric] = true
			continue
		}
		labels := map[string]string{"instance": s.Instance, "node": s.Node, "peer": s.Peer.String(), "part": s.Part}
		maps.DeleteFunc(labels, func(_, value string) bool { return value == "" })
		series = append(series, digest.Labelled{Service: ownerOf(&s).String(), Metric: s.Metric, Labels: labels, Times: s.Times, Values: s.Values})
	}
	if len(series) == 0 && len(others) > 0 {
		return tool.Result{}, fmt.Errorf("no metric's name holds %.100q: there are %s", args.Metric, strings.Join(slices.Sorted(maps.Keys(others)), ", "))
	}

	scope = v.withOnset()
	split := "the onset"
	if !scope.Onset.After(v.window.Start) || scope.Onset.After(v.window.End) {
		scope.Onset, split = v.window.Start.Add(v.window.Duration()/2), "the middle of the window"
	}
	result := v.finish(digest.Compare(series, scope), "Metrics", strings.TrimSpace("compare_metrics "+args.Metric),
		fmt.Sprintf("medians on either side of %s (%s), unless a line gives its own time", evidence.Clock(scope.Onset), split))
	result.Narrow = "Give part of a metric's name."
	return result, nil
}
