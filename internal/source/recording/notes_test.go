package recording

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"

	"korvus/internal/engine/signals"
	"korvus/internal/testserver/expect"
)

func TestNotesWrittenByHand(t *testing.T) {
	dir := files{
		metricsFile: "time,a/x,b/y\n1773064800,1,1\n1773064860,2,2\n1773064920,3,3\n",
		manifestFile: `{"columns": {
			"a/x": {"quantity": "connections", "kind": "database", "capacity": [{"from": "2026-03-09T14:02:00Z", "value": 20}, {"value": 10}]},
			"b/y": {"quantity": "warp", "kind": "ship"}}}`,
	}.save(t)
	all := expect.Must(Read(t.Context(), dir))(t)
	if s := all.Series[0]; s.Quantity != signals.Connections || s.Kind != signals.KindDatabase {
		t.Errorf("got %+v", s)
	}
	expect.Equal(t, []float64{10, 10, 20}, all.Series[0].Capacity)
	if s := all.Series[1]; s.Quantity != "" || s.Kind != "" || s.Capacity != nil {
		t.Errorf("unknown words gave %+v", s)
	}
	expect.Contains(t, strings.Join(all.Cuts, " "), "does not know: ship, warp.")

	late := expect.Must(New(dir).Collect(t.Context(), signals.Request{Window: signals.Window{Start: noon.Add(time.Minute), End: noon.Add(time.Hour)}}))(t)
	expect.Equal(t, []float64{10, 20}, late.Series[0].Capacity)
}

func TestACapacityIsSavedOnlyWhereItChanges(t *testing.T) {
	s := signals.Series{Times: []int64{1, 2, 3, 4, 5}, Capacity: []float64{math.NaN(), math.NaN(), 8, 8, 9}}
	notes := notesOf(&s)
	expect.Equal(t, 3, len(notes.Capacity))
	expect.Equal(t, s.Capacity, notes.capacityAt(s.Times), cmpopts.EquateNaNs())
}

func TestChangesWrittenByHand(t *testing.T) {
	got := files{changesFile: `{"time":1773064800,"service":"a","summary":"x","kind":"Config","version":1.10,"previous_version":"1.9","commit":"abc","url":"https://ci.example.com/7"}
{"time":1773064860,"service":"a","summary":"scaled to 3","kind":"Deployment"}`}.read(t)
	a := signals.Service{Name: "a"}
	expect.Equal(t, []signals.Change{
		{Time: noon, Service: a, Summary: "x", Kind: signals.ChangeConfig, Version: "1.10", PreviousVersion: "1.9", Commit: "abc", URL: "https://ci.example.com/7"},
		{Time: noon.Add(time.Minute), Service: a, Summary: "scaled to 3"},
	}, got.Changes, cmpopts.IgnoreTypes(signals.Origin{}))
	expect.Contains(t, strings.Join(got.Cuts, " "), "whose kind is none of", "Deployment")
}
