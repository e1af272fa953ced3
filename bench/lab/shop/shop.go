// Package shop is the demo's services as separate processes that keep their
// state in real stores, so that a fault in one spreads by itself.
package shop

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Port is where every service answers requests, and AdminPort where it serves
// metrics and takes defects.
const (
	Port      = 8080
	AdminPort = 8081
)

// Settings describe one process.
type Settings struct {
	Role    string
	Address string
	Version string
	// Hosts gives the host name of every role.
	Hosts map[string]string
	// Volume is where the service writes files.
	Volume string
	// Certificate is a PEM file with its key. With one, the service speaks TLS.
	Certificate string
	// Defect is switched on from the start, as that of a bad release is.
	Defect string
	// Dialect picks the names of the HTTP metrics.
	Dialect       int
	ClientMetrics bool
	JSONLogs      bool
}

type service struct {
	Settings
	log     *slog.Logger
	metrics *metrics
	defects defects
	// timeout bounds each call to a dependency. Reloading the config changes it.
	timeout atomic.Int64
	workers chan struct{}
	work    time.Duration
	handle  func(ctx context.Context, r *http.Request) error
	// borrow takes a connection from the service's pool, if it has one.
	borrow func(ctx context.Context) (io.Closer, error)
}

const usualTimeout = 2 * time.Second

// Run serves until the process is asked to end.
func Run(settings Settings) error {
	s := &service{Settings: settings, metrics: newMetrics(settings), workers: make(chan struct{}, 64), work: 4 * time.Millisecond}
	s.log = slog.New(slog.NewTextHandler(os.Stderr, nil))
	if s.JSONLogs {
		s.log = slog.New(slog.NewJSONHandler(os.Stderr, nil))
	}
	s.timeout.Store(int64(usualTimeout))
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	s.log.Info("starting", "version", s.Version)
	if err := s.assume(ctx); err != nil {
		return err
	}
	s.switchOn(s.Defect)

	admin := http.NewServeMux()
	admin.Handle("GET /metrics", s.metrics.handler())
	admin.HandleFunc("POST /defect/{name}", func(_ http.ResponseWriter, r *http.Request) { s.switchOn(r.PathValue("name")) })
	public := http.NewServeMux()
	public.HandleFunc("/healthz", func(http.ResponseWriter, *http.Request) {})
	public.Handle("/", s)

	failed := make(chan error, 2)
	server := &http.Server{Handler: public, ErrorLog: slog.NewLogLogger(s.log.Handler(), slog.LevelError)}
	go func() { failed <- s.listen(server, Port, s.Certificate) }()
	go func() { failed <- s.listen(&http.Server{Handler: admin}, AdminPort, "") }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
		s.log.Info("shutting down")
		return server.Shutdown(context.Background())
	}
}

func (s *service) listen(server *http.Server, port int, certificate string) error {
	// A new release listens beside the old one until that has drained.
	config := net.ListenConfig{Control: func(_, _ string, c syscall.RawConn) error {
		var err error
		return errors.Join(c.Control(func(fd uintptr) { err = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_REUSEPORT, 1) }), err)
	}}
	listener, err := config.Listen(context.Background(), "tcp", fmt.Sprintf("%s:%d", s.Address, port))
	if err != nil {
		return err
	}
	if certificate != "" {
		listener = tls.NewListener(listener, &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) {
			pair, err := tls.LoadX509KeyPair(certificate, certificate)
			return &pair, err
		}})
	}
	return server.Serve(listener)
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began, status := time.Now(), http.StatusOK
	if err := s.serve(r); err != nil {
		status = http.StatusInternalServerError
		s.log.Error("request failed", "path", r.URL.Path, "error", err)
	} else if rand.IntN(12) == 0 {
		s.log.Info("request served", "path", r.URL.Path, "ms", time.Since(began).Milliseconds())
	}
	w.WriteHeader(status)
	s.metrics.served(r, status, time.Since(began))
}

func (s *service) serve(r *http.Request) error {
	ctx, cancel := context.WithTimeout(r.Context(), time.Duration(s.timeout.Load()))
	defer cancel()
	select {
	case s.workers <- struct{}{}:
	case <-ctx.Done():
		return fmt.Errorf("wait for a worker: %w", ctx.Err())
	}
	time.Sleep(time.Duration(float64(s.work) * (0.6 + 0.4*rand.ExpFloat64())))
	<-s.workers
	if err := s.misbehave(ctx); err != nil {
		return err
	}
	return s.handle(ctx, r)
}

// A fresh connection for each call lets faults of names and routes bite at once.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func (s *service) call(ctx context.Context, role, path string) error {
	scheme, host := "http", s.Hosts[role]
	if role == "payments" {
		scheme = "https"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, fmt.Sprintf("%s://%s:%d%s", scheme, host, Port, path), nil)
	if err != nil {
		return err
	}
	began := time.Now()
	response, err := client.Do(request)
	if err != nil {
		s.metrics.called(host, "error", time.Since(began))
		return err
	}
	defer response.Body.Close()
	s.metrics.called(host, fmt.Sprint(response.StatusCode), time.Since(began))
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", host, response.Status)
	}
	return nil
}
