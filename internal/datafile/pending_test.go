package datafile

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

// contentOf returns what a file holds, or "" for a folder.
func contentOf(path string) string {
	content, _ := os.ReadFile(path)
	return string(content)
}

// exportOver exports one row over a file that holds "old", with a stand-in for fsync.
func exportOver(t *testing.T, path string, sync func(*os.File) error) error {
	t.Helper()
	original := syncFile
	defer func() { syncFile = original }()
	syncFile = sync
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	w, err := Create(path, WriteOptions{})
	if err != nil {
		t.Fatal(err)
	}
	row := value.NewItem(value.Attribute{Name: "id", Value: value.String("a")})
	if err := errors.Join(w.Begin(report.Header{Columns: []string{"id"}}), w.Row(row)); err != nil {
		t.Fatal(err)
	}
	return w.Commit()
}

func TestExportSyncsItsRowsBeforeTheRenameAndTheFolderAfter(t *testing.T) {
	const rows = "id\na\n"
	type call struct {
		isFolder       bool
		synced, atPath string
	}
	path := filepath.Join(t.TempDir(), "x.csv")
	var got []call
	err := exportOver(t, path, func(file *os.File) error {
		got = append(got, call{file.Name() == filepath.Dir(path), contentOf(file.Name()), contentOf(path)})
		return nil
	})
	if want := []call{{false, rows, "old"}, {true, "", rows}}; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}

func TestAFailedSyncKeepsTheOldFile(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "x.csv")
	err := exportOver(t, path, func(*os.File) error { return errors.New("the disk is full") })
	if !errors.Is(err, diag.IO) || contentOf(path) != "old" {
		t.Errorf("got %v, and the file holds %q", err, contentOf(path))
	}
	if files, err := os.ReadDir(folder); err != nil || len(files) != 1 {
		t.Errorf("the folder holds %v, %v", files, err)
	}
}
