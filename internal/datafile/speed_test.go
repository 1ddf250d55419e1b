package datafile_test

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/datafile"
)

var bulkFormats = []struct{ name, header, row string }{
	{"csv", "id,song_name,plays,type,year\n", "a%05d,Song %[1]d,%[1]d,pop,1999\n"},
	{"jsonl", "", `{"id":"a%05d","song_name":"Song %[1]d","plays":%[1]d,"type":"pop","year":1999}` + "\n"},
	{"ddbjson", "", `{"Item":{"id":{"S":"a%05d"},"song_name":{"S":"Song %[1]d"},"plays":{"N":"%[1]d"},"type":{"S":"pop"},"year":{"N":"1999"}}}` + "\n"},
}

// bulkRead returns a function that reads a file of five-attribute rows to its end.
func bulkRead(t testing.TB, format, header, row string, rows int) func() {
	var content strings.Builder
	content.WriteString(header)
	for i := range rows {
		fmt.Fprintf(&content, row, i)
	}
	path := save(t, "x."+format, content.String())
	return func() {
		r, err := datafile.Open(path, datafile.Options{Table: songs})
		must(t, err)
		defer r.Close()
		count := -1
		for ; err == nil; count++ {
			_, _, err = r.Next()
		}
		if done, total := r.Progress(); !errors.Is(err, io.EOF) || count != rows || done != total || total != int64(content.Len()) {
			t.Fatalf("read %d rows, and %d of %d bytes: %v", count, done, total, err)
		}
	}
}

func TestARowAllocatesOnlyItsItem(t *testing.T) {
	const rows = 20_000
	for _, f := range bulkFormats[:2] {
		if perRow := testing.AllocsPerRun(1, bulkRead(t, f.name, f.header, f.row, rows)) / rows; perRow > 1.2 {
			t.Errorf("%s: %.2f allocations a row", f.name, perRow)
		}
	}
}

func BenchmarkRead100000Rows(b *testing.B) {
	for _, f := range bulkFormats {
		b.Run(f.name, func(b *testing.B) {
			read := bulkRead(b, f.name, f.header, f.row, 100_000)
			b.ReportAllocs()
			for b.Loop() {
				read()
			}
		})
	}
}
