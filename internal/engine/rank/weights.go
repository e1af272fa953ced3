package rank

import "maps"

// UnseenCause names the score of a cause that is no candidate.
const UnseenCause = "a cause that cannot be seen"

// weights are fitted by the scoreboard, as docs/benchmarks.md describes.
var weights = map[string]float64{
	"harm in its metrics":     1.6,
	"its traces":              3.1,
	"its logs":                0.7,
	"its resources":           0.8,
	"its other metrics":       1.3,
	"a mechanism fired":       4.8,
	"a change just before":    4.1,
	"explains others' harm":   1,
	"named in others' errors": 0.8,
	"a store that moved":      2.5,
	"its tenants suffer":      2,
	"a victim of another":     -2.4,
	"unrelated to the alert":  -1,
	UnseenCause:               1,

	"at any time":            -3,
	"an alert is firing":     1.4,
	"the worst failures":     2.6,
	"the worst slowness":     1.7,
	"how many suffer":        1.6,
	"the surest mechanism":   2.3,
	"the largest other move": 1.4,
}

// Weights returns a copy of the table.
func Weights() map[string]float64 { return maps.Clone(weights) }
