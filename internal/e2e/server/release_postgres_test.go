package server_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"korvus/internal/testserver"
	"korvus/internal/testserver/expect"
)

func TestEachReleasesPostgresDumpOpens(t *testing.T) {
	t.Parallel()
	postgres := testserver.Postgres(t)
	onEachRelease(t, func(t *testing.T, r release) {
		url := postgres.Database(t)
		restore := exec.Command(postgres.Program(t, "psql"), "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--single-transaction", "--file=-", url)
		restore.Stdin = strings.NewReader(dumpFor(t, url, r.read(t, "postgres/korvus.sql")))
		if output, err := restore.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		r.reopen(t, url)
	})
}

// dumpFor returns a dump as the release would have left it on this server, which may be older and lack pgvector.
func dumpFor(t *testing.T, url, dump string) string {
	conn := expect.Must(pgx.Connect(t.Context(), url))(t)
	defer conn.Close(t.Context())
	has := func(catalogue, name string) (found bool) {
		expect.Equal(t, nil, conn.QueryRow(t.Context(), "SELECT count(*) > 0 FROM "+catalogue+" WHERE name = $1", name).Scan(&found))
		return found
	}
	// Only recent minor versions of psql know these commands.
	dump = regexp.MustCompile(`(?m)^\\(un)?restrict .*$`).ReplaceAllString(dump, "")
	for _, setting := range regexp.MustCompile(`(?m)^SET (\w+) = .*;$`).FindAllStringSubmatch(dump, -1) {
		if !has("pg_settings", setting[1]) {
			dump = strings.Replace(dump, setting[0], "", 1)
		}
	}
	if has("pg_available_extensions", "vector") {
		return dump
	}
	return withoutPgvector(t, dump)
}

// withoutPgvector keeps the embeddings as bytes, as the store does where it cannot enable the extension.
func withoutPgvector(t *testing.T, dump string) string {
	dump = regexp.MustCompile(`(?m)^(CREATE EXTENSION IF NOT EXISTS|COMMENT ON EXTENSION) vector .*$`).ReplaceAllString(dump, "")
	dump = strings.Replace(dump, "embedding public.vector", "embedding bytea", 1)
	rows := regexp.MustCompile(`(?ms)^COPY public\.doc_vectors .*?^\\\.$`).FindString(dump)
	return strings.Replace(dump, rows, regexp.MustCompile(`(?m)\[.*\]$`).ReplaceAllStringFunc(rows, func(vector string) string {
		var values []float32
		expect.Equal(t, nil, json.Unmarshal([]byte(vector), &values))
		return fmt.Sprintf(`\\x%x`, expect.Must(binary.Append(nil, binary.LittleEndian, values))(t))
	}), 1)
}
