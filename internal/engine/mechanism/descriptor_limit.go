package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// A process can open no more files or sockets.
func init() {
	register(Check{
		Name: "descriptor_limit", Trouble: deviation.Saturation,
		Explains: []report.Mechanism{"process_down", "code_error", "failing_probe", "network_delay"},
		State:    "has run out of file descriptors",
		Mitigate: "Restart {name} to free them, and raise its limit on open files until the leak is found.",
		Confirm: map[string]string{
			Kubernetes: "kubectl -n {namespace} exec deployment/{name} -- ls -l /proc/1/fd",
			Anywhere:   "lsof -c {name} | wc -l",
		},
		signs: []sign{
			full(signals.Descriptors, 0.95, sure),
			together(likely, full(signals.Descriptors, 0.7, possible), gone(signals.Scraped, possible)),
			loggedCalling(sure, "too many open files", "emfile"),
		},
	})
}
