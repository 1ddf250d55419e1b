package journal_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/storage/internal/journal"
	"github.com/keyql/keyql/storage/internal/journal/journaltest"
)

func TestCommitsOfAnySizeComeBack(t *testing.T) {
	payloads := []string{"small", strings.Repeat("large ", 1<<20), "", "small again"}
	d := newDatabase(t).open().append(payloads...).open(payloads...)
	if got, want := d.Size(), len(d.content()); got != int64(want) {
		t.Errorf("the size is %d, want %d", got, want)
	}
	d.close()
	d.wantBeside()
}

func TestCreationIsMadeDurable(t *testing.T) {
	d := newDatabase(t)
	d.options.Sync = journal.SyncNever
	calls := d.trace()
	d.open()
	if got := strings.Join(*calls, ", "); !strings.HasSuffix(
		got,
		"write music.db, sync music.db, open folder, sync folder",
	) {
		t.Errorf("got %s", got)
	}
}

func TestWhatCannotBeADatabaseIsRefused(t *testing.T) {
	folder := t.TempDir()
	for _, readOnly := range []bool{false, true} {
		for _, path := range []string{folder, filepath.Join(folder, "no", "such.db")} {
			d := databaseAt(t, path)
			d.options.ReadOnly = readOnly
			wantCode(t, d.tryOpen(), diag.IO)
		}
	}
	d := databaseAt(t, filepath.Join(folder, "missing.db"))
	d.options = journal.Options{ReadOnly: true}
	wantCode(t, d.tryOpen(), diag.IO)
	d.options = journal.Options{Sync: "sometimes"}
	wantCode(t, d.tryOpen(), diag.InvalidSetting)
	if made, _ := os.ReadDir(folder); len(made) > 0 {
		t.Errorf("made %v", made)
	}
}

func TestASecondWriterIsLockedOut(t *testing.T) {
	first := newDatabase(t).open().append("one")
	second := databaseAt(t, first.path)
	for range 2 { // a refusal must not release the lock
		wantCode(t, second.tryOpen(), diag.Locked)
	}
	reader := databaseAt(t, first.path)
	reader.options.ReadOnly = true
	reader.open("one")
	first.close()
	second.open("one")
}

func TestWritersThatRaceForTheLockTakeTurns(t *testing.T) {
	path := newDatabase(t).path
	var holders, turns atomic.Int32
	var writers sync.WaitGroup
	for range 4 {
		d := databaseAt(t, path)
		d.options.Sync = journal.SyncNever
		writers.Go(func() {
			for range 200 {
				err := d.tryOpen()
				if errors.Is(err, diag.Locked) {
					continue
				}
				if err != nil || holders.Add(1) > 1 || d.commit([]byte("turn")) != nil {
					t.Errorf("%d hold the lock; %v", holders.Load(), err)
					return
				}
				turns.Add(1)
				holders.Add(-1)
				d.close()
			}
		})
	}
	writers.Wait()
	databaseAt(t, path).open(slices.Repeat([]string{"turn"}, int(turns.Load()))...).wantWarnings(0)
}

func TestSomeoneElsesLockFileIsKept(t *testing.T) {
	d := newDatabase(t)
	check(t, os.WriteFile(d.path+".lock", []byte("versions"), 0o600))
	d.open().close()
	if got := read(t, d.path+".lock"); string(got) != "versions" {
		t.Errorf("got %q", got)
	}
}

func TestAFailedWriteLeavesTheFileAsItWas(t *testing.T) {
	d := newDatabase(t).open().append("one")
	want := d.content()
	d.disk.Fail("write")
	err := d.commit([]byte("refused"))
	wantCode(t, err, diag.IO)
	if !errors.Is(err, journaltest.ErrInjected) || !bytes.Equal(d.content(), want) {
		t.Fatalf("got %v, and the file %q", err, d.content())
	}
	d.disk.Fail()
	d.append("two").open("one", "two").wantWarnings(0)
}

func TestWritesStopWhenTheFilesStateIsUnknown(t *testing.T) {
	for _, calls := range [][]string{{"sync"}, {"write", "truncate"}} {
		d := newDatabase(t).open().append("one")
		d.disk.Fail(calls...)
		wantCode(t, d.commit([]byte("refused")), diag.IO)
		d.disk.Fail()
		wantCode(t, d.commit([]byte("refused too")), diag.IO)
		if d.compact("other") {
			t.Errorf("compacted after %q failed", calls)
		}
		d.open("one").append("two")
	}
}

func TestSyncModes(t *testing.T) {
	for mode, want := range map[string][3]int32{ // syncs after two commits, a second later, and after one more and Close
		"":                 {2, 2, 3},
		journal.SyncAlways: {2, 2, 3},
		journal.SyncSecond: {0, 1, 2},
		journal.SyncNever:  {0, 0, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			d := newDatabase(t)
			d.options.Sync = mode
			var syncs atomic.Int32
			d.open().disk.Before = func(call, _ string) error {
				if call == "sync" {
					syncs.Add(1)
				}
				return nil
			}
			var got [3]int32
			d.append("one", "two")
			got[0] = syncs.Load()
			passASecond()
			got[1] = syncs.Load()
			d.append("three").close()
			got[2] = syncs.Load()
			if got != want {
				t.Errorf("%q: got %v syncs, want %v", mode, got, want)
			}
		})
	}
}

// passASecond moves synctest's clock, and takes no real time.
func passASecond() {
	time.Sleep(time.Second)
	synctest.Wait()
}

func TestALateSyncThatFailsIsReported(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDatabase(t)
		d.options.Sync = journal.SyncSecond
		d.open().disk.Fail("sync")
		d.append("one")
		passASecond()
		wantCode(t, d.commit([]byte("refused")), diag.IO)
		wantCode(t, d.Close(), diag.IO)
		d.Journal = nil
	})
}

// Without that flush, a power cut could bring back a commit that was reported as failed.
func TestCuttingOffAFailedWriteIsFlushed(t *testing.T) {
	d := newDatabase(t).open()
	var calls []string
	d.disk.Before = func(call, _ string) error {
		calls = append(calls, call)
		if call == "write" {
			return journaltest.ErrInjected
		}
		return nil
	}
	wantCode(t, d.commit([]byte("refused")), diag.IO)
	if want := []string{"write", "truncate", "sync"}; !slices.Equal(calls, want) {
		t.Errorf("got the calls %q, want %q", calls, want)
	}
}

func TestHalfACommitIsDamageOnlyOnceItsWriterIsGone(t *testing.T) {
	writer := newDatabase(t).open().append("one")
	reader := databaseAt(t, writer.path)
	reader.options.ReadOnly = true
	var halfWritten []byte
	writer.disk.Before = func(call, _ string) error {
		if call == "write" {
			halfWritten = writer.content()
			reader.open("one").wantWarnings(0)
		}
		return nil
	}
	writer.append("two")
	reader.open("one", "two").wantWarnings(0)

	writer.close()
	check(t, os.WriteFile(writer.path, halfWritten, 0o600))
	check(t, os.WriteFile(writer.path+".lock", nil, 0o600)) // a crash leaves that too
	reader.open("one").wantWarnings(1)
}
