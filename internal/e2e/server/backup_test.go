package server_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"korvus/internal/testserver"
	"korvus/internal/testserver/expect"
	"korvus/internal/testserver/korvusserver"
	"korvus/internal/testserver/modelserver"
)

func TestACopyOfTheDataFolderIsABackup(t *testing.T) {
	t.Parallel()
	model := modelserver.Start(t, modelserver.OpenAI, korvusserver.Investigate)
	original := korvus.Serve(t, korvusserver.Recording(t)+model.Config())
	id := investigate(t, original).Id
	original.Ended(t, id)
	expect.Equal(t, 0, original.Stop(os.Interrupt))

	backup := t.TempDir()
	expect.Equal(t, nil, os.CopyFS(backup, os.DirFS(filepath.Join(original.Dir, "korvus-data"))))
	finishedOnce(t, korvus.Serve(t, fmt.Sprintf("server: {data_dir: %q}", backup)), id)
}

func TestASessionThatRanDuringADumpResumesAfterTheRestore(t *testing.T) {
	t.Parallel()
	postgres, held := testserver.Postgres(t), startHeldModel(t)
	from, to := postgres.Database(t), postgres.Database(t)
	config := korvusserver.Recording(t) + held.Config() + "session: {lease: 2s}\n"
	original := korvus.Serve(t, config+fmt.Sprintf("database: {url: %q}", from))
	id := investigate(t, original).Id
	receive(t, held.waiting)

	restore := exec.Command(postgres.Program(t, "psql"), "--set=ON_ERROR_STOP=1", "--single-transaction", "--file=-", to)
	restore.Stdin = bytes.NewReader(expect.Must(exec.Command(postgres.Program(t, "pg_dump"), "--no-owner", from).Output())(t))
	expect.Must(restore.Output())(t)
	original.Stop(os.Kill)
	close(held.release)
	finishedOnce(t, korvus.Serve(t, config+fmt.Sprintf("database: {url: %q}", to)), id)
}
