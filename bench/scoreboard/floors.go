package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"slices"

	"korvus/internal/eval"
)

const renew = "run go run ./bench/scoreboard -write-floors"

// limits are the worst figures that one row may have.
type limits struct {
	// Cases ties the limits to the cases that they were measured on.
	Cases    int                `json:"cases"`
	Floors   map[string]float64 `json:"floors,omitempty"`
	Ceilings map[string]int     `json:"ceilings"`
}

// measure leaves out the figures that say nothing about a row.
func measure(r *row) limits {
	s := eval.Sum(r.name, r.verdicts())
	l := limits{Cases: s.Cases, Floors: map[string]float64{}, Ceilings: map[string]int{}}
	if s.WithCause > 0 {
		l.Ceilings["all_clears"] = s.AllClears
		for name, share := range map[string]*float64{"top1": &s.Top1, "top3": &s.Top3, "place_and_mechanism": s.PlaceAndMechanism, "high_precision": s.HighPrecision} {
			if share != nil {
				l.Floors[name] = math.Round(*share*1000) / 1000
			}
		}
	}
	if s.Healthy > 0 {
		l.Ceilings["false_alarms"], l.Ceilings["high_false_alarms"] = s.FalseAlarms, s.HighFalseAlarms
	}
	return l
}

func (l limits) breaches(now limits) (found []string) {
	if now.Cases != l.Cases {
		return []string{fmt.Sprintf("it has %d cases, and its floors are for %d: %s", now.Cases, l.Cases, renew)}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Floors)) {
		// A row in which high is never said has no high_precision, and no wrong high either.
		if share, ok := now.Floors[name]; ok && share < l.Floors[name] {
			found = append(found, fmt.Sprintf("%s is %.3f, below its floor of %.3f", name, share, l.Floors[name]))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(l.Ceilings)) {
		if now.Ceilings[name] > l.Ceilings[name] {
			found = append(found, fmt.Sprintf("%s is %d, above its ceiling of %d", name, now.Ceilings[name], l.Ceilings[name]))
		}
	}
	return found
}

func checkFloors(path string, b *board) error {
	committed, err := readFloors(path)
	if err != nil {
		return err
	}
	var problems []error
	for _, r := range b.rows {
		if l, ok := committed[r.name]; ok {
			for _, breach := range l.breaches(measure(r)) {
				problems = append(problems, fmt.Errorf("%s: %s", r.name, breach))
			}
		} else if !r.variant {
			problems = append(problems, fmt.Errorf("%s: it has no floors in %s: %s", r.name, path, renew))
		}
		delete(committed, r.name)
	}
	for _, name := range slices.Sorted(maps.Keys(committed)) {
		if !b.leftOut(name) {
			problems = append(problems, fmt.Errorf("%s: it has floors but no cases: restore them, or %s", name, renew))
		}
	}
	return errors.Join(problems...)
}

// writeFloors keeps the floors of the rows that were left out.
func writeFloors(path string, b *board) error {
	committed, err := readFloors(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	maps.DeleteFunc(committed, func(name string, _ limits) bool { return !b.leftOut(name) })
	for _, r := range b.rows {
		if !r.variant {
			committed[r.name] = measure(r)
		}
	}
	text, err := json.MarshalIndent(committed, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

// leftOut reports whether there is a good reason for a row not to have been scored.
func (b *board) leftOut(row string) bool {
	return !matches(b.options.rows, row) || slices.Contains(b.skipped, row)
}

func readFloors(path string) (map[string]limits, error) {
	committed := map[string]limits{}
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &committed)
	}
	if err != nil {
		return committed, fmt.Errorf("read the floors in %s: %w", path, err)
	}
	return committed, nil
}
