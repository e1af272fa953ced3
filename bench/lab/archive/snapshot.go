package archive

import (
	"archive/tar"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
)

const metadataPath = "/api/v1/metadata"

func saveSnapshot(ctx context.Context, path string, run Run) error {
	var snapshot struct{ Name string }
	if err := ask(ctx, http.MethodPost, run.PrometheusURL, "/api/v1/admin/tsdb/snapshot", &snapshot); err != nil {
		return fmt.Errorf("take a snapshot, which needs --web.enable-admin-api: %w", err)
	}
	if !filepath.IsLocal(snapshot.Name) {
		return fmt.Errorf("take a snapshot: %q is not a folder's name", snapshot.Name)
	}
	folder := filepath.Join(run.DataDir, "snapshots", snapshot.Name)
	defer os.RemoveAll(folder)
	blocks, err := os.ReadDir(folder)
	if err != nil {
		return fmt.Errorf("find the snapshot, for which DataDir must be the server's --storage.tsdb.path: %w", err)
	}
	if len(blocks) == 0 {
		return errors.New("the snapshot is empty: the server holds no samples")
	}
	return writeCompressed(path, func(w io.Writer) error {
		files := tar.NewWriter(w)
		return errors.Join(files.AddFS(os.DirFS(folder)), files.Close())
	})
}

func saveMetadata(ctx context.Context, path string, run Run) error {
	metadata := run.Metadata
	if len(metadata) == 0 {
		if err := ask(ctx, http.MethodGet, run.PrometheusURL, metadataPath, &metadata); err != nil {
			return fmt.Errorf("read the metrics' metadata: %w", err)
		}
	}
	return writeCompressed(path, func(w io.Writer) error { return json.NewEncoder(w).Encode(metadata) })
}

// ask decodes the data of an answer from Prometheus's API.
func ask(ctx context.Context, method, server, path string, data any) error {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(server, "/")+path, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 500)) // The status says enough without it.
		return fmt.Errorf("%s answered %s: %s", request.URL, response.Status, reason)
	}
	return json.NewDecoder(response.Body).Decode(&struct{ Data any }{data})
}

func unpackSnapshot(path, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return readCompressed(path, func(r io.Reader) error {
		for files := tar.NewReader(r); ; {
			header, err := files.Next()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err == nil && header.Typeflag == tar.TypeReg {
				err = unpackFile(root, header.Name, files)
			}
			if err != nil {
				return err
			}
		}
	})
}

func unpackFile(root *os.Root, name string, content io.Reader) error {
	if err := root.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := root.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
