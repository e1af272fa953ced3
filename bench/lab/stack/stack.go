//go:build linux

package stack

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"text/template"
	"time"

	"golang.org/x/sync/errgroup"

	"korvus/bench/lab/shop"
	"korvus/internal/engine/signals"
)

// Stack is a running stack. It ends with the process that started it.
type Stack struct {
	Plan
	Load *Load

	logs      logs
	authority *authority
	mu        sync.Mutex
	running   map[string]*process
}

// FirstVersion is the release that every service starts with.
const FirstVersion = "1.8.0"

//go:embed config
var configs embed.FS

// Start returns once everything answers and load is flowing. It must be called
// in a process that is Isolated. With echo, it prints what the processes print.
func Start(ctx context.Context, plan Plan, echo bool) (*Stack, error) {
	if !Isolated() {
		return nil, errors.New("the stack starts only in namespaces of its own")
	}
	s := &Stack{Plan: plan, running: map[string]*process{}, logs: logs{echo: echo}}
	start := func(roles ...string) func() error {
		return func() error {
			var group errgroup.Group
			for _, role := range roles {
				group.Go(func() error { return s.Start(ctx, role) })
			}
			return group.Wait()
		}
	}
	steps := []func() error{
		s.furnish, s.writeConfigs, s.startAuthority, s.createStores,
		start("postgres", "mariadb", "redis", "rabbitmq"),
		func() error { return s.fillStores(ctx) },
		start("replica", "pgbouncer", "payments", "tax"),
		start("catalog", "checkout", "inventory", "shipping", "reports", "storefront", "proxy"),
		func() error { s.Load = startLoad(ctx, plan); return s.startExporters(ctx) },
		func() error { return s.startPrometheus(ctx) },
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// writeConfigs renders each config/ROLE.FILE into that role's folder.
func (s *Stack) writeConfigs() error {
	templates, err := template.ParseFS(configs, "config/*")
	if err != nil {
		return err
	}
	for _, t := range templates.Templates() {
		role, file, _ := strings.Cut(t.Name(), ".")
		var text strings.Builder
		if err := t.Execute(&text, s.Plan); err != nil {
			return err
		}
		if err := os.WriteFile(s.Dir(role)+"/"+file, []byte(text.String()), 0o644); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stack) startExporters(ctx context.Context) error {
	var group errgroup.Group
	for _, e := range s.exporters() {
		if e.line != "" {
			group.Go(func() error {
				_, err := s.supervise(ctx, s.exporterProgram(e))
				return err
			})
		}
	}
	return group.Wait()
}

// Start starts a role that is not running.
func (s *Stack) Start(ctx context.Context, role string) error {
	return s.Release(ctx, role, FirstVersion, "")
}

// Release starts a version of the role, and then lets any earlier one drain.
func (s *Stack) Release(ctx context.Context, role, version, defect string) error {
	started, err := s.supervise(ctx, s.program(role, version, defect))
	if err != nil {
		return err
	}
	if old := s.swap(role, started); old != nil {
		time.Sleep(time.Second)
		old.stop(syscall.SIGTERM)
	}
	return nil
}

// Stop ends the role's process with a signal, and leaves it stopped.
func (s *Stack) Stop(role string, signal syscall.Signal) {
	if old := s.swap(role, nil); old != nil {
		old.stop(signal)
	}
}

func (s *Stack) swap(role string, next *process) *process {
	s.mu.Lock()
	defer s.mu.Unlock()
	old := s.running[role]
	s.running[role] = next
	return old
}

// Signal sends a signal to the role's processes.
func (s *Stack) Signal(role string, signal syscall.Signal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.running[role].signal(signal)
}

// SwitchOn gives a running service one of shop.Defects.
func (s *Stack) SwitchOn(ctx context.Context, role, defect string) error {
	return await(ctx, role, func() error {
		response, err := http.Post(fmt.Sprintf("http://%s:%d/defect/%s", s.Address(role), shop.AdminPort, defect), "", nil)
		if err != nil {
			return err
		}
		return response.Body.Close()
	})
}

// Logs returns every line so far.
func (s *Stack) Logs() []signals.LogLine {
	s.logs.mu.Lock()
	defer s.logs.mu.Unlock()
	return slices.Clone(s.logs.lines)
}
