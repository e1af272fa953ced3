//go:build linux

package scenario

import (
	"slices"
	"strings"
	"testing"
)

func TestTheScenariosCoverManyMechanismsAndHarmlessDays(t *testing.T) {
	all, err := All()
	if err != nil {
		t.Fatal(err)
	}
	mechanisms, harmless := map[string]bool{}, 0
	for _, s := range all {
		if !slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Mechanism != "" }) {
			harmless++
		}
		for _, step := range s.Steps {
			mechanisms[step.Mechanism] = true
		}
	}
	if delete(mechanisms, ""); len(mechanisms) < 18 || 4*harmless < len(all) {
		t.Errorf("%d mechanisms, and %d of %d scenarios harmless", len(mechanisms), harmless, len(all))
	}
}

func TestFourSeedsPlayEachScenarioOnce(t *testing.T) {
	all, _ := All()
	played := map[string]int{}
	for seed := range uint64(runsInSet) {
		for _, s := range Deal(all, 5+seed) {
			played[s.Name]++
		}
	}
	for _, s := range all {
		if played[s.Name] != 1 {
			t.Errorf("%s is played %d times", s.Name, played[s.Name])
		}
	}
}

func TestAMistakeInAScenarioIsNamed(t *testing.T) {
	for text, want := range map[string]string{
		"steps: [{action: melt, on: [redis]}]":               `no action "melt"`,
		"steps: [{action: kill}]":                            "needs the roles",
		"steps: [{action: kill, on: [mongo]}]":               `no role "mongo"`,
		"steps: [{action: defect, on: [catalog], do: sulk}]": `no defect "sulk"`,
		"last: 5s": "field last not found",
	} {
		if _, err := parse("mistake", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
