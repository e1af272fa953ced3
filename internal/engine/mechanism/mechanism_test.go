package mechanism

import (
	"slices"
	"testing"

	"korvus/internal/engine/report"
)

// Mechanisms that explained each other would all be dropped, and leave an entity without a cause.
func TestNoMechanismExplainsItself(t *testing.T) {
	explains := map[report.Mechanism][]report.Mechanism{}
	for _, check := range Checks() {
		explains[check.Name] = check.Explains
	}
	var follow func(path []report.Mechanism)
	follow = func(path []report.Mechanism) {
		for _, next := range explains[path[len(path)-1]] {
			if _, known := explains[next]; !known || slices.Contains(path, next) {
				t.Fatalf("%v explains %s, which is unknown or explains it", path, next)
			}
			follow(append(path, next))
		}
	}
	for name := range explains {
		follow([]report.Mechanism{name})
	}
}

func TestEveryCheckHasItsWords(t *testing.T) {
	for _, check := range Checks() {
		if check.State == "" || check.Mitigate == "" || check.Confirm[Anywhere] == "" || check.Trouble == "" {
			t.Errorf("%s lacks a state, a mitigation, a command or a trouble", check.Name)
		}
	}
}
