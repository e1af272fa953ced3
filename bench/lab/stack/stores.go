//go:build linux

package stack

import (
	"context"
	"database/sql"
	"fmt"
	"strings"
)

func (s *Stack) createStores() error {
	return runAsNobody(
		"initdb --no-sync --auth=trust --username=postgres -D "+s.Dir("postgres")+"/data",
		"sed -i s,127.0.0.1/32,127.0.0.0/8, "+s.Dir("postgres")+"/data/pg_hba.conf",
		"mariadb-install-db --defaults-file="+s.Dir("mariadb")+"/my.cnf --skip-test-db",
	)
}

func (s *Stack) fillStores(ctx context.Context) error {
	psql := "psql -v ON_ERROR_STOP=1 -U postgres -h " + s.Address("postgres")
	if err := await(ctx, "PostgreSQL", func() error { return runAsNobody(psql + " -l") }); err != nil {
		return err
	}
	if err := run("mariadb", "--no-defaults", "--socket="+s.Dir("mariadb")+"/socket", "-e", "source "+s.Dir("mariadb")+"/schema.sql"); err != nil {
		return err
	}
	return runAsNobody(
		psql+" -f "+s.Dir("postgres")+"/schema.sql",
		"pg_basebackup --no-sync -c fast -R -U postgres -h "+s.Address("postgres")+" -D "+s.Dir("replica")+"/data",
	)
}

func runAsNobody(lines ...string) error {
	for _, line := range lines {
		if output, err := (program{arguments: strings.Fields(line)}).command().CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", line, err, output)
		}
	}
	return nil
}

// Database connects to postgres, replica or mariadb, as its administrator or as
// the shop. The shop package registers the drivers.
func (s *Stack) Database(role string, administrator bool) (*sql.DB, error) {
	if role == "mariadb" {
		user := map[bool]string{true: "root:root", false: "shop:shop"}[administrator]
		return sql.Open("mysql", user+"@tcp("+s.Endpoint(role)+")/shop?multiStatements=true")
	}
	user := map[bool]string{true: "postgres", false: "shop"}[administrator]
	return sql.Open("pgx", "postgres://"+user+"@"+s.Endpoint(role)+"/shop?sslmode=disable&default_query_exec_mode=simple_protocol")
}

// Redis runs one command on the cache.
func (s *Stack) Redis(command string) error {
	return run("redis-cli", append([]string{"-e", "-h", s.Address("redis")}, strings.Fields(command)...)...)
}
