package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"korvus/internal/engine/signals"
	"korvus/internal/engine/table"
)

const formatVersion = 1

// manifest is recording.json: what the other files have no place for.
type manifest struct {
	Version int       `json:"version"`
	At      time.Time `json:"at,omitzero"`
	// TimeZone is the offset of times that name none.
	TimeZone    string          `json:"time_zone,omitempty"`
	Queries     []signals.Query `json:"queries,omitempty"`
	Failures    []string        `json:"failures,omitempty"`
	LogsSampled bool            `json:"logs_sampled,omitempty"`
	Cuts        []string        `json:"cuts,omitempty"`
	// Origins are the queries that columns and rows refer to by number, from 1.
	Origins []signals.Query        `json:"origins,omitempty"`
	Columns map[string]columnNotes `json:"columns,omitempty"`
}

func (r *reader) readManifest(text io.Reader) error {
	m := &r.manifest
	if err := json.NewDecoder(text).Decode(m); err != nil {
		return fmt.Errorf("mend or remove this file, which is optional: %w", err)
	}
	if m.Version > formatVersion {
		return fmt.Errorf("format version %d is newer than this Korvus reads (%d): upgrade Korvus", m.Version, formatVersion)
	}
	if _, err := table.ParseTime("2000-01-01T00:00:00", m.TimeZone); err != nil && m.TimeZone != "" {
		return fmt.Errorf("time_zone %q is not an offset: write UTC or one such as +02:00", m.TimeZone)
	}
	r.telemetry.At = m.At.UTC()
	r.telemetry.Coverage = signals.Coverage{Queries: m.Queries, Failures: m.Failures, Cuts: m.Cuts, LogsSampled: m.LogsSampled}
	return nil
}

// parseTime adds the remedy that only a recording has for a time without a zone.
func parseTime(text, zone string) (time.Time, error) {
	t, err := table.ParseTime(text, zone)
	if errors.Is(err, table.ErrNoZone) {
		err = fmt.Errorf(`%w, or put {"time_zone": "UTC"} in %s`, err, manifestFile)
	}
	return t, err
}

// origin returns the numbered query, or else the place in this recording.
func (r *reader) origin(number int, place string) signals.Origin {
	if number < 1 || number > len(r.manifest.Origins) {
		return signals.Origin{Source: r.source, Query: place}
	}
	return signals.Origin(r.manifest.Origins[number-1])
}

// sharedOrigins returns a lookup that gives the rows of one query one pointer.
func (r *reader) sharedOrigins(file string) func(number int) *signals.Origin {
	shared := map[int]*signals.Origin{}
	return func(number int) *signals.Origin {
		if shared[number] == nil {
			shared[number] = new(r.origin(number, file))
		}
		return shared[number]
	}
}
