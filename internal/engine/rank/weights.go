package rank

import "maps"

// UnseenCause names the score of a cause that is no candidate.
const UnseenCause = "a cause that cannot be seen"

// weights are fitted by the scoreboard, as docs/benchmarks.md describes.
var weights = map[string]float64{
	"harm in its metrics":     1.7,
	"its traces":              3.7,
	"its logs":                0.3,
	"its resources":           0.7,
	"its other metrics":       0.9,
	"a mechanism fired":       6.1,
	"a change just before":    4.6,
	"explains others' harm":   1.1,
	"named in others' errors": 0.4,
	"a store that moved":      2.9,
	"its tenants suffer":      2,
	"a victim of another":     -1.9,
	"unrelated to the alert":  -1.7,
	UnseenCause:               1,

	"at any time":            -3.3,
	"an alert is firing":     1.4,
	"the worst harm":         2.4,
	"how many suffer":        1.5,
	"the surest mechanism":   2.8,
	"the largest other move": 1.5,
}

// Weights returns a copy of the table.
func Weights() map[string]float64 { return maps.Clone(weights) }
