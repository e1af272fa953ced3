package recording

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"korvus/internal/engine/signals"
)

// The files of a recording. Each may also end in gzipSuffix.
const (
	metricsFile  = "metrics.csv"
	logsFile     = "logs.jsonl"
	tracesFile   = "traces.jsonl"
	callsFile    = "calls.csv"
	changesFile  = "changes.jsonl"
	manifestFile = "recording.json"
	gzipSuffix   = ".gz"
)

var fileNames = []string{metricsFile, logsFile, tracesFile, callsFile, changesFile, manifestFile}

// reader fills one Telemetry. Each file has a field of its own there, so files are read at once.
type reader struct {
	source    string
	manifest  manifest
	telemetry signals.Telemetry

	metricsCut, notesCut, logsCut, spansCut, changesCut, kindsCut string
}

// Read returns all that the recording in dir holds. Logs, spans and changes
// come in order of time, whatever their order in the files.
func Read(ctx context.Context, dir string) (*signals.Telemetry, error) {
	files, err := list(dir)
	if err != nil {
		return nil, err
	}
	r := &reader{source: New(dir).Name()}
	if err := readFile(ctx, dir, files[manifestFile], r.readManifest); err != nil {
		return nil, err
	}
	parts := []struct {
		name  string
		parse func(io.Reader) error
	}{
		{metricsFile, r.readMetrics}, {logsFile, r.readLogs}, {tracesFile, r.readSpans},
		{callsFile, r.readCalls}, {changesFile, r.readChanges},
	}
	// Every file is read to its end, so the same folder always gives the same error.
	errs := make([]error, len(parts))
	var group sync.WaitGroup
	for i, part := range parts {
		group.Go(func() { errs[i] = readFile(ctx, dir, files[part.name], part.parse) })
		if files[part.name] != "" && r.manifest.Version == 0 {
			r.telemetry.Queries = append(r.telemetry.Queries, signals.Query{Source: r.source, Query: part.name})
		}
	}
	group.Wait()
	if err := cmp.Or(errs...); err != nil {
		return nil, err
	}
	if t := &r.telemetry; t.Empty() && len(t.Calls) == 0 && len(t.Changes) == 0 {
		return nil, fmt.Errorf("%s holds no telemetry: point --recording at a folder with rows in %s, %s or %s, or make one with korvus record",
			dir, metricsFile, logsFile, tracesFile)
	}
	for _, cut := range []string{r.metricsCut, r.notesCut, r.logsCut, r.spansCut, r.changesCut, r.kindsCut} {
		if cut != "" {
			r.telemetry.Cuts = append(r.telemetry.Cuts, cut)
		}
	}
	return &r.telemetry, nil
}

// list maps each of fileNames to the name that it has in dir.
func list(dir string) (map[string]string, error) {
	info, err := os.Stat(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("the folder %q does not exist: check the path, or make a recording with korvus record", dir)
	case err == nil && !info.IsDir():
		return nil, fmt.Errorf("%s is a file, but a recording is a folder: give the folder that holds it", dir)
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("list the recording: %w", err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		name := strings.TrimSuffix(strings.ToLower(entry.Name()), gzipSuffix)
		if !slices.Contains(fileNames, name) {
			continue
		}
		if other := files[name]; other != "" {
			return nil, fmt.Errorf("%s holds both %s and %s: remove the one that is out of date", dir, other, entry.Name())
		}
		files[name] = entry.Name()
	}
	return files, nil
}

// names keeps one copy of each string that a file repeats.
type names map[string]string

func (n names) intern(text string) string {
	if text == "" {
		return ""
	}
	kept, ok := n[text]
	if !ok {
		kept = strings.Clone(text)
		n[kept] = kept
	}
	return kept
}
