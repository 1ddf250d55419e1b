//go:build unix

package journal_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/storage/internal/journal"
	"github.com/keyql/keyql/storage/internal/journal/journaltest"
)

var snapshot = []string{"tables", "items"}

var compactionSteps = []string{
	"open draft", "chown draft", "chmod draft", "write draft", "write draft", "write draft",
	"sync draft", "rename draft", "open folder", "sync folder",
}

// A power cut is survived only in this order, whatever the sync mode.
func TestCompactionSyncsBeforeAndAfterTheRename(t *testing.T) {
	d := newDatabase(t)
	d.options.Sync = journal.SyncNever
	calls := d.open().append(commits...).trace()
	d.compact(snapshot...)
	got := strings.ReplaceAll(strings.Join(*calls, ", "), "music.db.keyql-compacting", "draft")
	if want := strings.Join(compactionSteps, ", "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestACrashAtAnyStepOfCompactionLosesNothing(t *testing.T) {
	d := newDatabase(t).open().append(commits...)
	var crashes []string
	d.disk.Before = func(string, string) error {
		crashes = append(crashes, t.TempDir())
		return os.CopyFS(crashes[len(crashes)-1], os.DirFS(filepath.Dir(d.path)))
	}
	if !d.compact(snapshot...) || len(crashes) != len(compactionSteps) {
		t.Fatalf("%d steps; %q", len(crashes), d.warnings)
	}
	for step, folder := range crashes {
		want := commits
		if step > slices.Index(compactionSteps, "rename draft") {
			want = snapshot
		}
		crashed := databaseAt(t, filepath.Join(folder, "music.db")).open(want...)
		crashed.compact("again")
		crashed.wantWarnings(0)
		crashed.open("again").wantBeside(".lock")
	}
}

func TestAFailureAtAnyStepOfCompactionLosesNothing(t *testing.T) {
	each(t, 0, len(compactionSteps), func(t *testing.T, failing int) {
		d := newDatabase(t).open().append(commits...)
		step := -1
		d.disk.Before = func(string, string) error {
			step++
			if step == failing {
				return journaltest.ErrInjected
			}
			return nil
		}
		renamed := failing > slices.Index(compactionSteps, "rename draft")
		if got := d.compact(snapshot...); got != renamed {
			t.Fatalf("compacted: %v", got)
		}
		want, warnings := commits, 1
		if renamed {
			want, warnings = snapshot, 0
		}
		d.wantWarnings(warnings)
		d.wantBeside(".lock")
		calls := d.trace()
		d.append("more")
		if slices.Contains(*calls, "sync folder") != renamed {
			t.Errorf("the next commit made the calls %q", *calls)
		}
		d.open(slices.Concat(want, []string{"more"})...).wantWarnings(0)
	})
}

func stat(t *testing.T, path string) os.FileInfo {
	t.Helper()
	info, err := os.Lstat(path)
	check(t, err)
	return info
}

func TestCompactionKeepsLockModeAndSymlink(t *testing.T) {
	target, link := newDatabase(t), newDatabase(t)
	check(t, os.Symlink(target.path, link.path))
	link.open().append(commits...)
	if mode := stat(t, target.path).Mode(); mode != 0o600 {
		t.Errorf("a new file has the mode %v", mode)
	}
	check(t, os.Chmod(target.path, 0o664))
	link.compact(snapshot...)
	link.append("more").wantBeside()

	wantCode(t, target.tryOpen(), diag.Locked)
	if mode := stat(t, target.path).Mode(); mode != 0o664 {
		t.Errorf("the mode became %v", mode)
	}
	if stat(t, link.path).Mode().Type() != os.ModeSymlink {
		t.Error("the link was replaced")
	}
	link.close()
	target.open("tables", "items", "more")
}

func TestCompactionByRootKeepsTheOwner(t *testing.T) {
	if os.Getuid() != 0 {
		t.Skip("only root can give a file away")
	}
	const user, group = 1234, 5678
	d := newDatabase(t).open()
	check(t, os.Chown(d.path, user, group))
	d.compact(snapshot...)
	if got := stat(t, d.open(snapshot...).path).Sys().(*syscall.Stat_t); got.Uid != user || got.Gid != group {
		t.Errorf("the owner became %d:%d", got.Uid, got.Gid)
	}
}

func TestCompactionLeavesAMovedFileAlone(t *testing.T) {
	d, moved := newDatabase(t).open().append("one"), newDatabase(t)
	check(t, os.Rename(d.path, moved.path))
	d.compact(snapshot...)
	d.append("two").wantWarnings(1)
	d.close()
	moved.open("one", "two")
}

func TestCompactionFindsTheFileFromAnotherFolder(t *testing.T) {
	folder := t.TempDir()
	t.Chdir(folder)
	d := databaseAt(t, "music.db").open()
	t.Chdir(t.TempDir())
	d.compact(snapshot...)
	d.close()
	databaseAt(t, filepath.Join(folder, "music.db")).open(snapshot...)
}

func TestANamedPipeIsRefusedWithoutBlocking(t *testing.T) {
	d := newDatabase(t)
	check(t, syscall.Mkfifo(d.path, 0o600))
	for _, d.options.ReadOnly = range []bool{true, false} {
		wantCode(t, d.tryOpen(), diag.IO)
		d.wantBeside()
	}
}

func TestASecondWriterIsLockedOutUnderAnyName(t *testing.T) {
	for name, alias := range map[string]func(from, to string) error{"hard link": os.Link, "moved": os.Rename} {
		t.Run(name, func(t *testing.T) {
			for _, compacted := range []bool{false, true} {
				first, second := newDatabase(t).open().append("one"), newDatabase(t)
				if compacted {
					first.compact("one")
				}
				check(t, alias(first.path, second.path))
				wantCode(t, second.tryOpen(), diag.Locked)
				second.wantBeside()
				first.close()
				second.open("one")
			}
		})
	}
}

func TestRemovingTheLockFileLetsNoWriterIn(t *testing.T) {
	first := newDatabase(t).open()
	check(t, os.Remove(first.path+".lock"))
	wantCode(t, databaseAt(t, first.path).tryOpen(), diag.Locked)
}
