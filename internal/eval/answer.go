package eval

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// answer is one right answer to a case. Its mechanism is empty when not known.
type answer struct{ place, mechanism string }

func (a answer) isAt(names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, a.place) })
}

// IsAt reports whether any of the names is a true place of the fault.
func (c Case) IsAt(names ...string) bool {
	return slices.ContainsFunc(c.answers(), func(a answer) bool { return a.isAt(names) })
}

// answers pairs causes with mechanisms in order. A single one of either goes with each of the other.
func (c Case) answers() []answer {
	if c.Cause == "" {
		return nil
	}
	places, mechanisms := alternatives(c.Cause), alternatives(c.TrueMechanism)
	answers := make([]answer, max(len(places), len(mechanisms)))
	for i := range answers {
		answers[i] = answer{places[i%len(places)], mechanisms[i%len(mechanisms)]}
	}
	return answers
}

func (c Case) checkAnswers() error {
	places, mechanisms := alternatives(c.Cause), alternatives(c.TrueMechanism)
	switch {
	case c.Cause == "" && c.TrueMechanism != "":
		return errors.New("the row has a mechanism but no cause: name the cause, or leave both empty for a healthy case")
	case c.Cause != "" && slices.Contains(places, ""):
		return fmt.Errorf("the cause %q lacks a name beside a |", c.Cause)
	case len(places) > 1 && len(mechanisms) > 1 && len(places) != len(mechanisms):
		return fmt.Errorf("the row has %d causes and %d mechanisms: give one for each cause, in the same order", len(places), len(mechanisms))
	}
	return nil
}

// alternatives returns at least one, which is empty for an empty cell.
func alternatives(cell string) []string {
	parts := strings.Split(cell, "|")
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}
