package journal_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/storage/internal/journal"
)

// wantRecovered expects the whole commits before the offset, the rest reported and kept, and a file that works again.
func wantRecovered(t *testing.T, content []byte, offset int) {
	t.Helper()
	whole, end := before(offset)
	tails := min(len(content)-end, 1)

	d := holding(t, content)
	d.options.ReadOnly = true
	d.open(whole...).wantWarnings(tails)
	d.wantBeside()
	if !bytes.Equal(d.content(), content) {
		t.Fatal("a read-only open changed the file")
	}

	d.options = journal.Options{Sync: journal.SyncNever}
	d.open(whole...).wantWarnings(tails)
	if tails > 0 {
		if kept := read(t, d.path+".tail-1"); !bytes.Equal(kept, content[end:]) {
			t.Fatalf("kept %q, want %q", kept, content[end:])
		}
		if warning := d.warnings[0]; !strings.Contains(warning, fmt.Sprintf("at byte %d;", end)) ||
			!strings.HasSuffix(warning, "music.db.tail-1") {
			t.Fatalf("got the warning %q", warning)
		}
	}
	d.append("more").open(append(whole, "more")...).wantWarnings(0)
}

// wantRefused expects the code from either kind of open, and nothing changed or made.
func wantRefused(t *testing.T, content []byte, code diag.Code) (err error) {
	t.Helper()
	d := holding(t, content)
	for _, d.options.ReadOnly = range []bool{true, false} {
		err = d.tryOpen()
		wantCode(t, err, code)
		d.wantBeside()
		if !bytes.Equal(d.content(), content) {
			t.Fatal("a refused file was changed")
		}
	}
	return err
}

func wantDamage(t *testing.T, content []byte, offset int) {
	t.Helper()
	_, want := before(offset)
	err := diag.From(wantRefused(t, content, diag.Corrupt), diag.IO)
	if !strings.Contains(err.Message, fmt.Sprintf("is damaged at byte %d:", want)) ||
		!strings.Contains(err.Hint, "keyql salvage") {
		t.Fatalf("got %q and %q, want byte %d and a way out", err.Message, err.Hint, want)
	}
}

// each runs the test for the numbers from low up to but not including high.
func each(t *testing.T, low, high int, test func(t *testing.T, n int)) {
	for n := low; n < high; n++ {
		t.Run(fmt.Sprint(n), func(t *testing.T) { test(t, n) })
	}
}

// firstChange returns where two files of one length first differ.
func firstChange(a, b []byte) (offset int) {
	for offset < len(a) && a[offset] == b[offset] {
		offset++
	}
	return offset
}

func TestACutAtAnyOffsetKeepsWholeCommits(t *testing.T) {
	content := logged(t)
	each(t, 0, len(content)+1, func(t *testing.T, offset int) { wantRecovered(t, content[:offset], offset) })
}

func TestZerosFromAnyOffsetKeepWholeCommits(t *testing.T) {
	content := logged(t)
	each(t, 1, len(content), func(t *testing.T, offset int) {
		torn := zeroed(content, offset)
		wantRecovered(t, torn, firstChange(content, torn))
	})
}

func TestAHeaderThatNeverReachedTheDiskIsAnEmptyDatabase(t *testing.T) {
	wantRecovered(t, make([]byte, fileHeaderSize), 0)
}

func TestNoFlippedBitPassesInSilence(t *testing.T) {
	content := logged(t)
	lastPayload := len(content) - len(commits[len(commits)-1])
	each(t, 0, 8*len(content), func(t *testing.T, bit int) {
		if bit/8 >= lastPayload {
			wantRecovered(t, flipped(content, bit), bit/8)
		} else {
			wantDamage(t, flipped(content, bit), bit/8)
		}
	})
}

func TestZerosBeforeAGoodFrameAreDamage(t *testing.T) {
	content := logged(t)
	clear(content[fileHeaderSize : fileHeaderSize+frameHeaderSize+len(commits[0])])
	wantDamage(t, content, fileHeaderSize)
}

func TestAPartOfASnapshotNeverOpens(t *testing.T) {
	content := compacted(t)
	snapshotEnd := fileHeaderSize + 2*frameHeaderSize + len(commits[0]) + len(commits[1])
	each(t, fileHeaderSize, snapshotEnd, func(t *testing.T, offset int) {
		wantDamage(t, content[:offset], offset)
		wantDamage(t, flipped(content[:snapshotEnd], 8*offset), offset)
	})
	each(t, snapshotEnd, len(content), func(t *testing.T, offset int) { wantRecovered(t, content[:offset], offset) })
}

func TestASecondTailDoesNotOverwriteTheFirst(t *testing.T) {
	d := newDatabase(t)
	for _, tail := range []string{"one", "two"} {
		check(t, os.WriteFile(d.path, append(logged(t), tail...), 0o600))
		d.open(commits...).close()
	}
	if first, second := read(t, d.path+".tail-1"), read(t, d.path+".tail-2"); string(first) != "one" ||
		string(second) != "two" {
		t.Errorf("kept %q and %q", first, second)
	}
}

func TestATailThatCannotBeKeptIsNotDropped(t *testing.T) {
	content := append(logged(t), "torn"...)
	for _, call := range []string{"write", "sync"} {
		d := holding(t, content)
		d.disk.Fail(call)
		wantCode(t, d.tryOpen(), diag.IO)
		d.wantBeside()
		if !bytes.Equal(d.content(), content) {
			t.Errorf("after a failed %s the file was changed", call)
		}
	}
}

