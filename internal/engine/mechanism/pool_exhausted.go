package mechanism

import (
	"korvus/internal/engine/deviation"
	"korvus/internal/engine/report"
	"korvus/internal/engine/signals"
)

// All of a client's pooled connections are in use.
func init() {
	register(Check{
		Name: "pool_exhausted", Trouble: deviation.Saturation, Inherited: true,
		Explains: []report.Mechanism{"code_error"},
		State:    "has no free connection in its pool",
		Mitigate: "Restart {name} to free leaked connections. Enlarge the pool only if the database is idle: behind a lock or slow queries that does harm.",
		Confirm: map[string]string{
			"pgbouncer": `psql -h {name} -p 6432 pgbouncer -c "SHOW POOLS"`,
			Anywhere:    `psql -c "SELECT application_name, state, count(*) FROM pg_stat_activity GROUP BY 1, 2"`,
		},
		signs: []sign{
			together(sure, full(signals.PoolUsed, 1, possible), waiting),
			waiting,
			loggedCalling(likely, "pool exhausted", "connection is not available", "queuepool limit", "connection pool timeout", "connection from the pool", "pool is full", "query_wait_timeout"),
		},
	})
}

var waiting = anyOf(rose(signals.PoolWaiters, 2, 2, likely), rose(signals.PoolWaits, 5, 1, possible))
