package storage_test

import (
	"os"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/journal/journaltest"
)

// version2 was written once and is never written again: every later build must read it.
const version2 = "../testdata/format/v2.keyql"

func TestAVersion2FileOpens(t *testing.T) {
	f := newFile(t)
	content, err := os.ReadFile(version2)
	f.must(err)
	want, err := os.ReadFile(strings.TrimSuffix(version2, "keyql") + "txt")
	f.must(err)
	f.replace(content).open().run("SET clock = 'manual'; SET now = '2026-01-01T01:00:00Z'").wantWarnings(0)
	f.wantText(f.state()+f.changes("logins", "notes"), string(want))
}

func (f *dbFile) wantVersion(want byte) {
	f.t.Helper()
	const versionOffset = 8
	if got := f.content()[versionOffset]; got != want {
		f.t.Fatalf("the file has version %d, want %d", got, want)
	}
}

func TestAFileStaysVersion1UntilItNeedsMore(t *testing.T) {
	for _, needsMore := range []string{
		"ALTER TABLE plays SET (ttl = 'expires')", "ALTER TABLE plays SET (stream = 'KEYS_ONLY')", "ALTER TABLE plays SET (tags = {a: 'b'})",
		"ALTER TABLE plays SET (deletion_protection = TRUE)", "ALTER TABLE plays SET (point_in_time_recovery = TRUE)",
		"CREATE TABLE notes (p STRING PARTITION KEY, s STRING SORT KEY, LOCAL INDEX slim (s) PROJECTION KEYS_ONLY)",
		"CREATE TABLE notes (p STRING PARTITION KEY, s STRING NOT NULL)", "CREATE INDEX paired ON plays (x STRING, y STRING) KEYS TOGETHER",
	} {
		f := wasteful(t).run("ALTER TABLE plays SET (ttl = NULL, tags = {}); CREATE TABLE copy LIKE songs")
		f.wantCode(f.try("CREATE TABLE copy (id NUMBER PARTITION KEY) WITH (ttl = 'a')"), diag.TableExists)
		f.open().wantVersion(1)
		state := f.run(needsMore).state()
		f.wantVersion(2)
		f.blobs("waste", 12, "w").run("DROP TABLE waste").open().wantState(state).wantVersion(2)
	}
}

const upgrade = "ALTER TABLE songs SET (stream = 'KEYS_ONLY')"

func TestACrashAtAnyStepOfTheUpgradeLeavesWholeStatements(t *testing.T) {
	f := newFile(t).run(createSongs)
	before := f.state()
	var calls []string
	var crashes [][]byte
	f.disk.Before = func(call, _ string) error {
		calls, crashes = append(calls, call), append(crashes, f.content())
		return nil
	}
	after := f.run(upgrade).state()
	f.disk.Fail()
	f.wantText(strings.Join(calls, " "), "write sync write sync") // the header is durable before the frame is begun

	// The header lies in one sector, so no crash leaves half of it, as the first step does here.
	for step, want := range map[int]string{1: before, 2: before, 3: after} {
		f.replace(crashes[step]).open().wantState(want).wantVersion(2)
		f.run(upgrade).open().wantState(after)
	}
}

func TestAFailureAtAnyStepOfTheUpgradeChangesNothing(t *testing.T) {
	for failing := range 4 {
		f := newFile(t).run(createSongs)
		before, step := f.state(), -1
		f.disk.Before = func(string, string) error {
			step++
			if step == failing {
				return journaltest.ErrInjected
			}
			return nil
		}
		f.wantCode(f.try(upgrade), diag.IO)
		f.wantState(before).open().wantState(before).wantWarnings(0)
	}
}
