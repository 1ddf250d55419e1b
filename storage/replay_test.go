package storage_test

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/storage"
	"github.com/keyql/keyql/storage/internal/journal"
	"github.com/keyql/keyql/storage/internal/journal/journaltest"
)

// version1 was written once and is never written again: every build must read it.
const version1 = "../testdata/format/v1.keyql"

func TestAVersion1FileOpens(t *testing.T) {
	f := newFile(t)
	content, err := os.ReadFile(version1)
	f.must(err)
	want, err := os.ReadFile(strings.TrimSuffix(version1, "keyql") + "txt")
	f.must(err)
	f.replace(content).open().wantState(string(want)).wantWarnings(0)

	state := f.run("DELETE FROM songs WHERE album = 'Rain' AND track = 1").state()
	f.open().wantState(state)
}

func record(tag byte, data string) string {
	return string(binary.AppendUvarint([]byte{tag}, uint64(len(data)))) + data
}

// withCommits replaces the file with one whose checksums are right, whatever the payloads hold.
func (f *dbFile) withCommits(payloads ...string) *dbFile {
	log, err := journal.Open(f.replace(nil).path, journal.Options{Disk: &journaltest.Disk{}}, nil)
	f.must(err)
	for _, payload := range payloads {
		_, err := log.Append([]byte(payload))
		f.must(err)
	}
	f.must(log.Close())
	return f
}

const (
	keyID    = `"key":[{"name":"id","type":"S"}],"partitions":1`
	tableT   = `{"name":"t",` + keyID + `}`
	soundKey = "\x02id\x01\x01a"
)

func TestNonsenseUnderARightChecksumIsCorrupt(t *testing.T) {
	f, use := newFile(t), record('T', "t")
	sound := record('S', tableT) + use + record('P', soundKey)
	if got := f.withCommits(sound).open().rows("SELECT * FROM t"); len(got) != 1 || got[0] != soundKey {
		t.Fatalf("got %v", got)
	}
	for name, payload := range map[string]string{
		"an unknown tag":              record('?', ""),
		"a record without a length":   "P",
		"a record that is cut":        "P\x05ab",
		"a huge length":               "P\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
		"an item before any table":    record('P', soundKey),
		"an item of an unknown table": record('T', "u") + record('P', soundKey),
		"an item of a dropped table":  use + record('X', "t") + record('P', soundKey),
		"a malformed item":            use + record('P', "\x05id"),
		"an item without its key":     use + record('P', ""),
		"a key of the wrong type":     use + record('D', "\x02id\x02\x011"),
		"a definition that is cut":    record('S', "{"),
		"a table without a key":       record('S', `{"name":"u"}`),
		"a key of an unknown type":    record('S', `{"name":"u","key":[{"name":"id","type":"?"}],"partitions":1}`),
		"a table whose key changes":   record('S', strings.Replace(tableT, `"S"`, `"N"`, 1)),
		"an index without a key":      record('S', `{"name":"t",`+keyID+`,"indexes":[{"name":"i"}]}`),
	} {
		t.Run(name, func(t *testing.T) {
			f := newFile(t)
			f.wantCode(f.withCommits(sound, payload).tryOpen(), diag.Corrupt)
			got, err := storage.Salvage(f.path, f.path+".salvaged")
			if err != nil || got.Copied != int64(frameHeaderSize+len(sound)) || got.Damage == nil {
				t.Errorf("salvage gave %+v, %v", got, err)
			}
		})
	}
}

// FuzzReplay gets past the checksums that stop the journal's FuzzReader. Any commit
// is refused as corrupt, or gives tables that can be read and that agree with their indexes.
func FuzzReplay(f *testing.F) {
	var all string
	log, err := journal.Open(version1, journal.Options{ReadOnly: true, Disk: journal.OS{}}, func(payload []byte) error {
		all += string(payload)
		f.Add(all)
		return nil
	})
	if err != nil {
		f.Fatal(err)
	}
	defer log.Close()
	f.Add(record('S', tableT) + record('T', "t") + record('P', soundKey) + record('D', soundKey))
	path := filepath.Join(f.TempDir(), "fuzzed.db")
	f.Fuzz(func(t *testing.T, payload string) {
		file := &dbFile{t: t, path: path}
		defer file.close()
		if err := file.withCommits(payload).tryOpen(); err != nil {
			file.wantCode(err, diag.Corrupt)
			return
		}
		file.state()
	})
}
