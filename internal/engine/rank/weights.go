package rank

import "maps"

// UnseenCause names the score of a cause that is no candidate.
const UnseenCause = "a cause that cannot be seen"

// weights are fitted by the scoreboard, as docs/benchmarks.md describes.
var weights = map[string]float64{
	"harm in its metrics":     1.9,
	"its traces":              3,
	"its logs":                0.6,
	"its resources":           0.9,
	"its other metrics":       1.3,
	"a mechanism fired":       4.9,
	"a change just before":    4.2,
	"explains others' harm":   0.9,
	"named in others' errors": 0.8,
	"a store that moved":      2.6,
	"its tenants suffer":      2,
	"a victim of another":     -2.2,
	"unrelated to the alert":  -0.9,
	UnseenCause:               1.2,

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
