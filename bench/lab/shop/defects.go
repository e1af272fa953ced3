package shop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"runtime/debug"
	"sync"
	"syscall"
	"time"
)

// Defects are the names that a service understands. "none" mends whichever is on.
var Defects = []string{
	"none", "errors", "three_errors", "panics", "slow", "busy", "crash",
	"leak_memory", "exhaust_memory", "leak_files", "leak_connections", "short_timeout",
}

// defects is the one that is on, and what it has taken.
type defects struct {
	mu       sync.Mutex
	name     string
	requests int
	held     []io.Closer
	memory   [][]byte
}

func (s *service) switchOn(name string) {
	d := &s.defects
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, held := range d.held {
		held.Close()
	}
	if d.name == "short_timeout" {
		s.reload(usualTimeout)
	}
	d.name, d.requests, d.held, d.memory = name, 0, nil, nil
	debug.FreeOSMemory()
	switch name {
	case "short_timeout":
		s.reload(5 * time.Millisecond)
	case "crash":
		time.AfterFunc(2500*time.Millisecond, func() { panic("assignment to entry in nil map") })
	case "leak_files":
		s.limit(syscall.RLIMIT_NOFILE, 96)
	case "exhaust_memory":
		s.limit(syscall.RLIMIT_DATA, 400<<20)
	}
}

func (s *service) reload(timeout time.Duration) {
	s.timeout.Store(int64(timeout))
	s.metrics.reloaded.SetToCurrentTime()
	s.log.Info("configuration reloaded", "file", "/etc/shop/config.yaml")
}

func (s *service) limit(resource int, value uint64) {
	if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: value, Max: value}); err != nil {
		panic(err)
	}
}

// misbehave does to one request whatever the defect does.
func (s *service) misbehave(ctx context.Context) (err error) {
	d := &s.defects
	d.mu.Lock()
	d.requests++
	name, nth := d.name, d.requests
	d.mu.Unlock()
	switch {
	case name == "errors" && rand.IntN(2) == 0:
		return errors.New(`decode request: unknown field "currency"`)
	case name == "three_errors" && nth%20 == 1 && nth < 60:
		return io.ErrUnexpectedEOF
	case name == "panics" && rand.IntN(5) < 2:
		defer func() { err = fmt.Errorf("panic: %v", recover()) }()
		var discounts []int
		return fmt.Errorf("discount %d", discounts[nth%3])
	case name == "slow":
		time.Sleep(700 * time.Millisecond)
	case name == "busy":
		spin(ctx)
	case name == "leak_memory":
		time.Sleep(d.grow(768 << 10))
	case name == "exhaust_memory":
		d.grow(6 << 20)
	case name == "leak_files":
		d.hold(os.Open(os.DevNull))
	case name == "leak_connections":
		d.hold(s.borrow(context.Background()))
	}
	return nil
}

// spin costs more processor time than the service's one thread has for each request.
func spin(ctx context.Context) {
	sum := 0
	for i := 0; i < 400 && ctx.Err() == nil; i++ {
		for range 200_000 {
			sum += rand.IntN(2)
		}
	}
}

// grow returns the pause of a request that scans all that has leaked.
func (d *defects) grow(bytes int) time.Duration {
	block := make([]byte, bytes)
	for i := 0; i < bytes; i += 4096 {
		block[i] = 1
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.memory = append(d.memory, block)
	return time.Duration(len(d.memory)) * 3 * time.Millisecond
}

func (d *defects) hold(resource io.Closer, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case err != nil:
	case d.name == "none":
		resource.Close()
	default:
		d.held = append(d.held, resource)
	}
}
