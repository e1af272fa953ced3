//go:build linux

// Package scenario causes faults, and harmless events, in a running stack.
package scenario

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"korvus/bench/lab/shop"
	"korvus/bench/lab/stack"
)

// Scenario is one file in files/, which gives it its name.
type Scenario struct {
	Name  string `yaml:"-"`
	About string
	// Lasts is how long the steps stay in force. The default is 45 s.
	Lasts time.Duration
	// Steps are taken together. With no mechanism among them, the scenario is harmless.
	Steps []Step
	// StandingAlert names an alert that was firing all along, and is the case's own.
	StandingAlert string `yaml:"standing_alert"`
}

// Step does one thing to one role, and undoes it afterwards.
type Step struct {
	Action string
	// On lists roles, of which the seed picks one.
	On []string
	// Mechanism is the truth about a step that does harm. Its place is the role picked.
	Mechanism string
	// Also lists roles that are right places too, as the node is for a full volume.
	Also []string
	// Do and Undo are the action's statement, command or defect.
	Do, Undo string
	// Amount is its number of connections, milliseconds or percent.
	Amount int
}

//go:embed files
var files embed.FS

// All returns every scenario, by name.
func All() ([]Scenario, error) {
	entries, err := files.ReadDir("files")
	if err != nil {
		return nil, err
	}
	all := make([]Scenario, len(entries))
	for i, entry := range entries {
		text, err := files.ReadFile("files/" + entry.Name())
		if err == nil {
			all[i], err = parse(strings.TrimSuffix(entry.Name(), ".yaml"), text)
		}
		if err != nil {
			return nil, fmt.Errorf("scenario %s: %w", entry.Name(), err)
		}
	}
	return all, nil
}

func parse(name string, text []byte) (Scenario, error) {
	s := Scenario{Name: name, Lasts: 45 * time.Second}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	decoder.KnownFields(true)
	if err := decoder.Decode(&s); err != nil {
		return s, err
	}
	for _, step := range s.Steps {
		switch {
		case actions[step.Action] == nil:
			return s, fmt.Errorf("there is no action %q", step.Action)
		case len(step.On) == 0:
			return s, errors.New("a step needs the roles that it may act on")
		case (step.Action == "defect" || step.Action == "release") && !slices.Contains(shop.Defects, step.Do):
			return s, fmt.Errorf("there is no defect %q", step.Do)
		}
		for _, role := range slices.Concat(step.On, step.Also) {
			if !slices.Contains(stack.Roles, role) {
				return s, fmt.Errorf("there is no role %q", role)
			}
		}
	}
	return s, nil
}

// runsInSet is how many runs it takes to play every scenario once.
const runsInSet = 4

// Deal returns a seed's share of the scenarios, shuffled. Seeds 1 to 4 play each
// once between them, as do 5 to 8, and so on.
func Deal(all []Scenario, seed uint64) []Scenario {
	shuffled := slices.Clone(all)
	rand.New(rand.NewPCG((seed-1)/runsInSet, 3)).Shuffle(len(all), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	var share []Scenario
	for i := int((seed - 1) % runsInSet); i < len(shuffled); i += runsInSet {
		share = append(share, shuffled[i])
	}
	return share
}
