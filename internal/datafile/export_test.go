package datafile_test

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// startExport writes one row, and leaves the caller to commit or abort.
func startExport(t *testing.T, path string) *datafile.Writer {
	t.Helper()
	w, err := datafile.Create(path, datafile.WriteOptions{Table: songs})
	must(t, err)
	must(t, w.Begin(report.Header{Columns: []string{"id"}, Open: true}))
	must(t, w.Row(value.NewItem(value.Attribute{Name: "id", Value: value.String("a")})))
	return w
}

func wantContent(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || string(got) != want {
		t.Errorf("the file holds %q, %v; want %q", got, err, want)
	}
}

func TestExportIsWholeOrAbsent(t *testing.T) {
	path := save(t, "x.csv", "old")
	startExport(t, path).Abort()
	w := startExport(t, path)
	wantContent(t, path, "old")
	must(t, w.Commit())
	w.Abort()
	wantContent(t, path, "id\na\n")
	if files, err := os.ReadDir(filepath.Dir(path)); err != nil || len(files) != 1 {
		t.Errorf("the folder holds %v, %v", files, err)
	}
}

func TestExportKeepsModeAndLink(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes and links")
	}
	path := save(t, "x.csv", "old")
	link := filepath.Join(t.TempDir(), "link.csv")
	must(t, os.Symlink(path, link))
	must(t, startExport(t, link).Commit())
	wantContent(t, path, "id\na\n")
	info, err := os.Stat(path)
	must(t, err)
	if info.Mode() != 0o600 {
		t.Errorf("the mode became %v", info.Mode())
	}
}

func TestExportRefusals(t *testing.T) {
	folder := t.TempDir()
	for _, c := range []struct {
		path, format string
		code         diag.Code
	}{
		{folder, "csv", diag.IO},
		{filepath.Join(folder, "absent", "x.csv"), "", diag.IO},
		{filepath.Join(folder, "x.txt"), "", diag.Unsupported},
		{filepath.Join(folder, "x.csv"), "xml", diag.Unsupported},
	} {
		if _, err := datafile.Create(c.path, datafile.WriteOptions{Format: c.format, Table: songs}); !errors.Is(err,
			c.code) {
			t.Errorf("%s: got %v, want %s", c.path, err, c.code)
		}
	}
}

func TestExportSparesADatabase(t *testing.T) {
	path := save(t, "x.csv", "precious")
	isDatabase := func(head []byte) bool { return string(head) == "precious" }
	if _, err := datafile.Create(path, datafile.WriteOptions{Table: songs, IsDatabase: isDatabase}); !errors.Is(err,
		diag.IO) {
		t.Errorf("got %v, want an io error", err)
	}
	wantContent(t, path, "precious")
}

func TestAScriptLeavesThrottleAsItWas(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.sql")
	session(t, createSongs+" THROUGHPUT (READ 1, WRITE 1)", "EXPORT songs TO "+quote.String(path))
	script, err := os.ReadFile(path)
	must(t, err)
	for _, c := range []struct {
		before       []string
		want, served bool
	}{
		{nil, true, false},
		{[]string{"SET throttle = FALSE"}, false, false},
		{[]string{"SET throttle = TRUE"}, true, true},
	} {
		db, err := executor.Open(t.Context(), executor.Options{})
		must(t, err)
		s := db.Session()
		for _, statement := range append(c.before, strings.Split(strings.TrimSuffix(string(script), ";\n"), ";\n")...) {
			exec(t, s, statement)
		}
		got := db.Engine().Simulation().Throttle
		db.Engine().RelaxThrottle()
		if served := db.Engine().Simulation().Throttle; got != c.want || served != c.served {
			t.Errorf("after %q, throttle is %v, and %v on a server", c.before, got, served)
		}
		must(t, db.Close())
	}
}
