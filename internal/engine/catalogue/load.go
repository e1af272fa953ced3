package catalogue

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"korvus/internal/engine/bounded"
)

const maxFileBytes = 1 << 20

// Load returns the built-in catalogue with a team's own exporters first. A path is a
// file, or a folder of .yaml and .yml files. Each line of an error begins with its file.
func Load(paths ...string) (*Catalogue, error) {
	var own []*Exporter
	var problems []error
	report := func(file string, err error) {
		for line := range strings.SplitSeq(err.Error(), "\n") {
			problems = append(problems, fmt.Errorf("%s: %s", file, line))
		}
	}
	for _, path := range paths {
		files, err := filesAt(path)
		if err != nil {
			report(path, err)
		}
		for _, file := range files {
			if exporter, err := loadFile(file); err != nil {
				report(file, err)
			} else {
				own = append(own, exporter)
			}
		}
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return Builtin().With(own...), nil
}

func filesAt(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, nil //nolint:nilerr // Opening it gives the same error.
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return nil, fmt.Errorf("list the folder: %w", errors.Unwrap(err))
	}
	var files []string
	for _, entry := range entries {
		// Editors and macOS leave hidden files beside the real ones.
		extension := strings.ToLower(filepath.Ext(entry.Name()))
		if (extension == ".yaml" || extension == ".yml") && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	if len(files) == 0 {
		return nil, errors.New("the folder holds no .yaml or .yml file")
	}
	return files, nil
}

func loadFile(path string) (*Exporter, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("open the file: %w", errors.Unwrap(err))
	}
	defer file.Close()
	text, err := bounded.Read(file, maxFileBytes, fmt.Errorf("the file is larger than the limit of %d MiB", maxFileBytes>>20))
	if err != nil {
		return nil, err
	}
	return Parse(text)
}
