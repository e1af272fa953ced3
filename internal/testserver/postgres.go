package testserver

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// oldestPostgres is the oldest major version that Korvus supports.
const oldestPostgres = 15

// PostgresServer is a PostgreSQL that a test can stop and start again.
type PostgresServer struct {
	account   Account
	address   string
	programs  string
	log       *os.File
	cmd       *exec.Cmd
	databases atomic.Int32
}

// Postgres starts an empty PostgreSQL, which runs until the test ends.
func Postgres(t testing.TB) *PostgresServer {
	t.Helper()
	initdb, err := filepath.EvalSymlinks(Find(t, "initdb"))
	if err != nil {
		t.Fatal(err)
	}
	p := &PostgresServer{account: Unprivileged(t), address: FreeAddress(t), programs: filepath.Dir(initdb)}
	p.requireSupported(t)
	output, err := p.account.Command(initdb, "--pgdata=data", "--username=korvus", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync").CombinedOutput()
	if err != nil {
		t.Fatalf("initdb: %v\n%s", err, output)
	}
	if p.log, err = os.Create(filepath.Join(p.account.Dir, "server.log")); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.Stop()
		p.log.Close()
		if text, err := os.ReadFile(p.log.Name()); t.Failed() && err == nil {
			t.Logf("the log of postgres ends:\n%s", text[max(0, len(text)-4000):])
		}
	})
	p.Start(t)
	return p
}

// Program returns the path of one of the server's own programs. A pg_dump or psql from PATH may be of another version.
func (p *PostgresServer) Program(t testing.TB, name string) string {
	t.Helper()
	return Find(t, filepath.Join(p.programs, name))
}

func (p *PostgresServer) requireSupported(t testing.TB) {
	t.Helper()
	output, err := exec.Command(p.Program(t, "postgres"), "--version").Output()
	var major int
	if err == nil {
		_, err = fmt.Sscanf(string(output), "postgres (PostgreSQL) %d", &major)
	}
	if err != nil {
		t.Fatalf("read the version of postgres from %q: %v", output, err)
	}
	if major < oldestPostgres {
		lacking(t, fmt.Sprintf("PostgreSQL %d or later, and %s has %d", oldestPostgres, p.programs, major))
	}
}

// Database creates an empty database, and returns its URL.
func (p *PostgresServer) Database(t testing.TB) string {
	t.Helper()
	name := fmt.Sprint("test", p.databases.Add(1))
	if err := p.exec(t.Context(), "CREATE DATABASE "+name); err != nil {
		t.Fatal(err)
	}
	return p.url(name)
}

// Stop drops every connection, and returns once the server has exited.
func (p *PostgresServer) Stop() {
	if p.cmd != nil {
		_ = p.cmd.Process.Signal(os.Interrupt) // It may have exited already,
		_ = p.cmd.Wait()                       // and then its log says why.
		p.cmd = nil
	}
}

// Start runs a stopped server again, with its data and address, and returns once it is ready.
func (p *PostgresServer) Start(t testing.TB) {
	t.Helper()
	host, port, _ := net.SplitHostPort(p.address)
	cmd := p.account.Command(p.Program(t, "postgres"), "-D", "data", "-h", host, "-p", port, "-k", "", "-N", "400")
	cmd.Stdout, cmd.Stderr = p.log, p.log
	if err := cmd.Start(); err != nil {
		t.Fatalf("start postgres: %v", err)
	}
	p.cmd = cmd
	ctx, cancel := context.WithTimeout(t.Context(), readyTimeout)
	defer cancel()
	for p.exec(ctx, "SELECT 1") != nil {
		select {
		case <-ctx.Done():
			t.Fatalf("postgres was not ready within %s", readyTimeout)
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (p *PostgresServer) url(database string) string {
	return "postgres://korvus@" + p.address + "/" + database + "?sslmode=disable"
}

func (p *PostgresServer) exec(ctx context.Context, statement string) error {
	conn, err := pgx.Connect(ctx, p.url("postgres"))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
