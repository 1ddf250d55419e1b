package storage_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/storage"
	"github.com/keyql/keyql/value"
)

const createLogins = `CREATE TABLE logins (id NUMBER PARTITION KEY, n NUMBER)
	WITH (ttl = 'expires', stream = 'NEW_AND_OLD_IMAGES', tags = {team: 'a'}, deletion_protection = TRUE, point_in_time_recovery = TRUE)`

// changes returns the records of the tables' streams as text.
func (f *dbFile) changes(tables ...string) string {
	f.t.Helper()
	var text strings.Builder
	for _, table := range tables {
		fmt.Fprintln(&text, "changes on", table)
		for _, row := range f.rows("SHOW CHANGES ON " + table) {
			fmt.Fprintln(&text, " ", row)
		}
	}
	return text.String()
}

func (f *dbFile) wantText(got, want string) {
	f.t.Helper()
	if got != want {
		f.t.Fatalf("got\n%.3000s\nwant\n%.3000s", got, want)
	}
}

func TestOptionsAndRecordsSurviveAReopenAndACompaction(t *testing.T) {
	f := newFile(
		t,
	).run(createLogins + `; INSERT INTO logins VALUES (1, 1), (2, 2); UPDATE logins SET n = 3 WHERE id = 1;
		UPDATE logins SET expires = 4000000000 WHERE id = 2;
		CREATE TABLE off (id NUMBER PARTITION KEY) WITH (stream = 'KEYS_ONLY'); INSERT INTO off VALUES (1); ALTER TABLE off SET (stream = NULL)`)
	whole := func() string { return f.state() + f.changes("logins", "off") }
	want := whole()
	f.open().wantText(whole(), want)

	f.blobs("waste", 12, "w").run("DROP TABLE waste").open()
	if f.size() > blobSize {
		t.Fatal("the file was not compacted")
	}
	f.wantText(whole(), want)
	f.wantCode(f.try("DROP TABLE logins"), diag.InvalidSchema)

	storage.PassRealTime(t, time.Until(time.Unix(4000000060, 0)))
	const expiry = "{'by_ttl': TRUE, 'event': 'REMOVE', 'keys': {'id': 2}, 'old': {'expires': 4000000000, 'id': 2, 'n': 2}, 'sequence': 5}"
	f.wantText(fmt.Sprint(f.rows("SHOW CHANGES ON logins")), "["+expiry+"]")
	f.open().
		wantText(fmt.Sprint(f.rows("SELECT id FROM logins"), f.rows("SHOW CHANGES ON logins LIMIT 1")), "[{'id': 1}] ["+expiry+"]")
}

func TestAStreamKeeps24Hours(t *testing.T) {
	f := newFile(t).blobs("kept", 1, "a").run("ALTER TABLE kept SET (stream = 'NEW_IMAGE')")
	for i := range 20 {
		f.blobs("kept", 1, string(rune('b'+i)))
	}
	storage.PassRealTime(t, 23*time.Hour)
	if got := len(f.rows("SHOW CHANGES ON kept")); got != 20 {
		t.Errorf("got %d records", got)
	}
	storage.PassRealTime(t, time.Hour)
	f.open()
	if f.size() > 2*blobSize {
		t.Errorf("the file has %d bytes", f.size())
	}
	if got := f.blobs("kept", 1, "a").rows("SHOW CHANGES ON kept"); len(got) != 1 ||
		got[0].Get("sequence") != value.Int(21) {
		t.Errorf("got %.100s", got)
	}
}

func TestAStreamKeeps64MB(t *testing.T) {
	const limit, writes = 64 * megabyte, 500 // which would log 150 MB
	f := newFile(t).blobs("kept", 1, "b").run("ALTER TABLE kept SET (stream = 'NEW_AND_OLD_IMAGES')")
	for i := range writes {
		if f.blobs("kept", 1, string(rune('a'+i%2))).size() > 2*limit+megabyte {
			t.Fatalf("the file grew to %d bytes", f.size())
		}
	}
	got := f.open().rows("SHOW CHANGES ON kept")
	if len(got) != limit/(2*blobSize) || got[len(got)-1].Get("sequence") != value.Int(writes) {
		t.Errorf("got %d records", len(got))
	}
}

func TestGoroutinesRecordsAreInCommitOrder(t *testing.T) {
	const writers, writes = 8, 50
	f := newFile(t).run(createLogins + "; INSERT INTO logins VALUES (1, 0)")
	var all sync.WaitGroup
	for writer := range writers {
		all.Go(func() {
			session := f.db.Session()
			for range writes {
				for _, statement := range []string{
					"UPDATE logins ADD n 1 WHERE id = 1",
					fmt.Sprintf("REPLACE INTO logins VALUES {id: %d, expires: %d}", 2+writer, time.Now().Unix()-1),
					"SHOW CHANGES ON logins LIMIT 1",
				} {
					if _, err := session.Exec(t.Context(), statement); err != nil {
						t.Error(err)
					}
				}
			}
		})
	}
	all.Wait()
	latest := map[value.Value]value.Value{} // by key
	for _, record := range f.rows("SHOW CHANGES ON logins") {
		if was := latest[record.Get("keys")]; record.Get("old") != was {
			t.Fatalf("%s follows %s", record, was)
		}
		latest[record.Get("keys")] = record.Get("new")
	}
	f.wantText(
		fmt.Sprint(latest[value.Map(f.rows("SELECT id FROM logins")[0])]),
		fmt.Sprintf("{'id': 1, 'n': %d}", writers*writes),
	)
	want := f.changes("logins")
	f.open().wantText(f.changes("logins"), want)
}
