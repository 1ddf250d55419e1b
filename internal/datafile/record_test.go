package datafile

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestPlainRowsAreSplitAsAnyOther(t *testing.T) {
	pieces := []string{"a", "bc", "é", ",", ",", "\t", " ", `"`, "\r", "\n", "\r\n", byteOrderMark}
	random := rand.New(rand.NewPCG(1, 1))
	plain := 0
	for range 20_000 {
		text := ""
		for range 8 {
			text += pieces[random.IntN(len(pieces))]
		}
		fast := records{delimiter: ",\t "[random.IntN(3)]}
		general := fast
		end := fast.splitPlain(text)
		if end == 0 {
			continue
		}
		plain++
		want, breaks, err := general.split(text, true)
		sameRow := slices.Equal(fast.cells, general.cells) && slices.Equal(fast.inQuotes, general.inQuotes)
		if err != nil || end != want || breaks != 1 || !sameRow || fast.crlf != general.crlf {
			t.Fatalf("%q: got %+v to %d; want %+v to %d, %v", text, fast, end, general, want, err)
		}
	}
	if plain == 0 {
		t.Error("no row was plain")
	}
}
