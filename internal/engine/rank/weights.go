package rank

import "maps"

// UnseenCause names the score of a cause that is no candidate.
const UnseenCause = "a cause that cannot be seen"

// weights are fitted by the scoreboard, as docs/benchmarks.md describes.
var weights = map[string]float64{
	"harm in its metrics":     0.5,
	"its traces":              1,
	"its logs":                0.5,
	"its resources":           0.5,
	"its other metrics":       0.5,
	"all its evidence":        1,
	"a mechanism fired":       5,
	"a change just before":    4,
	"explains others' harm":   0.7,
	"named in others' errors": 2,
	"a store that moved":      1,
	"its tenants suffer":      2,
	"a victim of another":     -1,
	"unrelated to the alert":  -2,
	UnseenCause:               2,

	"at any time":            -3,
	"an alert is firing":     2,
	"the harm came later":    1,
	"the worst harm":         3,
	"how many suffer":        2,
	"the surest mechanism":   3,
	"the largest other move": 1,
}

// Weights returns a copy of the table.
func Weights() map[string]float64 { return maps.Clone(weights) }
