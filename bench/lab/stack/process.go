//go:build linux

package stack

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"korvus/internal/engine/signals"
)

const nobody = 65534

// program is how to start one process.
type program struct {
	arguments []string
	env       []string
	// listens is the address that answers once it is ready.
	listens string
	// root is for the programs that do not refuse to run as root.
	root bool
	// logsAs is the service that its output is kept under, if it is kept.
	logsAs string
}

// process is a program that is started again when it exits, as an init system would.
type process struct {
	pid     atomic.Int64
	stopped atomic.Bool
	done    chan struct{}
}

const restartDelay = 6 * time.Second

func (s *Stack) supervise(ctx context.Context, p program) (*process, error) {
	running := &process{done: make(chan struct{})}
	command, err := s.spawn(p)
	if err != nil {
		return nil, err
	}
	running.pid.Store(int64(command.Process.Pid))
	go func() {
		defer close(running.done)
		for err := error(nil); err == nil; command, err = s.spawn(p) {
			running.pid.Store(int64(command.Process.Pid))
			_ = command.Wait()
			for waited := time.Duration(0); waited < restartDelay; waited += time.Second {
				if running.stopped.Load() {
					return
				}
				time.Sleep(time.Second)
			}
		}
	}()
	return running, await(ctx, p.arguments[0]+" on "+p.listens, func() error {
		connection, err := net.DialTimeout("tcp", p.listens, time.Second)
		if err == nil {
			connection.Close()
		}
		return err
	})
}

func (s *Stack) spawn(p program) (*exec.Cmd, error) {
	reader, writer, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	go s.logs.read(reader, p)
	command := p.command()
	command.Stdout, command.Stderr = writer, writer
	// nginx opens its own standard output by name.
	if err := writer.Chmod(0o666); err != nil {
		return nil, err
	}
	if err := command.Start(); err != nil {
		return nil, fmt.Errorf("%w: bench/lab/README.md lists the packages to install", err)
	}
	return command, nil
}

func (p program) command() *exec.Cmd {
	command := exec.Command(p.arguments[0], p.arguments[1:]...)
	command.Dir, command.Env = "/run", append([]string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C.UTF-8"}, p.env...)
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if !p.root {
		command.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return command
}

func (p *process) signal(signal syscall.Signal) { _ = syscall.Kill(-int(p.pid.Load()), signal) }

func (p *process) stop(signal syscall.Signal) {
	p.stopped.Store(true)
	p.signal(signal)
	<-p.done
}

func await(ctx context.Context, what string, try func() error) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	for {
		err := try()
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("wait for %s: %w", what, err)
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// logs keeps what the processes print, as a log shipper would.
type logs struct {
	mu    sync.Mutex
	lines []signals.LogLine
	echo  bool
}

func (l *logs) read(output *os.File, p program) {
	defer output.Close()
	for scanner := bufio.NewScanner(output); scanner.Scan(); {
		l.mu.Lock()
		if l.echo {
			fmt.Printf("%s %s: %s\n", p.arguments[0], p.logsAs, scanner.Text())
		}
		if p.logsAs != "" && scanner.Text() != "" {
			l.lines = append(l.lines, signals.LogLine{Time: time.Now().UTC().Truncate(time.Millisecond), Service: signals.Service{Name: p.logsAs}, Line: scanner.Text()})
		}
		l.mu.Unlock()
	}
}
