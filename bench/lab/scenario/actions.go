//go:build linux

package scenario

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"syscall"
	"time"

	"korvus/bench/lab/stack"
)

// move is a step with its role picked.
type move struct {
	Step
	role  string
	stack *stack.Stack
}

//nolint:unparam // All share one signature, though some cannot fail.
var actions = map[string]func(ctx context.Context, m move) (undo func() error, err error){
	"kill": func(ctx context.Context, m move) (func() error, error) {
		m.stack.Stop(m.role, syscall.SIGKILL)
		return func() error { return m.stack.Start(ctx, m.role) }, nil
	},
	"stop": func(ctx context.Context, m move) (func() error, error) {
		m.stack.Stop(m.role, syscall.SIGINT)
		return func() error { return m.stack.Start(ctx, m.role) }, nil
	},
	"freeze": func(_ context.Context, m move) (func() error, error) {
		m.stack.Signal(m.role, syscall.SIGSTOP)
		return func() error { m.stack.Signal(m.role, syscall.SIGCONT); return nil }, nil
	},
	"retire": func(_ context.Context, m move) (func() error, error) {
		m.stack.Load.Reports.Store(false)
		err := m.stack.Scrape(m.role)
		time.Sleep(6 * time.Second)
		m.stack.Stop(m.role, syscall.SIGTERM)
		return func() error { return nil }, err
	},
	"load": func(_ context.Context, m move) (func() error, error) {
		m.stack.Load.Scale(m.Amount)
		return func() error { m.stack.Load.Scale(100); return nil }, nil
	},
	"redis": func(_ context.Context, m move) (func() error, error) {
		return func() error { return m.stack.Redis(m.Undo) }, m.stack.Redis(m.Do)
	},
	"delay": func(_ context.Context, m move) (func() error, error) {
		return m.stack.Delay(m.role, time.Duration(m.Amount)*time.Millisecond)
	},
	"drop": func(_ context.Context, m move) (func() error, error) { return m.stack.Drop(m.role, m.Amount) },
	"forget_name": func(_ context.Context, m move) (func() error, error) {
		return func() error { return m.stack.Resolve("") }, m.stack.Resolve(m.role)
	},
	"expire_certificate": func(_ context.Context, m move) (func() error, error) {
		return func() error { return m.stack.Certify(stack.UsualValidity) }, m.stack.Certify(12 * time.Second)
	},
	"defect": defect, "release": release, "sql": execute, "hold": hold, "fill": fill,
}

// defect is mended by a restart where the step's undo says so, as a leak would be.
func defect(ctx context.Context, m move) (func() error, error) {
	return func() error {
		if m.Undo == "restart" {
			m.stack.Stop(m.role, syscall.SIGKILL)
			return m.stack.Start(ctx, m.role)
		}
		return m.stack.SwitchOn(ctx, m.role, "none")
	}, m.stack.SwitchOn(ctx, m.role, m.Do)
}

// release rolls a harmful version back, and leaves a good one in place.
func release(ctx context.Context, m move) (func() error, error) {
	version := fmt.Sprintf("1.%d.0", 9+rand.IntN(30))
	if m.Undo == "restart" {
		// The same version, so that only its behaviour is new.
		version = stack.FirstVersion
	}
	return func() error {
		if m.Mechanism == "" {
			return nil
		}
		return m.stack.Start(ctx, m.role)
	}, m.stack.Release(ctx, m.role, version, m.Do)
}

func execute(ctx context.Context, m move) (func() error, error) {
	db, err := m.stack.Database(m.role, true)
	if err != nil {
		return nil, err
	}
	db.SetMaxIdleConns(0)
	_, err = db.ExecContext(ctx, m.Do)
	return func() error {
		_, err := db.ExecContext(ctx, m.Undo)
		return errors.Join(err, db.Close())
	}, err
}

// hold keeps connections open after running a statement on each. Those that the
// server refuses keep trying, and so take any slot that comes free.
func hold(ctx context.Context, m move) (func() error, error) {
	db, err := m.stack.Database(m.role, false)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var holder sync.WaitGroup
	holder.Go(func() {
		for held := 0; ctx.Err() == nil; time.Sleep(60 * time.Millisecond) {
			if held >= max(1, m.Amount) {
				continue
			}
			if connection, err := db.Conn(ctx); err == nil {
				defer connection.Close()
				_, _ = connection.ExecContext(ctx, m.Do)
				held++
			}
		}
	})
	return func() error {
		cancel()
		holder.Wait()
		return db.Close()
	}, nil
}

func fill(_ context.Context, m move) (func() error, error) {
	file, err := os.Create(m.stack.Volume(m.role) + "/dump")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for block := make([]byte, 1<<20); err == nil; time.Sleep(250 * time.Millisecond) {
		_, err = file.Write(block)
	}
	if !errors.Is(err, syscall.ENOSPC) {
		return nil, err
	}
	return func() error { return os.Remove(file.Name()) }, nil
}
