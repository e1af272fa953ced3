package main

import (
	"hash/crc32"
	"regexp"
	"strconv"
	"strings"

	"korvus/internal/engine/signals"
	"korvus/internal/eval"
)

// A renaming gives a new name to the nth distinct metric of a recording, counted from 1.
type renaming func(recording, metric string, n int) string

// apply also renames the alert's metric, which would otherwise give its old name away.
func (rename renaming) apply(c *eval.Case, telemetry *signals.Telemetry) {
	names := map[string]string{}
	renamed := func(metric string) string {
		if _, ok := names[metric]; !ok {
			names[metric] = rename(c.Recording, metric, len(names)+1)
		}
		return names[metric]
	}
	for i := range telemetry.Series {
		telemetry.Series[i].Metric = renamed(telemetry.Series[i].Metric)
	}
	if c.AlertMetric != "" {
		c.AlertMetric = renamed(c.AlertMetric)
	}
}

func number(_, _ string, n int) string { return "m" + strconv.Itoa(n) }

// respell keeps to one spelling within a recording, as a team would.
func respell(recording, metric string, _ int) string {
	spellings := []func([]string) string{camelCase, glued, upperSnake}
	return spellings[crc32.ChecksumIEEE([]byte(recording))%uint32(len(spellings))](words(metric))
}

var (
	lowerThenUpper  = regexp.MustCompile(`([a-z\d])([A-Z])`)
	acronymThenWord = regexp.MustCompile(`([A-Z])([A-Z][a-z])`)
	word            = regexp.MustCompile(`[a-z\d]+`)
)

// words does not borrow the engine's splitter, since that is under test.
func words(metric string) []string {
	metric = strings.ReplaceAll(metric, "%", " percent ")
	metric = acronymThenWord.ReplaceAllString(lowerThenUpper.ReplaceAllString(metric, "$1 $2"), "$1 $2")
	return word.FindAllString(strings.ToLower(metric), -1)
}

func camelCase(words []string) string {
	var name strings.Builder
	for i, w := range words {
		if i > 0 {
			w = strings.ToUpper(w[:1]) + w[1:]
		}
		name.WriteString(w)
	}
	return name.String()
}

func glued(words []string) string { return strings.Join(words, "") }

func upperSnake(words []string) string { return strings.ToUpper(strings.Join(words, "_")) }
