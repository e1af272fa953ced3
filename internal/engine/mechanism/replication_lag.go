package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/signals"
)

// A replica falls behind its primary.
func init() {
	register(Check{
		Name: "replication_lag", Trouble: deviation.Other,
		State:    "has fallen behind its primary",
		Mitigate: "Send reads that must be fresh to the primary until {name} has caught up.",
		Confirm: map[string]string{
			"mysql":  `mysql -h {name} -e "SHOW REPLICA STATUS"`,
			"redis":  "redis-cli -h {name} info replication",
			Anywhere: `psql -h {name} -c "SELECT now() - pg_last_xact_replay_timestamp(), pg_is_wal_replay_paused()"`,
		},
		signs: []sign{
			rose(signals.ReplicationLag, 3, 8, sure),
			above(signals.ReplicationLag, 60, likely),
			gone(signals.Replicating, sure),
			// The primary measures this too, but the replica is the one behind.
			rose(signals.ReplicaBacklog, 10, 16<<20, possible).unless(above(signals.ReplicationLag, 8, possible).on(every(signals.KindDatabase))),
		},
	})
}
