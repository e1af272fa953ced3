// Package eval scores investigations of recordings whose causes are known.
package eval

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"korvus/internal/engine/bounded"
	"korvus/internal/engine/signals"
	"korvus/internal/engine/table"
)

// MaxCasesBytes is the size of the largest cases.csv that is read.
const MaxCasesBytes = 4 << 20

// Case is one past incident, or a healthy stretch. An investigation is given all but Cause, TrueMechanism and Fault.
type Case struct {
	System       string    `json:"system"`
	Recording    string    `json:"recording"`
	At           time.Time `json:"at,omitzero"`
	AlertService string    `json:"alert_service,omitempty"`
	AlertMetric  string    `json:"alert_metric,omitempty"`
	// Cause is empty for a healthy case. In it and in TrueMechanism, | separates alternatives.
	Cause         string `json:"cause"`
	TrueMechanism string `json:"mechanism,omitempty"`
	Fault         string `json:"fault"`

	dir         string
	header, row []string
}

// Dir returns the path of the case's recording.
func (c Case) Dir() string { return c.dir }

// Cell returns what the case's row holds in any column, named in lower case with underscores.
func (c Case) Cell(column string) string {
	if i := slices.Index(c.header, column); i >= 0 {
		return c.row[i]
	}
	return ""
}

// ReadCases reads dir/cases.csv, and reports every bad row at once.
func ReadCases(dir string) ([]Case, error) {
	path := filepath.Join(dir, "cases.csv")
	text, err := readText(path)
	if err != nil {
		return nil, fmt.Errorf("read the list of cases, which needs the columns recording and cause: %w", err)
	}
	t, err := table.Open(strings.NewReader(text), "recording", func(cell string) bool { return columnName(cell) == "recording" })
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var header []string
	for _, cell := range t.Header {
		header = append(header, columnName(cell))
	}
	if header != nil && !slices.Contains(header, "cause") {
		return nil, fmt.Errorf("%s:%d: the header needs the columns recording and cause", path, t.HeaderLine)
	}
	// People who type the file leave out the optional cells at the end of a row.
	t.Ragged = true
	var cases []Case
	var problems []error
	if err := t.Each(func(line int, row []string) error {
		c, err := newCase(dir, header, slices.Clone(row))
		if err != nil {
			problems = append(problems, fmt.Errorf("%s:%d: %w", path, line, err))
		}
		cases = append(cases, c)
		return nil
	}); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(cases) == 0 {
		return nil, fmt.Errorf("%s lists no cases: add a row with a recording and its cause", path)
	}
	return cases, errors.Join(problems...)
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	tooLarge := fmt.Errorf("%s is larger than the limit of %d MiB", path, MaxCasesBytes>>20)
	text, err := bounded.Read(transform.NewReader(file, unicode.BOMOverride(unicode.UTF8.NewDecoder())), MaxCasesBytes, tooLarge)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)), err
}

func columnName(cell string) string { return strings.Join(strings.Fields(strings.ToLower(cell)), "_") }

func newCase(dir string, header, row []string) (Case, error) {
	c := Case{header: header, row: row}
	c.System, c.Fault = cmp.Or(c.Cell("system"), "unnamed"), cmp.Or(c.Cell("fault"), "unnamed")
	c.Recording, c.Cause, c.TrueMechanism = c.Cell("recording"), c.Cell("cause"), c.Cell("mechanism")
	c.AlertService, c.AlertMetric = c.Cell("alert_service"), c.Cell("alert_metric")
	if c.dir = filepath.FromSlash(c.Recording); !filepath.IsAbs(c.dir) {
		c.dir = filepath.Join(dir, c.dir)
	}
	if c.Recording == "" {
		return c, errors.New("the row needs a recording")
	}
	var err error
	if at := c.Cell("at"); at != "" {
		c.At, err = parseAt(at)
	}
	return c, cmp.Or(err, c.checkAnswers())
}

// parseAt takes a time as metrics.csv holds it, or as --at does.
func parseAt(text string) (time.Time, error) {
	if at, err := signals.ParseTime(text, time.Now()); err == nil {
		return at, nil
	}
	return table.ParseTime(text, "")
}
