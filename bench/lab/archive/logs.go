package archive

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"time"

	"korvus/internal/engine/signals"
)

type logRecord struct {
	Time      time.Time `json:"time"`
	Service   string    `json:"service"`
	Namespace string    `json:"namespace,omitempty"`
	Cluster   string    `json:"cluster,omitempty"`
	Level     string    `json:"level,omitempty"`
	TraceID   string    `json:"trace_id,omitempty"`
	Line      string    `json:"line"`
}

func saveLogs(path string, lines []signals.LogLine) error {
	byTime := slices.SortedStableFunc(slices.Values(lines), func(a, b signals.LogLine) int { return a.Time.Compare(b.Time) })
	return writeCompressed(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		for _, l := range byTime {
			// Finer digits are noise, which does not compress.
			at := l.Time.UTC().Truncate(time.Millisecond)
			if err := encoder.Encode(logRecord{at, l.Service.Name, l.Service.Namespace, l.Service.Cluster, l.Level, l.TraceID, l.Line}); err != nil {
				return err
			}
		}
		return nil
	})
}

func readLogs(path string) (lines []signals.LogLine, err error) {
	err = readCompressed(path, func(r io.Reader) error {
		for decoder := json.NewDecoder(r); ; {
			var l logRecord
			if err := decoder.Decode(&l); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			service := signals.Service{Name: l.Service, Namespace: l.Namespace, Cluster: l.Cluster}
			lines = append(lines, signals.LogLine{Time: l.Time, Service: service, Line: l.Line, Level: l.Level, TraceID: l.TraceID})
		}
	})
	return lines, err
}
