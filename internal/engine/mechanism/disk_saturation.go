package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// A disk is asked for more than it can serve.
func init() {
	register(Check{
		Name: "disk_saturation", Trouble: deviation.IO,
		Explains: []report.Mechanism{"slow_queries"},
		State:    "is held up by a busy disk",
		Mitigate: "Pause the backup, compaction or batch job that uses the disk of {name}.",
		Confirm: map[string]string{
			Anywhere: "iostat -x 1 5",
		},
		signs: []sign{
			// The one that keeps the disk busy, or cannot do without it, says more than its host.
			busyDisk.where(isNode).unless(needsDisk.on(tenants)),
			together(sure, busyDisk.on(hosts), needsDisk),
			busyDisk.where(isProcess),
			rose(signals.DiskTraffic, 10, 20<<20, possible),
		},
	})
}

var (
	busyDisk  = together(likely, above(signals.DiskBusy, 0.85, possible), rose(signals.DiskBusy, 1.5, 0, possible))
	needsDisk = anyOf(rose(signals.DiskTraffic, 3, 2<<20, possible), anyOf(slower, busier).where(isDatabase))
)
