//go:build linux

package stack

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"korvus/internal/engine/signals"
)

// Where Prometheus listens inside the namespaces, and keeps its data.
const (
	PrometheusAddress = "127.0.0.1:9090"
	PrometheusData    = "/run/prometheus"
)

// warmUp lets the caches fill before anything is measured.
const warmUp = 25 * time.Second

func (s *Stack) startPrometheus(ctx context.Context) error {
	if err := s.Scrape(""); err != nil {
		return err
	}
	time.Sleep(warmUp)
	_, err := s.supervise(ctx, program{root: true, listens: PrometheusAddress, arguments: []string{
		"prometheus", "--config.file=" + s.Dir("exporters") + "/prometheus.yml", "--storage.tsdb.path=" + PrometheusData,
		"--web.listen-address=" + PrometheusAddress, "--web.enable-admin-api", "--scrape.timestamp-tolerance=25ms",
	}})
	return err
}

// Scrape makes every role a target of Prometheus but except.
func (s *Stack) Scrape(except string) error {
	type group struct {
		Targets []string          `json:"targets"`
		Labels  map[string]string `json:"labels"`
	}
	var groups []group
	for _, e := range s.exporters() {
		if e.role == except || e.name == "blackbox" {
			continue
		}
		labels := s.labels(e.role, e.name, e.port)
		if e.role == "node" {
			labels = map[string]string{"job": e.name + strings.Repeat("-exporter", s.Convention%2), "instance": fmt.Sprintf("%s:%d", s.Names["node"], e.port)}
		}
		groups = append(groups, group{[]string{fmt.Sprintf("%s:%d", s.Address(e.role), e.port)}, labels})
	}
	encoded, err := json.Marshal(groups)
	if err != nil {
		return err
	}
	return os.WriteFile(s.Dir("exporters")+"/targets.json", encoded, 0o644)
}

// Firing returns the alerts that fire now. Each StartsAt is when its condition
// began to hold.
func (s *Stack) Firing() ([]signals.Alert, error) {
	response, err := http.Get("http://" + PrometheusAddress + "/api/v1/rules?type=alert")
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer struct {
		Data struct {
			Groups []struct {
				Rules []struct {
					Query  string
					Alerts []struct {
						Labels, Annotations map[string]string
						State               string
						ActiveAt            time.Time
					}
				}
			}
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return nil, fmt.Errorf("read Prometheus's rules: %w", err)
	}
	var firing []signals.Alert
	for _, group := range answer.Data.Groups {
		for _, rule := range group.Rules {
			for _, a := range rule.Alerts {
				if a.State == "firing" {
					firing = append(firing, signals.Alert{Labels: a.Labels, Annotations: a.Annotations, StartsAt: a.ActiveAt, Expression: rule.Query})
				}
			}
		}
	}
	return firing, nil
}
