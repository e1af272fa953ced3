//go:build linux

package stack

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

const isolatedVariable = "KORVUS_LAB_ISOLATED"

// Isolated reports whether this process is the one that Isolate started.
func Isolated() bool { return os.Getenv(isolatedVariable) != "" }

// Isolate runs this program again with a network, mounts and process table of
// its own. Nothing inside can reach the machine's network, and whatever it
// starts ends with it. The listener, which may be nil, becomes its file 3.
func Isolate(ctx context.Context, listener *os.File) error {
	if os.Geteuid() != 0 {
		return errors.New("the lab needs root, to make namespaces and mounts of its own")
	}
	command := exec.CommandContext(ctx, "/proc/self/exe", os.Args[1:]...)
	command.Env = append(os.Environ(), isolatedVariable+"=1", "PATH=/usr/lib/postgresql/15/bin:/usr/sbin:"+os.Getenv("PATH"))
	command.Stdout, command.Stderr, command.ExtraFiles = os.Stdout, os.Stderr, []*os.File{listener}
	command.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWNET | syscall.CLONE_NEWPID | syscall.CLONE_NEWUTS | syscall.CLONE_NEWIPC, Unshareflags: syscall.CLONE_NEWNS,
		Setsid: true, Pdeathsig: syscall.SIGKILL,
	}
	if err := command.Run(); ctx.Err() == nil {
		return err
	}
	return nil
}

// furnish makes the new namespaces usable.
func (s *Stack) furnish() error {
	if os.Getpid() != 1 {
		return errors.New("the stack starts only in the namespaces that Isolate makes")
	}
	err := errors.Join(
		syscall.Mount("proc", "/proc", "proc", 0, ""),
		syscall.Mount("tmpfs", "/run", "tmpfs", 0, ""),
		syscall.Mount("tmpfs", "/srv", "tmpfs", 0, "size=1m"),
		syscall.Sethostname([]byte(s.Names["node"])),
		run("ip", "link", "set", "lo", "up"),
	)
	for _, role := range append([]string{"exporters"}, Roles...) {
		err = errors.Join(err, os.MkdirAll(s.Dir(role), 0o755), os.Chown(s.Dir(role), nobody, nobody))
	}
	for _, volume := range []string{s.Volume("catalog"), s.Volume("checkout"), archiveVolume} {
		err = errors.Join(err, os.Mkdir(volume, 0o755), syscall.Mount("tmpfs", volume, "tmpfs", 0, "size=32m"))
	}
	err = errors.Join(err,
		os.WriteFile(archiveVolume+"/2025.tar", make([]byte, 32<<20*92/100), 0o600),
		os.WriteFile("/run/resolv.conf", []byte("nameserver 127.0.0.53\n"), 0o644),
		s.Resolve(""),
		syscall.Mount("/run/hosts", "/etc/hosts", "", syscall.MS_BIND, ""),
		syscall.Mount("/run/resolv.conf", "/etc/resolv.conf", "", syscall.MS_BIND, ""),
	)
	if err != nil {
		return fmt.Errorf("prepare the namespaces: %w", err)
	}
	return denyOtherNames()
}

// archiveVolume is nearly full from the start, and harms nobody.
const archiveVolume = "/srv/archive"

// Resolve makes every role's name resolve but that of except.
func (s *Stack) Resolve(except string) error {
	var hosts strings.Builder
	hosts.WriteString("127.0.0.1 localhost\n")
	for _, role := range Roles {
		if role != except {
			fmt.Fprintln(&hosts, s.Address(role), s.Names[role])
		}
	}
	return os.WriteFile("/run/hosts", []byte(hosts.String()), 0o644)
}

// denyOtherNames answers every DNS query with "no such name".
func denyOtherNames() error {
	socket, err := net.ListenPacket("udp", "127.0.0.53:53")
	if err != nil {
		return err
	}
	go func() {
		message := make([]byte, 1500)
		for {
			n, from, err := socket.ReadFrom(message)
			if err != nil {
				return
			}
			message[2], message[3] = 0x81, 0x83
			_, _ = socket.WriteTo(message[:n], from)
		}
	}()
	return nil
}

func run(program string, arguments ...string) error {
	if output, err := exec.Command(program, arguments...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", program, err, output)
	}
	return nil
}
