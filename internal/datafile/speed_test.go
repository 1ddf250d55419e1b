package datafile_test

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/text/quote"
)

type bulkFormat struct{ name, header, row string }

var bulkFormats = []bulkFormat{
	{"csv", "id,song_name,plays,type,year\n", "a%05d,Song %d,%d,pop,1999\n"},
	{"jsonl", "", `{"id":"a%05d","song_name":"Song %d","plays":%d,"type":"pop","year":1999}` + "\n"},
	{"ddbjson", "",
		`{"Item":{"id":{"S":"a%05d"},"song_name":{"S":"Song %d"},"plays":{"N":"%d"},"type":{"S":"pop"},"year":{"N":"1999"}}}` + "\n"},
}

// save writes five-attribute rows in random order, and returns the file's path.
func (f bulkFormat) save(t testing.TB, rows int) string {
	var content strings.Builder
	content.WriteString(f.header)
	random := rand.New(rand.NewPCG(1, 1))
	for _, i := range random.Perm(rows) {
		fmt.Fprintf(&content, f.row, i/10, i, random.IntN(10_000))
	}
	return save(t, "x."+f.name, content.String())
}

// reader returns a function that reads such a file to its end.
func (f bulkFormat) reader(t testing.TB, rows int) func() {
	path := f.save(t, rows)
	return func() {
		r, err := datafile.Open(path, datafile.Options{Table: songs})
		must(t, err)
		defer r.Close()
		count := -1
		for ; err == nil; count++ {
			_, _, err = r.Next()
		}
		if done, total := r.Progress(); !errors.Is(err, io.EOF) || count != rows || done != total || total == 0 {
			t.Fatalf("read %d rows, and %d of %d bytes: %v", count, done, total, err)
		}
	}
}

func TestARowAllocatesOnlyItsItem(t *testing.T) {
	const rows = 20_000
	for _, f := range bulkFormats[:2] {
		if perRow := testing.AllocsPerRun(1, f.reader(t, rows)) / rows; perRow > 1.2 {
			t.Errorf("%s: %.2f allocations a row", f.name, perRow)
		}
	}
}

func BenchmarkRead100000Rows(b *testing.B) {
	for _, f := range bulkFormats {
		b.Run(f.name, func(b *testing.B) {
			read := f.reader(b, 100_000)
			b.ReportAllocs()
			for b.Loop() {
				read()
			}
		})
	}
}

// BenchmarkImport100000Rows is the whole statement, into a table with two indexes.
func BenchmarkImport100000Rows(b *testing.B) {
	for _, f := range bulkFormats {
		b.Run(f.name, func(b *testing.B) {
			statement := "IMPORT INTO songs FROM " + quote.String(f.save(b, 100_000))
			b.ReportAllocs()
			for b.Loop() {
				db, err := executor.Open(b.Context(), executor.Options{})
				must(b, err)
				s := db.Session()
				exec(b, s, `CREATE TABLE songs (id STRING, song_name STRING, plays NUMBER, type STRING, year NUMBER,
					PRIMARY KEY (id, song_name), LOCAL INDEX by_type (type), GLOBAL INDEX by_plays (plays, song_name))`)
				exec(b, s, statement)
				must(b, db.Close())
			}
		})
	}
}
