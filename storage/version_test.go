package storage_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/storage/internal/journal/journaltest"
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

// version3 was written once and is never written again: every later build must read it.
const version3 = "../testdata/format/v3.keyql"

func TestAVersion3FileOpens(t *testing.T) {
	f := newFile(t)
	content, err := os.ReadFile(version3)
	f.must(err)
	want, err := os.ReadFile(strings.TrimSuffix(version3, "keyql") + "txt")
	f.must(err)
	check := func() {
		t.Helper()
		f.open().wantWarnings(0)
		f.wantVersion(3)
		f.wantText(f.state()+f.definition("rooms AS TERRAFORM")+f.definition("Guests AS CLOUDFORMATION"), string(want))
		f.wantCode(f.try("SHOW CREATE TABLE rooms_dev AS CLOUDFORMATION"), diag.Unsupported)
	}
	f.replace(content)
	check()
	for _, table := range []string{"rooms", "Guests", "rooms_dev"} { // this build writes each definition again
		f.run("CREATE INDEX spare ON " + table + " (x STRING); DROP INDEX spare")
	}
	check()
}

func (f *dbFile) definition(of string) string {
	f.t.Helper()
	return f.rows("SHOW CREATE TABLE " + of)[0].Get("definition").Text() + "\n"
}

func TestAFileTakesVersion3OnlyForWhatVersion2CannotHold(t *testing.T) {
	const rest = ` {
		name = "rooms"
		billing_mode = "PAY_PER_REQUEST"
		hash_key = "id"
		attribute {
			name = "id"
			type = "S"
		}
	`
	for resource, version := range map[string]byte{
		`"rooms"` + rest: 1,
		`"rooms"` + rest + `table_class = "STANDARD_INFREQUENT_ACCESS"`: 2,
		`"main"` + rest:                3,
		`"rooms"` + rest + "count = 1": 3,
		`"rooms"` + rest + "lifecycle { prevent_destroy = true }":  3,
		`"rooms"` + rest + `replica { region_name = "eu-west-1" }`: 3,
	} {
		f, path := newFile(t), filepath.Join(t.TempDir(), "main.tf")
		f.must(os.WriteFile(path, []byte(`resource "aws_dynamodb_table" `+resource+"\n}"), 0o600))
		f.run("IMPORT MODEL FROM " + quote.String(path)).open().wantVersion(version)
	}
}
