package storage_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/storage"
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

// fullVersion2 has all that version 2 can hold. A release wrote it, by the script beside it.
const fullVersion2 = "../testdata/format/v2-full.keyql"

func TestAVersion2FileOfAReleaseOpensWhole(t *testing.T) {
	storage.PassRealTime(t, 48*time.Hour) // the result must not depend on the age of the file
	f := fixture(t, fullVersion2)
	want, err := os.ReadFile(strings.TrimSuffix(fullVersion2, "keyql") + "txt")
	f.must(err)
	check := func() {
		t.Helper()
		f.run("SET clock = 'manual'; SET now = '2026-01-01T00:00:00Z'").wantWarnings(0)
		f.wantVersion(2)
		got := f.state() + f.changes("boats", "permits") + f.beyondSQL()
		f.wantText(got, string(want))
	}
	check()
	before := f.content()
	f.blobs("waste", 12, "w").run("DROP TABLE waste").open() // this build writes all of it again
	if after := f.content(); len(after) > len(before) || bytes.Equal(after, before) {
		t.Fatal("the file was not compacted")
	}
	check()
}

// beyondSQL lists what statements do not show: the settings of the server and of templates, and closed streams.
func (f *dbFile) beyondSQL() string {
	opened, err := storage.Open(storage.Options{Path: f.path, ReadOnly: true})
	f.must(err)
	defer opened.Close()
	store := opened.(backend.Simulator)
	store.Configure(func(settings *backend.Simulation) { settings.ManualClock = true })
	f.must(store.MoveTo(time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))) // before any record has expired
	names, err := store.Tables(f.t.Context())
	f.must(err)
	var text strings.Builder
	for _, name := range names {
		def, err := store.Describe(f.t.Context(), name)
		f.must(err)
		o, r := def.Options, def.Options.Resource
		fmt.Fprintf(&text, "table %s, created %d, broken promises %v\n", name, def.Created.UnixMilli(), def.Broken)
		fmt.Fprintf(&text, "  resource %q, type %q, policies %q and %q, unnamed %t\n",
			r.ID, r.Type, r.DeletionPolicy, r.UpdateReplacePolicy, r.Unnamed)
		fmt.Fprintf(&text, "  policy %q, recovery days %d, insights %q and %q, limits {%v %v}\n",
			o.Policy, o.RecoveryDays, o.Insights, o.ThrottleInsights, o.Limits.Maximum, o.Limits.Warm)
		for _, index := range def.Indexes {
			fmt.Fprintf(&text, "  index %s, limits {%v %v}\n", index.Name, index.Limits.Maximum, index.Limits.Warm)
		}
	}
	for _, stream := range store.Streams() {
		fmt.Fprintf(&text, "stream %s of %s, %s, closed %t\n",
			stream.Label, stream.Table, stream.View, !stream.Closed.IsZero())
		_, changes, err := store.ReadStream(f.t.Context(), stream.Table, stream.Label, 0, 100)
		f.must(err)
		for _, change := range changes {
			fmt.Fprintf(&text, "  %s at %d: %s %s\n", change.Sequence, change.At.UnixMilli(), change.Event, change.Keys)
		}
	}
	return text.String()
}

const versionOffset = 8

func (f *dbFile) wantVersion(want byte) {
	f.t.Helper()
	if got := f.content()[versionOffset]; got != want {
		f.t.Fatalf("the file has version %d, want %d", got, want)
	}
}

// fixture returns one of the files in testdata/format, open.
func fixture(t *testing.T, path string) *dbFile {
	f := newFile(t)
	content, err := os.ReadFile(path)
	f.must(err)
	return f.replace(content).open()
}

func TestANewFileHasVersion2(t *testing.T) {
	f := newFile(t)
	f.wantVersion(2)
	f.run(createSongs).open().wantVersion(2)
}

func TestAVersion1FileIsUnchangedUntilItIsWrittenTo(t *testing.T) {
	original, err := os.ReadFile(version1)
	f := fixture(t, version1)
	f.must(err)
	f.state()
	f.wantCode(f.try("CREATE TABLE songs (id NUMBER PARTITION KEY)"), diag.TableExists)
	f.run("DELETE FROM songs WHERE album = 'none' AND track = 1").close()
	f.wantText(string(f.content()), string(original))
}

func TestAVersion1FileStaysWholeWhenItIsWrittenTo(t *testing.T) {
	const headerSize = 24
	for _, write := range []string{
		upgrade, "INSERT INTO songs VALUES {album: 'Fog', track: 1}",
		"CREATE TABLE copy LIKE songs", "DROP TABLE songs",
	} {
		f := fixture(t, version1)
		frames := f.content()[headerSize:]
		state := f.run(write).state()
		f.open().wantState(state).wantVersion(2)
		if !bytes.HasPrefix(f.content()[headerSize:], frames) {
			t.Errorf("%s changed the frames of version 1", write)
		}
		f.blobs("waste", 12, "w").run("DROP TABLE waste").open().wantState(state).wantVersion(2)
	}
}

func TestACompactedVersion1FileHasVersion2(t *testing.T) {
	waste := record('T', "t") + strings.Repeat(record('P', soundKey), 150_000)
	f := newFile(t).withCommits(record('S', tableT), waste)
	content := f.content()
	content[versionOffset] = 1
	binary.LittleEndian.PutUint32(content[20:], crc32.Checksum(content[:20], crc32.MakeTable(crc32.Castagnoli)))
	state := f.replace(content).open().state()
	f.wantVersion(1)
	f.open().wantState(state).wantVersion(2) // closing compacted it, without a commit
}

func TestACutHeaderOfVersion1IsANewFile(t *testing.T) {
	f := newFile(t).replace([]byte("\x89keyql\r\n\x01\x00")).open().wantState("")
	f.wantWarnings(1)
	f.wantVersion(2)
}

const upgrade = "ALTER TABLE songs SET (stream = 'KEYS_ONLY')"

func TestACrashAtAnyStepOfTheUpgradeLeavesWholeStatements(t *testing.T) {
	f := fixture(t, version1)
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
		f := fixture(t, version1)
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
	newFile(t).run("CREATE TABLE rooms (id STRING PRIMARY KEY) WITH (table_class = 'STANDARD_INFREQUENT_ACCESS')").
		open().wantVersion(2)
	for _, resource := range []string{
		`"main"` + rest,
		`"rooms"` + rest + "count = 1",
		`"rooms"` + rest + "lifecycle { prevent_destroy = true }",
		`"rooms"` + rest + `replica { region_name = "eu-west-1" }`,
	} {
		f, path := newFile(t), filepath.Join(t.TempDir(), "main.tf")
		f.must(os.WriteFile(path, []byte(`resource "aws_dynamodb_table" `+resource+"\n}"), 0o600))
		f.run("IMPORT MODEL FROM " + quote.String(path)).open().wantVersion(3)
	}
}
