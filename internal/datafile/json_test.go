package datafile_test

import (
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// spell writes out the two items that $1 and $2 stand for, and the requests $P1 and $P2.
func spell(shape, first, second string) string {
	shape = strings.NewReplacer("$P1", `{"PutRequest":{"Item":$1}}`, "$P2", `{"PutRequest":{"Item":$2}}`).Replace(shape)
	return strings.NewReplacer("$1", first, "$2", second).Replace(shape)
}

func TestJSONShapes(t *testing.T) {
	const want = "{'id': 'a', 'n': 1} {'id': 'b'}"
	for shape, notes := range map[string]string{
		"$1\n\n$2\n":                        "",
		"$1\r\n\uFEFF$2":                    "",
		"[\n $1,\n $2\n]":                   "",
		"[$1] [] [$2]":                      "",
		`{"Item":$1} {"Item":$2}`:           "",
		`{"Count":2,"Items":[$1,$2]}`:       "",
		`{"Items":[$1,$2],"NextToken":"x"}`: "the file ends before the scan's last page",
		`{"Items":[$1],"LastEvaluatedKey":$1} {"Items":[$2],"ConsumedCapacity":null}`: "",
		`{"other":[$P1,$P2]}`:                  "",
		`{"RequestItems":{"songs":[$P1,$P2]}}`: "",
		`{"other":[$P1],"songs":[$P1,$P2]}`:    "skipped the requests for other",
	} {
		for _, content := range []string{
			spell(shape, `{"id":"a","n":1}`, `{"id":"b"}`),
			spell(shape, `{"id":{"S":"a"},"n":{"N":"1"}}`, `{"id":{"S":"b"}}`),
		} {
			example{name: "x.json", content: content, want: want, remark: notes}.accepted(t)
		}
	}
}

func TestAnObjectWithTheKeyIsAnItem(t *testing.T) {
	example{
		name: "x.json", content: `{"Items":[{"S":"x"}],"Item":{"N":"1"},"id":"a"}`,
		want: "{'Item': {'N': '1'}, 'Items': [{'S': 'x'}], 'id': 'a'}",
	}.accepted(t)
}

func TestAnEnvelopeMayBeLargerThanARow(t *testing.T) {
	item := `{"id":{"S":"` + strings.Repeat("x", 1000) + `"}}`
	got := readPath(save(t, "x.json", `{"Items":[`+strings.Repeat(item+",", 5000)+item+`]}`), datafile.Options{})
	if got.err != nil || len(got.items) != 5001 {
		t.Errorf("got %d items, %v; want 5001", len(got.items), got.err)
	}
}

func TestDeclarationsRestoreSetsAndBinaries(t *testing.T) {
	table := tableOf(schema.Attribute{Name: "b", Kind: value.KindBinary},
		schema.Attribute{Name: "s", Kind: value.KindStringSet})
	example{
		name: "x.json", content: `{"id":"a","b":"yv4=","s":["x"]} {"id":"b","b":"?","s":["x","x"]}`,
		options: datafile.Options{Table: table},
		want:    "{'b': X'CAFE', 'id': 'a', 's': <<'x'>>} {'b': '?', 'id': 'b', 's': ['x', 'x']}",
	}.accepted(t)
}

func TestNumbersInQuotesFollowTheDeclaration(t *testing.T) {
	example{
		name: "x.json", content: `{"id":"a","plays":"1.50","v":"2"}` + "\n" + `{"id":"b","plays":"007"}`,
		want:   "{'id': 'a', 'plays': 1.5, 'v': '2'} {'id': 'b', 'plays': '007'}",
		remark: "plays is declared NUMBER, but line 2 has a STRING",
	}.accepted(t)
}

func TestBadJSON(t *testing.T) {
	for _, e := range []example{
		{content: "$1\n\n{\"n\":1e999}", want: "x.json:3: attribute n: the number is out of range"},
		{content: "{\"s\":\"\xe9\"}", want: "x.json:1: attribute s: the text is not valid UTF-8", remark: "UTF-8"},
		{content: "[{\n\"m\": {\"l\": [1,\n?]}}]", want: "x.json:3: attribute m.l[1]: not valid JSON",
			remark: "starts on line 1"},
		{content: "$1\n" + `{"id":{"S":"b"},"n":{"N":"x"}}`, want: `x.json:2: attribute n: "x" is not a number`},
		{content: "$1\n" + `{"id":"b"}`, want: "x.json:2: attribute id: expected a value with one type"},
		{content: "[$1,\n$2", want: "x.json:2: not valid JSON: the file ends before", remark: "cut short"},
		{content: `{"Items":[$1]`, want: "x.json:1: not valid JSON"},
		{content: `{"l":[` + strings.Repeat("1,", 500_000) + "1]}",
			want: "x.json:1: attribute l: the array's elements are too many"},
		{content: "[$1 $2]", want: "x.json:1: not valid JSON: expected a comma"},
		{content: "id,s\n", want: "x.json:1: not valid JSON", remark: "FORMAT csv"},
		{content: `{"songs":[{"DeleteRequest":{"Key":$1}}]}`, want: "x.json:1: IMPORT only adds items"},
		{content: `{"a":[$P1],"b":[$P2]}`, want: "x.json:1: the batch writes to several tables: a, b"},
		{content: `{"Items":[$1],"total":3}`, want: "x.json:1: the object has no id"},
		{content: "$1", options: columns("id"), want: "COLUMNS, DELIMITER and DECIMAL are for CSV"},
	} {
		e.name = "x.json"
		e.content = spell(e.content, `{"id":{"S":"a"}}`, `{"id":{"S":"b"}}`)
		e.refused(t, diag.Import)
	}
}
