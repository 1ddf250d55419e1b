package datafile_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

func TestConsoleCSV(t *testing.T) {
	const row = "\n" + `"a","[ { ""N"" : ""2"" }]","{""k"":{""BOOL"":true}}","{ ""x"", ""y"" }","{1,2}"`
	for _, header := range []string{
		`"id","l","m","s","t"`, `"id (S)","l (L)","m (M)","s (SS)","t (NS)"`, "id (S),l (L),m (M),s (SS),t (NS)",
	} {
		example{
			name: "x.csv", content: header + row,
			want: "{'id': 'a', 'l': [2], 'm': {'k': TRUE}, 's': <<'x', 'y'>>, 't': <<1, 2>>}",
		}.accepted(t)
	}
	for content, want := range map[string]string{
		"id (S),v (S),v (N),v (NULL)\na,1,,\nb,,2,\nc,,,true": "{'id': 'a', 'v': '1'} {'id': 'b', 'v': 2} {'id': 'c', 'v': NULL}",
		"id,Force (N)\na,3":                   "{'Force (N)': 3, 'id': 'a'}",
		`"id","v"` + "\n" + `"a","{""k"":1}"`: `{'id': 'a', 'v': '{"k":1}'}`,
	} {
		example{name: "x.csv", content: content, want: want}.accepted(t)
	}
	example{"x.csv", "id (S),n (N)\na,1", columns("id", "n"), "{'id': 'a', 'n': 1}", ""}.accepted(t)
	example{
		"x.csv", "pk (S),v (N)\na,1", columns("id", "n"), "x.csv:1: this looks like a header", "",
	}.refused(t, diag.Import)
}

func TestDateSpellings(t *testing.T) {
	options := datafile.Options{
		Columns: []schema.Attribute{{Name: "d", Kind: value.KindString}}, Dates: map[string]string{"d": ""},
	}
	for want, cells := range map[string][]string{
		"2024-03-19": {
			"2024-03-19", "2024/3/19", "20240319", "19/3/2024", "3/19/24", "19.03.2024", "19-Mar-24",
			"Tuesday, March 19th, 2024", "45370",
		},
		"2024-03-19T18:00:00Z": {
			"2024-03-19 18:00", "3/19/2024 6:00 PM", "19 Mar 2024 20:00:00 +0200", "45370.75", "1710871200",
			"1710871200000",
		},
		"2024-03-19T18:00:00.500Z": {"2024-03-19T18:00:00.5Z"},
		"1965-02-02":               {"2/2/65"},
	} {
		for _, cell := range cells {
			example{"x.csv", "id;d\na;" + cell, options, "{'d': '" + want + "', 'id': 'a'}", ""}.accepted(t)
		}
	}
	for cells, want := range map[string]string{
		"30/2/2024":              `x.csv:2: attribute d: "30/2/2024" is not a date`,
		"2024":                   `x.csv:2: attribute d: "2024" is not a date`,
		"1/2/2024":               `x.csv:2: attribute d: "1/2/2024" could be 1 February or 2 January`,
		"13/1/2024\nb;1/13/2024": `x.csv:3: attribute d: "1/13/2024" is not a date in the order DMY`,
	} {
		example{"x.csv", "id;d\na;" + cells, options, want, ""}.refused(t, diag.Import)
	}
}

func TestWarnings(t *testing.T) {
	for content, want := range map[string]string{
		`{"id":"a","v":{"0":7}}`:         "v has an object like",
		"id\n2024-03-09\n2024-3-10":      `the key id has dates such as "2024-3-10" on line 3`,
		"id\n2024-03-09 09:00\n1.2.10":   "",
		"id,v\n" + `a,"[{""S"":""x""}]"`: `the column "v" seems to hold DynamoDB JSON`,
		`{"id":"a","plays":"many"}`:      "line 1 has a STRING in plays",
	} {
		series, err := datafile.OpenSeries(save(t, "x", content), datafile.Options{Table: songs})
		must(t, err)
		for err == nil {
			_, _, err = series.Next()
		}
		series.Close()
		_, warnings := series.Remarks()
		if got := strings.Join(warnings, "; "); !strings.HasPrefix(got, want) || want == "" && got != "" {
			t.Errorf("%q: got the warnings %q, want %q", content, got, want)
		}
	}
}

func TestThousands(t *testing.T) {
	for cell, want := range map[string]string{
		"1,200.50": "1200.5", "-1,200,300": "-1200300", "1.200,50": "1200.5", "1 200,5": "1200.5",
	} {
		example{name: "x.csv", content: "id;plays\na;" + cell, want: "{'id': 'a', 'plays': " + want + "}"}.accepted(t)
	}
	example{
		name: "x.csv", content: "id;plays\na;1,20.5", want: `x.csv:2: attribute plays: "1,20.5" is not a number`,
	}.refused(t, diag.Import)
}

func TestOtherProducersOfJSON(t *testing.T) {
	for _, e := range []example{
		{content: `{"id":{"s":"a"},"m":{"m":{"s":{"l":[{"nULLValue":true},{"nS":["1"]}]}}}}`,
			want: "{'id': 'a', 'm': {'s': [NULL, <<1>>]}}"},
		{content: `{"rows":[{"id":"a"},{"id":"b"}]}`, want: "{'id': 'a'} {'id': 'b'}"},
		{content: `{"page":1,"rows":[{"id":"a"}]}`, want: "{'id': 'a'}",
			remark: "skipped page, beside the array of items"},
		{content: `{"id":"a"} {"parts":[{"id":"b"}]}`, want: "{'id': 'a'} {'parts': [{'id': 'b'}]}"},
	} {
		e.name = "x.json"
		e.accepted(t)
	}
	example{
		name: "x.json", content: `{"a":[{"id":"a"}],"b":[{"id":"b"}]}`, want: "x.json:1: both a and b are arrays",
	}.refused(t, diag.Import)
	example{name: "x", content: `$ion_1_0 {Item:{id:"a"}}`, want: "x is in Amazon Ion"}.refused(t, diag.Unsupported)
	example{
		name: "x.json", content: `{"Metadata":{"WriteTimestampMicros":{"N":"1"}},"Keys":{"id":{"S":"a"}}}`,
		want: "x.json:1: this is an incremental export",
	}.refused(t, diag.Unsupported)
}

func TestAnExportWithAFileMissingIsRefused(t *testing.T) {
	folder := filepath.Dir(save(t, "manifest-files.json",
		`{"dataFileS3Key":"x/data/a.json.gz"} {"dataFileS3Key":"x/data/b.json.gz"}`))
	must(t, os.Mkdir(filepath.Join(folder, "data"), 0o700))
	must(t, os.WriteFile(filepath.Join(folder, "data", "a.json.gz"), nil, 0o600))
	if _, err := datafile.OpenSeries(folder, datafile.Options{}); err == nil ||
		diag.From(err, diag.Import).Code != diag.IO {
		t.Errorf("got %v, want an io error", err)
	}
}
