package storage_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/value"
)

// ascending has keys of each type in DynamoDB's order: numbers by value, strings
// by their UTF-8 bytes (not by case, accent or UTF-16) and binaries by unsigned bytes.
var ascending = map[string][]string{
	"NUMBER": {
		"-9.9999999999999999999999999999999999999e125", "-1e125", "-100.5", "-100", "-11", "-10", "-9", "-1.05", "-1", "-0.11", "-0.1", "-0.09", "-1e-130",
		"0", "1e-130", "1.1e-130", "0.09", "0.1", "0.11", "1", "1.0000000000000000000000000000000000001", "1.05", "1.5", "9", "10", "11", "100", "100.5",
		"9007199254740992", "9007199254740993", "1e125", "9.9999999999999999999999999999999999999e125",
	},
	"STRING": {
		"\x00",
		"\x00\x00",
		"\x01",
		" ",
		"10",
		"9",
		"B",
		"a",
		"a\x00",
		"a\x00\x01",
		"a\x00b",
		"a\x01",
		"a b",
		"ab",
		"e\u0301",
		"z",
		"é",
		"\uffff",
		"😀",
	},
	"BINARY": {
		"\x00",
		"\x00\x00",
		"\x00\x01",
		"\x00\xff",
		"\x00\xff\x00",
		"\x01",
		"\x7f",
		"\x80",
		"\xfe\xff",
		"\xff",
		"\xff\x00",
		"\xff\xff",
	},
}

func (f *dbFile) keysOf(kind string) (keys []value.Value) {
	for _, text := range ascending[kind] {
		key := value.String(text)
		switch kind {
		case "NUMBER":
			var err error
			key, err = value.ParseNumber(text)
			f.must(err)
		case "BINARY":
			key = value.Binary([]byte(text))
		}
		keys = append(keys, key)
	}
	return keys
}

func TestKeysSortAsInDynamoDB(t *testing.T) {
	for kind := range ascending {
		t.Run(kind, func(t *testing.T) {
			f := newFile(t)
			keys := f.keysOf(kind)
			f.run(
				strings.ReplaceAll(
					"CREATE TABLE t (p ?, s ?, l ?, g ?, PRIMARY KEY (p, s), LOCAL INDEX by_l (l), GLOBAL INDEX by_g (p, g))",
					"?",
					kind,
				),
			)
			for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(keys)) {
				for _, partition := range keys[:3] { // the neighbours of the one that is read
					f.run("INSERT INTO t VALUES (?, ?, ?, ?)", partition, keys[i], keys[len(keys)-1-i], keys[i])
				}
			}
			for range 2 { // as written, then as rebuilt from the file
				f.wantRanges("PRIMARY", "s", keys)
				f.wantRanges("INDEX by_l", "l", keys)
				f.wantRanges("INDEX by_g", "g", keys)
				f.open()
			}
		})
	}
}

// wantRanges reads every range that a key can bound, in both directions.
func (f *dbFile) wantRanges(path, column string, keys []value.Value) {
	for i, key := range keys {
		ranges := map[string][]value.Value{
			"@ < ?":  keys[:i],
			"@ <= ?": keys[:i+1],
			"@ = ?":  keys[i : i+1],
			"@ >= ?": keys[i:],
			"@ > ?":  keys[i+1:],
		}
		if key.Kind() != value.KindNumber {
			ranges["begins_with(@, ?)"] = slices.DeleteFunc(
				slices.Clone(keys),
				func(v value.Value) bool { return !strings.HasPrefix(v.Text(), key.Text()) },
			)
		}
		for condition, want := range ranges {
			for _, direction := range []string{"ASC", "DESC"} {
				statement := strings.ReplaceAll(
					"SELECT @ FROM t USING "+path+" WHERE p = ? AND "+condition+" ORDER BY @ "+direction,
					"@",
					column,
				)
				var got []value.Value
				for _, row := range f.rows(statement, keys[1], key) {
					got = append(got, row.Get(column))
				}
				if direction == "DESC" {
					slices.Reverse(got)
				}
				if !slices.Equal(got, want) {
					f.t.Fatalf("%s, with %s: got %v, want %v", statement, key, got, want)
				}
			}
		}
	}
}
