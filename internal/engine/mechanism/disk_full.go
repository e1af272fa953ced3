package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// A file system has no room, or no inodes, left.
func init() {
	register(Check{
		Name: "disk_full", Trouble: deviation.Saturation,
		Explains: []report.Mechanism{"process_down", "crash_loop", "code_error", "failing_probe", "slow_queries", "replication_lag"},
		State:    "has run out of disk space",
		Mitigate: "Grow the volume of {name}, or move old logs and temporary files off it. Never delete the files of a database.",
		Confirm: map[string]string{
			Kubernetes: "kubectl -n {namespace} describe pvc {part}",
			Anywhere:   "df -h {part}; df -i {part}",
		},
		signs: []sign{
			// The one that cannot write says more than its host.
			noRoom.where(isProcess),
			noRoom.where(isNode).unless(cannotWrite.on(tenants)),
			together(sure, cannotWrite, noRoom.on(hosts)),
			cannotWrite,
			together(likely, noRoom.on(hosts), anyOf(gone(signals.Alive, sure), harmed)).where(isDatabase).unless(cannotWrite.on(neighbours)),
		},
	})
}

var (
	noRoom      = anyOf(full(signals.DiskUsed, 0.99, sure), full(signals.InodesUsed, 0.99, sure), full(signals.DiskUsed, 0.97, likely))
	cannotWrite = anyOf(logged(sure, diskPhrases...), reported(sure, diskPhrases...))
	diskPhrases = []string{"no space left on device", "enospc", "disk full", "disk is full", "not enough space on the disk"}
)
