package mechanism

import (
	"strings"

	"korvus/internal/engine/deviation"
)

// A service's own code fails.
func init() {
	register(Check{
		Name: "code_error", Trouble: deviation.Errors,
		State:    "fails in its own code",
		Mitigate: "Turn off or route around the failing operation of {name}. If it was changed lately, roll that back.",
		Confirm: map[string]string{
			Kubernetes: "kubectl -n {namespace} logs deployment/{name} --tail=200",
			Anywhere:   "journalctl -u {name} -n 100 --no-pager",
		},
		signs: []sign{
			logged(likely, defectPhrases...).where(isService),
			moved(possible, func(d *deviation.Deviation) bool { return d.Failure != nil && d.Caller == nil }),
			moved(possible, func(d *deviation.Deviation) bool {
				return d.Lines != nil && d.Harm && strings.Contains(strings.ToLower(d.Lines.Example.Line), "exception")
			}).unless(loggedCalling(possible, "timeout", "timed out", "connect", "unavailable")),
		},
	})
}

// defectPhrases are errors that no dependency can cause.
var defectPhrases = []string{
	"panic", "runtime error", "nil pointer", "nullpointer", "nullreference", "out of range", "outofbounds", "typeerror", "keyerror",
	"attributeerror", "referenceerror", "nomethoderror", "division by zero", "divide by zero", "classcastexception", "assertionerror",
}
