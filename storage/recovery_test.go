package storage_test

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/storage"
	"github.com/keyql/keyql/storage/internal/journal/journaltest"
)

const frameHeaderSize = 16

func TestEveryChangeSurvivesAReopen(t *testing.T) {
	f := newFile(t)
	for _, commit := range commits(t) {
		before := f.state()
		after := f.run(commit).state()
		if after == before {
			t.Fatalf("%s changed nothing", commit)
		}
		f.open().wantState(after).wantWarnings(0)
	}
}

// wantRecovered opens content whose good part ends at the moment. The rest must be reported and kept.
func (f *dbFile) wantRecovered(content []byte, want moment) {
	f.t.Helper()
	tail := content[want.size:]
	f.replace(content).open().wantState(want.state).wantWarnings(min(len(tail), 1))
	if len(tail) == 0 {
		return
	}
	kept, err := os.ReadFile(f.path + ".tail-1")
	if err != nil || !bytes.Equal(kept, tail) {
		f.t.Fatalf("kept %q, %v; want %q", kept, err, tail)
	}
	f.must(os.Remove(f.path + ".tail-1"))
}

func TestACutAtAnyOffsetLeavesWholeStatements(t *testing.T) {
	f := newFile(t)
	h, content := f.record(commits(t)), f.content()
	for offset := range len(content) + 1 {
		f.wantRecovered(content[:offset], h.at(offset))
	}
}

func TestZerosFromAnyOffsetLeaveWholeStatements(t *testing.T) {
	f := newFile(t)
	h, content := f.record(commits(t)), f.content()
	for offset := 1; offset < len(content); offset++ {
		if content[offset] != 0 { // or else it is the same file as for the next offset
			f.wantRecovered(slices.Concat(content[:offset], make([]byte, len(content)-offset)), h.at(offset))
		}
	}
}

// flipped changes one bit of a byte. The journal's tests try all eight.
func flipped(content []byte, offset int) []byte {
	content = slices.Clone(content)
	content[offset] ^= 1 << (offset % 8)
	return content
}

func TestAFlippedBitIsRefusedOrReported(t *testing.T) {
	f := newFile(t)
	h, content := f.record(commits(t)), f.content()
	lastPayload := h[len(h)-2].size + frameHeaderSize
	for offset := range lastPayload {
		damaged := flipped(content, offset)
		err := f.replace(damaged).tryOpen()
		f.wantCode(err, diag.Corrupt)
		if want := fmt.Sprintf("damaged at byte %d:", h.at(offset).size); !strings.Contains(err.Error(), want) ||
			!bytes.Equal(f.content(), damaged) {
			t.Fatalf("byte %d: got %v; want %s, and the file unchanged", offset, err, want)
		}
	}
	for offset := lastPayload; offset < len(content); offset++ {
		f.wantRecovered(flipped(content, offset), h.at(offset))
	}
}

func TestSalvageGivesTheStatementsBeforeTheDamage(t *testing.T) {
	f, fresh := newFile(t), newFile(t)
	h, content := f.record(commits(t)), f.content()
	for _, want := range h[:len(h)-2] {
		for _, offset := range []int{want.size, want.size + frameHeaderSize} {
			f.replace(flipped(content, offset))
			fresh.close()
			f.must(os.Remove(fresh.path))
			got, err := storage.Salvage(f.path, fresh.path)
			if err != nil || got.Damage == nil || got.Damage.Offset != int64(want.size) {
				t.Fatalf("byte %d: got %+v, %v", offset, got, err)
			}
			fresh.open().wantState(want.state).run("CREATE TABLE more (id STRING PARTITION KEY)").wantWarnings(0)
		}
	}
}

func TestAFullDiskFailsOnlyTheStatement(t *testing.T) {
	f := newFile(t)
	for _, commit := range commits(t) {
		f.wantUnsaved(commit, "write")
		f.run(commit) // there is room again
	}
	state := f.state()
	f.open().wantState(state).wantWarnings(0)
}

func TestAFailedSyncStopsWritesUntilAReopen(t *testing.T) {
	f := newFile(t)
	for _, commit := range commits(t) {
		state := f.state()
		f.wantUnsaved(commit, "sync")
		f.wantCode(f.try(commit), diag.IO)
		f.open().wantState(state).run(commit).wantWarnings(0)
	}
}

// wantUnsaved runs a commit while one of the disk's calls fails. Neither memory nor the file may change.
func (f *dbFile) wantUnsaved(commit, call string) {
	f.t.Helper()
	state, content := f.state(), f.content()
	f.disk.Fail(call)
	err := f.try(commit)
	f.disk.Fail()
	f.wantCode(err, diag.IO)
	if !errors.Is(err, journaltest.ErrInjected) || !bytes.Equal(f.content(), content) {
		f.t.Fatalf("got %v; want the disk's error, and the file unchanged", err)
	}
	f.wantState(state)
}

func TestStatementsThatChangeNothingWriteNothing(t *testing.T) {
	f := newFile(t).run(createSongs + "; INSERT INTO songs VALUES ('a', 1, 'Rain', 'Lan')")
	state, size := f.state(), f.size()
	f.wantCode(f.try("INSERT INTO songs (album, track) VALUES ('a', 2), ('a', 1)"), diag.DuplicateKey)
	f.wantCode(
		f.try(
			"BEGIN; INSERT INTO songs (album, track) VALUES ('a', 2); DELETE FROM songs WHERE album = 'z' AND track = 1; COMMIT",
		),
		diag.TransactionCancelled,
	)
	f.run("BEGIN; INSERT INTO songs (album, track) VALUES ('a', 2); ROLLBACK")
	f.run("UPDATE songs SET singer = 'Lan' WHERE album = 'a'; DELETE FROM songs WHERE album = 'z'")
	f.open().wantState(state)
	if f.size() != size {
		t.Errorf("the file went from %d to %d bytes", size, f.size())
	}
}

func TestOnlyAReaderCanJoinAWriter(t *testing.T) {
	writer := newFile(t).run(createSongs + "; INSERT INTO songs VALUES ('a', 1, 'Rain', 'Lan')")
	_, err := executor.Open(t.Context(), executor.Options{Path: writer.path})
	writer.wantCode(err, diag.Locked)

	reader := &dbFile{t: t, path: writer.path, readOnly: true}
	defer reader.close()
	reader.open().wantState(writer.state())
	reader.wantCode(reader.try("DROP TABLE songs"), diag.ReadOnly)
}

func TestAClosedDatabaseRefusesStatements(t *testing.T) {
	f := newFile(t).run(createSongs)
	f.must(f.db.Close())
	for _, statement := range []string{"SHOW TABLES", "SELECT * FROM songs", "INSERT INTO songs (album, track) VALUES ('a', 1)", "CREATE TABLE more (id STRING PARTITION KEY)"} {
		f.wantCode(f.try(statement), diag.IO)
	}
}
