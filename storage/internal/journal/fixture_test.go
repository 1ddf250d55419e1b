package journal_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/storage/internal/journal"
	"github.com/keyql/keyql/storage/internal/journal/journaltest"
)

// The format's sizes are stated again here, so that a change of them fails.
const (
	fileHeaderSize  = 24
	frameHeaderSize = 16
)

// database is a journal's path, and what its last open found.
type database struct {
	*journal.Journal
	t        testing.TB
	path     string
	options  journal.Options
	disk     journaltest.Disk
	payloads []string
	warnings []string
}

func databaseAt(t testing.TB, path string) *database {
	d := &database{t: t, path: path}
	t.Cleanup(d.close)
	return d
}

func newDatabase(t testing.TB) *database {
	return databaseAt(t, filepath.Join(t.TempDir(), "music.db"))
}

// holding returns an unopened database whose file has this content.
func holding(t testing.TB, content []byte) *database {
	d := newDatabase(t)
	check(t, os.WriteFile(d.path, content, 0o600))
	return d
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantCode(t testing.TB, err error, code diag.Code) {
	t.Helper()
	if !errors.Is(err, code) {
		t.Fatalf("got %v, want %s", err, code)
	}
}

func (d *database) tryOpen() (err error) {
	d.close()
	d.payloads, d.warnings = nil, nil
	d.options.Disk = &d.disk
	d.options.Warn = func(text string) { d.warnings = append(d.warnings, text) }
	d.Journal, err = journal.Open(d.path, d.options, func(payload []byte) error {
		d.payloads = append(d.payloads, string(payload))
		return nil
	})
	return err
}

// open opens the file, again if need be, and expects these payloads in it.
func (d *database) open(want ...string) *database {
	d.t.Helper()
	check(d.t, d.tryOpen())
	if !slices.Equal(d.payloads, want) {
		d.t.Fatalf("got %.40q, want %.40q", d.payloads, want)
	}
	return d
}

func (d *database) close() {
	if d.Journal != nil {
		_ = d.Close()
		d.Journal = nil
	}
}

func (d *database) append(payloads ...string) *database {
	d.t.Helper()
	for _, payload := range payloads {
		check(d.t, d.commit([]byte(payload)))
	}
	return d
}

func (d *database) compact(payloads ...string) bool {
	return d.Compact(func(yield func([]byte) bool) {
		for _, payload := range payloads {
			if !yield([]byte(payload)) {
				return
			}
		}
	})
}

func (d *database) content() []byte { return read(d.t, d.path) }

func read(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	check(t, err)
	return content
}

// wantBeside expects the folder to hold the file and just those with these suffixes.
func (d *database) wantBeside(suffixes ...string) {
	d.t.Helper()
	got, err := filepath.Glob(filepath.Join(filepath.Dir(d.path), "*"))
	check(d.t, err)
	want := []string{d.path}
	for _, suffix := range suffixes {
		want = append(want, d.path+suffix)
	}
	if !slices.Equal(got, want) {
		d.t.Fatalf("the folder has %q, want %q", got, want)
	}
}

func (d *database) wantWarnings(count int) {
	d.t.Helper()
	if len(d.warnings) != count {
		d.t.Fatalf("got the warnings %q, want %d", d.warnings, count)
	}
}

// trace returns a list that grows with each call, and the base name it was made on.
func (d *database) trace() *[]string {
	var calls []string
	d.disk.Before = func(call, path string) error {
		name := filepath.Base(path)
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			name = "folder"
		}
		calls = append(calls, call+" "+name)
		return nil
	}
	return &calls
}

// commits has zeros at a payload's end and as a whole one, since they look like a torn write.
var commits = []string{"first", "second\x00\x00", "\x00", "the last commit"}

// logged returns a file that holds the commits.
func logged(t testing.TB) []byte { return newDatabase(t).open().append(commits...).content() }

// compacted returns a file whose snapshot is the first two commits.
func compacted(t testing.TB) []byte {
	d := newDatabase(t).open()
	d.compact(commits[:2]...)
	return d.append(commits[2:]...).content()
}

// before returns the commits that end by the offset, and where the rest starts.
func before(offset int) (whole []string, end int) {
	if offset < fileHeaderSize {
		return nil, 0
	}
	end = fileHeaderSize
	for i, payload := range commits {
		next := end + frameHeaderSize + len(payload)
		if next > offset {
			return commits[:i:i], end
		}
		end = next
	}
	return commits, end
}

func flipped(content []byte, bit int) []byte {
	content = slices.Clone(content)
	content[bit/8] ^= 1 << (bit % 8)
	return content
}

func zeroed(content []byte, from int) []byte {
	content = slices.Clone(content)
	clear(content[from:])
	return content
}

// commit appends a payload and waits for its flush.
func (d *database) commit(payload []byte) error {
	ticket, err := d.Append(payload)
	if err != nil {
		return err
	}
	return d.Flush(ticket)
}
