package cluster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/golang/snappy"
	"google.golang.org/protobuf/encoding/protowire"
)

// prometheus is a server of our own, which scrapes nothing.
type prometheus struct {
	url, dataDir string
	stop         func()
}

func startPrometheus(ctx context.Context, dir string) (*prometheus, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("find a port for Prometheus: %w", err)
	}
	address := listener.Addr().String()
	listener.Close()
	running, cancel := context.WithCancel(ctx)
	exited := make(chan struct{})
	p := &prometheus{url: "http://" + address, dataDir: filepath.Join(dir, "data"), stop: func() { cancel(); <-exited }}
	var log bytes.Buffer
	cmd := exec.CommandContext(running, "prometheus", "--config.file="+os.DevNull, "--web.listen-address="+address,
		"--web.enable-remote-write-receiver", "--web.enable-admin-api", "--storage.tsdb.path="+p.dataDir, "--storage.tsdb.retention.time=10y",
		// The head refuses samples that are older than half a block.
		"--storage.tsdb.min-block-duration=30d", "--storage.tsdb.max-block-duration=30d")
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &log, &log
	if err := cmd.Start(); err != nil {
		cancel()
		return nil, fmt.Errorf("start Prometheus, which .ci/install installs: %w", err)
	}
	go func() {
		_ = cmd.Wait() // It is killed in the end, so its status says nothing.
		cancel()
		close(exited)
	}()
	waiting, stopWaiting := context.WithTimeout(running, time.Minute)
	defer stopWaiting()
	for {
		if _, err = p.send(waiting, http.MethodGet, "/-/ready", nil); err == nil {
			return p, nil
		}
		select {
		case <-waiting.Done():
			p.stop()
			return nil, fmt.Errorf("wait for Prometheus: %w\n%s", err, &log)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (p *prometheus) send(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, p.url+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s: %s", response.Status, reply)
	}
	return reply, err
}

// write sends the series by remote write 1.0, whose field numbers these are.
func (p *prometheus) write(ctx context.Context, all []*series) error {
	for batch := range slices.Chunk(all, 100) {
		var request []byte
		for _, s := range batch {
			var encoded []byte
			labels := s.labels.with("__name__", s.name).all()
			for _, name := range slices.Sorted(maps.Keys(labels)) {
				encoded = field(encoded, 1, field(field(nil, 1, []byte(name)), 2, []byte(labels[name])))
			}
			for _, sample := range s.samples {
				value := protowire.AppendFixed64(protowire.AppendTag(nil, 1, protowire.Fixed64Type), math.Float64bits(sample.value))
				encoded = field(encoded, 2, protowire.AppendVarint(protowire.AppendTag(value, 2, protowire.VarintType), uint64(sample.millis)))
			}
			request = field(request, 1, encoded)
		}
		if _, err := p.send(ctx, http.MethodPost, "/api/v1/write", snappy.Encode(nil, request)); err != nil {
			return err
		}
	}
	return nil
}

func field(message []byte, number protowire.Number, value []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(message, number, protowire.BytesType), value)
}

// presence is when a query returned one series.
type presence struct {
	labels map[string]string
	times  []time.Time
}

func (p *prometheus) queryRange(ctx context.Context, query string, from, to time.Time, every time.Duration) ([]presence, error) {
	arguments := url.Values{"query": {query}, "start": {from.Format(time.RFC3339)}, "end": {to.Format(time.RFC3339)}, "step": {fmt.Sprint(every.Seconds())}}
	body, err := p.send(ctx, http.MethodGet, "/api/v1/query_range?"+arguments.Encode(), nil)
	if err != nil {
		return nil, err
	}
	var reply struct {
		Data struct {
			Result []struct {
				Metric map[string]string
				// Only the time of each pair is read.
				Values [][1]int64
			}
		}
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, err
	}
	found := make([]presence, len(reply.Data.Result))
	for i, result := range reply.Data.Result {
		found[i].labels = result.Metric
		for _, value := range result.Values {
			found[i].times = append(found[i].times, time.Unix(value[0], 0).UTC())
		}
	}
	return found, nil
}