func TestForeignFilesAreRefusedUntouched(t *testing.T) {
	for _, content := range []string{
		"x", "\n", `{"id": 1}`, "SELECT * FROM songs WHERE id = 1;\n",
		"SQLite format 3\x00" + strings.Repeat("\x00", 100),
		"\x89PNG\r\n\x1a\n" + strings.Repeat("\x00", 100),
		strings.Repeat("\x00", 4096),
		strings.Repeat("\x00", 4096) + "a disk image",
	} {
		if err := wantRefused(t, []byte(content), diag.Corrupt); !strings.Contains(
			err.Error(),
			"is not a keyql database",
		) {
			t.Errorf("%.20q: got %v", content, err)
		}
	}
}

func TestANewerVersionIsRefusedUntouched(t *testing.T) {
	content := logged(t)
	content[8] = 4
	binary.LittleEndian.PutUint32(content[20:], crc32.Checksum(content[:20], crc32.MakeTable(crc32.Castagnoli)))
	if err := wantRefused(t, content, diag.Unsupported); !strings.Contains(err.Error(), "format version 4") {
		t.Errorf("got %v", err)
	}
}

func TestARefusedPayloadIsDamage(t *testing.T) {
	_, err := journal.Open(holding(t, logged(t)).path, journal.Options{Disk: journal.OS{}}, refusing(commits[3]))
	wantCode(t, err, diag.Corrupt)
	_, want := before(len(logged(t)) - 1)
	if damage, ok := errors.AsType[*journal.Damage](err); !ok ||
		*damage != (journal.Damage{Offset: int64(want), Cause: "nonsense"}) {
		t.Errorf("got %v", err)
	}
}

func refusing(bad string) func([]byte) error {
	return func(payload []byte) error {
		if string(payload) == bad {
			return errors.New("nonsense")
		}
		return nil
	}
}

func TestTheHintQuotesAnAwkwardPath(t *testing.T) {
	t.Chdir(t.TempDir())
	d := databaseAt(t, "Lan's songs.db")
	check(t, os.WriteFile(d.path, flipped(logged(t), 8*fileHeaderSize), 0o600))
	const want = `keyql salvage "Lan's songs.db" "Lan's songs.db.salvaged"`
	if hint := diag.From(d.tryOpen(), diag.IO).Hint; !strings.HasSuffix(hint, want) {
		t.Errorf("got %q", hint)
	}
}

func TestSalvageKeepsTheCommitsBeforeTheDamage(t *testing.T) {
	content := logged(t)
	each(t, 0, len(content), func(t *testing.T, offset int) {
		damaged := flipped(content, 8*offset)
		whole, end := before(offset)
		if offset < fileHeaderSize {
			whole, end = commits, len(content)
		}
		from, to := holding(t, damaged), newDatabase(t)
		got, err := journal.Salvage(&from.disk, from.path, to.path, refusing(""))
		check(t, err)
		if got.Copied != int64(end-fileHeaderSize) || got.Left != int64(len(content)-end) || got.Partial {
			t.Errorf("got %+v, want an end at %d", got, end)
		}
		to.open(whole...).wantWarnings(0)
		from.wantBeside()
		if !bytes.Equal(from.content(), damaged) {
			t.Error("the damaged file was changed")
		}
	})
}

func TestSalvageTellsOfAPartialSnapshot(t *testing.T) {
	content, to := compacted(t), newDatabase(t)
	cut := fileHeaderSize + frameHeaderSize + len(commits[0]) + 1
	got, err := journal.Salvage(journal.OS{}, holding(t, content[:cut]).path, to.path, refusing(""))
	if err != nil || !got.Partial || got.Damage == nil {
		t.Errorf("got %+v, %v", got, err)
	}
	to.open(commits[0])
}

func TestAFailedSalvageLeavesNothing(t *testing.T) {
	from := holding(t, logged(t))
	salvage := func(from *database, to string) error {
		_, err := journal.Salvage(&from.disk, from.path, to, refusing(""))
		return err
	}
	wantCode(t, salvage(from, from.path), diag.IO)
	from.disk.Fail("write")
	wantCode(t, salvage(from, from.path+".new"), diag.IO)
	wantCode(t, salvage(holding(t, []byte("a script")), from.path+".new"), diag.Corrupt)
	from.wantBeside()
	from.disk.Fail()
	from.open(commits...)
}

// FuzzReader shows that any file is refused, or opens with payloads that
// account for all its bytes but for a reported tail.
func FuzzReader(f *testing.F) {
	f.Add(logged(f))
	f.Add(compacted(f))
	f.Add(zeroed(logged(f), 50))
	path := filepath.Join(f.TempDir(), "fuzzed.db")
	f.Fuzz(func(t *testing.T, content []byte) {
		check(t, os.WriteFile(path, content, 0o600))
		d := databaseAt(t, path)
		d.options.ReadOnly = true
		if err := d.tryOpen(); err != nil {
			if !errors.Is(err, diag.Unsupported) {
				wantCode(t, err, diag.Corrupt)
			}
			return
		}
		end := min(int(d.Size()), fileHeaderSize)
		for _, payload := range d.payloads {
			start := end + frameHeaderSize
			sum := crc32.Checksum([]byte(payload), crc32.MakeTable(crc32.Castagnoli))
			end = start + len(payload)
			if !slices.Equal(content[start:end], []byte(payload)) ||
				binary.LittleEndian.Uint32(content[start-8:]) != sum {
				t.Fatalf("the file has no frame of %q that ends at %d", payload, end)
			}
		}
		d.wantWarnings(min(len(content)-end, 1))
	})
}
