//go:build linux

package scenario

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"korvus/bench/lab/archive"
	"korvus/bench/lab/stack"
	"korvus/internal/engine/signals"
)

// Play takes the scenario's steps, waits, and undoes them. The case is dated to
// the first alert that they set off, or to their end if there is none.
func (s Scenario) Play(ctx context.Context, on *stack.Stack, random *rand.Rand) (c archive.Case, err error) {
	c.Fault = s.Name
	began := time.Now()
	for _, step := range s.Steps {
		role := step.On[random.IntN(len(step.On))]
		undo, failure := actions[step.Action](ctx, move{step, role, on})
		if failure != nil {
			return c, fmt.Errorf("%s on %s: %w", step.Action, role, failure)
		}
		defer func() { err = errors.Join(err, undo()) }()
		if step.Mechanism != "" {
			for _, place := range append([]string{role}, step.Also...) {
				c.Causes, c.Mechanisms = append(c.Causes, on.Names[place]), append(c.Mechanisms, step.Mechanism)
			}
		}
	}
	for end := time.Now().Add(s.Lasts); time.Now().Before(end) && ctx.Err() == nil; time.Sleep(time.Second) {
		if len(c.Alerts) > 0 {
			continue
		}
		firing, err := on.Firing()
		if err != nil {
			return c, err
		}
		c.At = time.Now().UTC().Truncate(time.Second)
		c.Alerts = slices.DeleteFunc(firing, func(a signals.Alert) bool {
			return a.StartsAt.Before(began) && a.Labels["alertname"] != s.StandingAlert
		})
	}
	// Alertmanager dates an alert to when it fired.
	for i := range c.Alerts {
		c.Alerts[i].StartsAt = c.At
	}
	return c, ctx.Err()
}
