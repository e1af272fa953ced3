package prometheus

import (
	"fmt"
	"testing"
	"time"

	"korvus/internal/testserver"
	"korvus/internal/testserver/promfixture"
)

// loadStores scrapes a Redis and a PostgreSQL exporter, which has so many settings, and a JVM.
func loadStores(t testing.TB, server testserver.Server, settings int) {
	t.Helper()
	load(t, server, 25*time.Minute, 30*time.Second, func(b *promfixture.Batch, at time.Time) {
		redis := promfixture.Labels{"job": "sessions-exporter", "instance": "10.0.0.1:9121"}
		postgres := promfixture.Labels{"job": "orders-db-exporter", "instance": "10.0.0.2:9187"}
		for _, exporter := range []promfixture.Labels{redis, postgres} {
			b.Set("up", exporter, at, 1)
			b.Set("process_resident_memory_bytes", exporter, at, 20e6)
		}
		b.Set("redis_up", redis, at, 1)
		b.Set("redis_memory_used_bytes", redis, at, 90e6)
		b.Set("redis_memory_max_bytes", redis, at, 100e6)
		b.Set("redis_connected_clients", redis, at, 12)
		b.Add("redis_keyspace_hits_total", redis, at, 90)
		b.Add("redis_keyspace_misses_total", redis, at, 30)

		b.Set("pg_up", postgres, at, 1)
		b.Set("pg_settings_max_connections", postgres, at, 100)
		for i := range settings {
			b.Set(fmt.Sprintf("pg_settings_option_%03d", i), postgres, at, 1)
		}
		for database, age := range map[string]float64{"orders": 600, "billing": 1, "postgres": 0} {
			l := postgres.With("datname", database)
			b.Set("pg_stat_database_numbackends", l, at, 20)
			b.Set("pg_stat_activity_max_tx_duration", l.With("state", "idle in transaction"), at, age)
			b.Set("pg_stat_activity_max_tx_duration", l.With("state", "idle"), at, 9000)
		}

		for instance, used := range map[string]float64{"a": 100e6, "b": 250e6} {
			for pool, limit := range map[string]float64{"Eden Space": 300e6, "Tenured Gen": 600e6, "Survivor Space": -1} {
				l := promfixture.Labels{"job": "api", "instance": instance, "area": "heap", "id": pool}
				b.Set("jvm_memory_used_bytes", l, at, used)
				b.Set("jvm_memory_max_bytes", l, at, limit)
			}
		}
	})
}
