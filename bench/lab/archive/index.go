package archive

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"
)

const indexFile = "cases.csv"

var columns = []string{"system", "set", "seed", "recording", "at", "fault", "cause", "mechanism", "alert"}

// publish moves the drafted folder into place, and replaces the run's rows.
func publish(ctx context.Context, dir, draft string, run Run) error {
	// Locking the folder itself leaves no lock file among the cases.
	lock := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("lock %s: %w", dir, err)
	}
	defer lock.Close()

	index := filepath.Join(dir, indexFile)
	rows, err := readRows(index)
	if err != nil {
		return err
	}
	recording := slices.Index(columns, "recording")
	rows = append(slices.DeleteFunc(rows, func(row []string) bool { return row[recording] == run.Name }), run.rows()...)
	slices.SortStableFunc(rows, func(a, b []string) int { return cmp.Compare(a[recording], b[recording]) })
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(slices.Insert(rows, 0, columns)); err != nil {
		return err
	}

	folder := filepath.Join(dir, run.Name)
	if err := os.RemoveAll(folder); err != nil {
		return err
	}
	if err := os.Rename(draft, folder); err != nil {
		return err
	}
	return renameio.WriteFile(index, text.Bytes(), 0o644)
}

func readRows(index string) ([][]string, error) {
	text, err := os.ReadFile(index)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", index, err)
	}
	if len(rows) == 0 || !slices.Equal(rows[0], columns) {
		return nil, fmt.Errorf("%s does not begin with the header %s: save into another folder", index, strings.Join(columns, ","))
	}
	return rows[1:], nil
}

func (r Run) rows() [][]string {
	system := SystemReal
	if r.Simulated {
		system = SystemSimulated
	}
	rows := make([][]string, len(r.Cases))
	for i, c := range r.Cases {
		alert := ""
		if len(c.Alerts) > 0 {
			alert = path.Join(r.Name, alertsFile(i))
		}
		rows[i] = []string{
			system, r.Set, strconv.FormatUint(r.Seed, 10), r.Name, c.At.UTC().Format(time.RFC3339Nano),
			c.Fault, strings.Join(c.Causes, "|"), strings.Join(c.Mechanisms, "|"), alert,
		}
	}
	return rows
}
