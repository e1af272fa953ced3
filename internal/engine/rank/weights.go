package rank

import "maps"

// UnseenCause names the score of a cause that is no candidate.
const UnseenCause = "a cause that cannot be seen"

// weights are fitted by the scoreboard, as docs/benchmarks.md describes.
var weights = map[string]float64{
	"harm in its metrics":     2,
	"its traces":              2.9,
	"its logs":                1.6,
	"its resources":           1,
	"its other metrics":       1.6,
	"a mechanism fired":       3.7,
	"a change just before":    4.3,
	"explains others' harm":   1.3,
	"named in others' errors": 1.9,
	"a store that moved":      3.1,
	"its tenants suffer":      2,
	"a victim of another":     -2.1,
	"unrelated to the alert":  -1.3,
	UnseenCause:               1.4,

	"at any time":            -3.2,
	"an alert is firing":     1.3,
	"the worst failures":     1.9,
	"the worst slowness":     1.6,
	"how many suffer":        1.8,
	"the surest mechanism":   2.4,
	"the largest other move": 1.5,
}

// Weights returns a copy of the table.
func Weights() map[string]float64 { return maps.Clone(weights) }
