package datafile_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

func TestDecimalMarks(t *testing.T) {
	for _, c := range []struct{ content, decimal, first, second string }{
		{"id;v\na;19,90\nb;1.200,5", "", "19.9", "1200.5"},
		{"id;v\na;1,234\nb;2,5", "", "1.234", "2.5"},
		{"id;v\na;1.234\nb;2.5", "", "1.234", "2.5"},
		{"id,v\na,1.234\nb,2", "", "1.234", "2"},
		{"id;v\na;1.234\nb;2,5", ",", "1234", "2.5"},
		{"id;v\na;1.234\nb;1,234", ".", "1.234", "1234"},
		{"id,v\na,\"2,5\"\nb,1.000.000", ",", "2.5", "1000000"},
		{"id;v\na;1,2,3\nb;1.234", "", "'1,2,3'", "'1.234'"},
	} {
		got := readPath(save(t, "x.csv", c.content), datafile.Options{Decimal: c.decimal})
		if want := "[{'id': 'a', 'v': " + c.first + "} {'id': 'b', 'v': " + c.second +
			"}]"; fmt.Sprint(got.items) != want {
			t.Errorf("%q, DECIMAL %q: got %v, %v; want %s", c.content, c.decimal, got.items, got.err, want)
		}
	}
}

// Each is refused by Open, and so before anything is written.
func TestAmbiguitiesAreRefusedAtOnce(t *testing.T) {
	for _, e := range []example{
		{content: "id;v;w\na;2;2,5\nb;1.234;1", want: `x.csv:3: attribute v: "1.234" could be 1234 or`,
			remark: "DECIMAL ','"},
		{content: "id\tv\tw\na\t1.234\t2,5", want: `x.csv:2: attribute v: "1.234" could be`, remark: "DECIMAL"},
		{content: "id;plays\na;1.234", want: `x.csv:2: attribute plays: "1.234" could be`, remark: "DECIMAL"},
		{content: "id,v\na,1.1\nb,2\nc,1.10", want: `x.csv:4: attribute v: "1.10" and "1.1" on line 2`,
			remark: "(v STRING)"},
		{content: "id,s,n\na,x,1\nb,y,2\nTotal,,9", want: `x.csv:4: the row with "Total" could be`,
			remark: "double quotes"},
		{content: "id,s,n\na,x,1\nb,y,2\nTotal,z,3", want: `x.csv:4: the row with "Total" could be`},
		{content: "id,m,n\na,1,10\nb,2,20\nTotal,3,7", want: `x.csv:4: the row with "Total" could be`},
		{content: "id,n\na,1\nb,2\nTotal Recall,3", want: `x.csv:4: the row with "Total Recall" could be`},
		{content: "id\na\n(5 rows)", want: `x.csv:3: the row with "(5 rows)" could be`},
		{content: "id\n", options: datafile.Options{Decimal: ";"}, want: "x.csv: ';' cannot be a decimal mark"},
	} {
		e.name = "x.csv"
		e.refused(t, diag.Import)
		if got := readPath(save(t, e.name, e.content), e.options); len(got.items) > 0 {
			t.Errorf("%q gave %v before it was refused", e.content, got.items)
		}
	}
}

func TestRowsThatAreNoItems(t *testing.T) {
	const (
		data = "id,s,n\na,x,1.5\nb,y,20\n"
		want = "{'id': 'a', 'n': 1.5, 's': 'x'} {'id': 'b', 'n': 20, 's': 'y'}"
	)
	for note, contents := range map[string][]string{
		"skipped the total on line 4": {
			data + "Total,,21.5", data + "GRAND TOTAL:,-,$21.50", data + ",Total,99", data + ",,21.5",
			data + "Total sales,,21.5",
			data + "Total,2,21.5", data + "Total: 2", "n,s,id\n1.5,x,a\n20,y,b\n21.5,,Total",
			"s;n;id\nx;1,5;a\ny;20;b\nSumme;21,5;",
		},
		"skipped the total on line 2": {"id,s,n\nTotal,,21.5\na,x,1.5\nb,y,20"},
		"skipped 3 total lines, the first on line 3": {
			"id,s,n\na,x,1.5\nx total,,1.5\nb,y,20\nSubtotal,,20\nTotal,,21.5",
		},
		"skipped the footer on line 4": {
			data + "(2 rows)", data + "(2 rows),,", data + "(9 rows)", data + "2 rows",
			data + "2 rows in set (0.00 sec)",
			data + "2 rows selected.",
			data + "2 rows (3 read) · scan on table t · eventual, 1 write on its way · 0.5 RCU",
			"n,s,id\n1.5,x,a\n20,y,b\n(2 rows)",
		},
		"skipped a line of dashes; skipped 2 footer lines, the first on line 6": {
			"id,s,n\n--,-,-\na,x,1.5\nb,y,20\n\n(2 rows affected)\nCompletion time: 10:00",
		},
		"skipped a repeated header": {
			"id,s,n\na,x,1.5\n\"id\",\"s\",\"n\"\nb,y,20", "id,s,n\na,x,1.5\nN,ID,S\n20,b,y",
			"\"id\",\"s\",\"n\"\na,x,1.5\ns,n,id\ny,20,b",
		},
		"skipped the row numbers in column 1": {
			",id,s,n\n0,a,x,1.5\n7,b,y,20", "\"\",\"id\",\"s\",\"n\"\n\"1\",\"a\",\"x\",1.5\n\"2\",\"b\",\"y\",20",
		},
		"skipped the row numbers in column 2": {"id,,s,n\na,1,x,1.5\nb,2,y,20"},
	} {
		for _, content := range contents {
			example{name: "x.csv", content: content, want: want, remark: note}.accepted(t)
		}
	}
	for _, e := range []example{
		{content: ",id\n2019,a\n2020,b", want: `x.csv:2: column 1 holds "2019", but has no name`},
		{content: "id,,s\na,1,x\nb,5,y", want: `x.csv:2: column 2 holds "1", but has no name`},
		{content: "id,s\na,x\nid,s,n\nb,y,1",
			want: "x.csv:3: this looks like a second header, but it adds the column n"},
	} {
		e.name = "x.csv"
		e.refused(t, diag.Import)
	}
}

func TestItemsThatOnlyLookLikeOtherRows(t *testing.T) {
	for _, row := range []string{
		"Total,z,5", "Total,,5\nc,z,1", `"Total",,3`, "Total Recall,z,3", "Sum 41,,7", "c,Total,3", "(2 rows),z,1",
		"7 rows", "id,z,1",
	} {
		content := "id,s,n\na,x,1\nb,y,2\n" + row
		if got := readPath(save(t, "x.csv", content), datafile.Options{}); got.err != nil ||
			len(got.items) != strings.Count(content, "\n") {
			t.Errorf("%q: got %v, %v", row, got.items, got.err)
		}
	}
}

func TestAnExportKeepsItemsThatLookLikeOtherRows(t *testing.T) {
	for _, id := range []string{"Total", "(0 rows)", "id", "ID", "--", "19.90"} {
		items := []value.Item{value.NewItem(value.Attribute{Name: "id", Value: value.String(id)})}
		for _, key := range []string{"a", "b", "c"} {
			items = append(items, items[0].With("id", value.String(key)).With("v", value.String("1e5")))
		}
		wantItems(t, session(t, createSongs, "IMPORT INTO songs FROM "+quote.String(exported(t, "x.csv", items))),
			items)
	}
}

func TestAColumnHasOneTypeAcrossAFolder(t *testing.T) {
	read := func(second string) (items []value.Item, err error) {
		folder := filepath.Dir(save(t, "a.csv", "id,v\na,1.1"))
		must(t, os.WriteFile(filepath.Join(folder, "b.csv"), []byte("v,id\n"+second+",b"), 0o600))
		series, err := datafile.OpenSeries(folder, datafile.Options{Table: songs})
		for err == nil {
			var item value.Item
			if item, _, err = series.Next(); err == nil {
				items = append(items, item)
			} else {
				series.Close()
			}
		}
		return items, err
	}
	const want = "[{'id': 'a', 'v': '1.1'} {'id': 'b', 'v': '01569'}]"
	if items, err := read("01569"); !errors.Is(err, io.EOF) || fmt.Sprint(items) != want {
		t.Errorf("got %v, %v; want %s", items, err, want)
	}
	if items, err := read("1.10"); !errors.Is(err, diag.Import) || len(items) > 0 ||
		!strings.Contains(err.Error(), "line 2 of a.csv") {
		t.Errorf("got %v, %v; want a refusal before the first item", items, err)
	}
}

func TestNodeBinariesAndSets(t *testing.T) {
	const (
		buffer = `{"type":"Buffer","data":[202,254]}`
		bytes  = `{"0":202,"1":254}`
		set    = `{"wrapperName":"Set","values":[2,1],"type":"Number"}`
	)
	for _, c := range []struct {
		declared   value.Kind
		json, want string
	}{
		{json: buffer, want: "X'CAFE'"},
		{json: `[{"k":` + set + `}]`, want: "[{'k': <<1, 2>>}]"},
		{json: `{"wrapperName":"Set","values":[` + bytes + `],"type":"Binary"}`, want: "<<X'CAFE'>>"},
		{json: `{"type":"Buffer","data":[256]}`, want: "{'data': [256], 'type': 'Buffer'}"},
		{json: `{"type":"Buffer","data":[1],"k":1}`, want: "{'data': [1], 'k': 1, 'type': 'Buffer'}"},
		{json: bytes, want: "{'0': 202, '1': 254}"},
		{value.KindBinary, bytes, "X'CAFE'"},
		{value.KindBinarySet, "[" + buffer + "]", "<<X'CAFE'>>"},
		{value.KindStringSet, `{"values":["a"],"type":"String"}`, "<<'a'>>"},
		{value.KindMap, buffer, "{'data': [202, 254], 'type': 'Buffer'}"},
	} {
		table := tableOf(schema.Attribute{Name: "v", Kind: c.declared})
		got := readPath(save(t, "x.json", `{"id":"a","v":`+c.json+"}"), datafile.Options{Table: table})
		if want := "[{'id': 'a', 'v': " + c.want + "}]"; fmt.Sprint(got.items) != want {
			t.Errorf("%s as %v: got %v, %v; want %s", c.json, c.declared, got.items, got.err, want)
		}
	}
	table := tableOf()
	table.Attributes[0].Kind, table.Key.Attributes[0].Kind = value.KindBinary, value.KindBinary
	for content, want := range map[string]string{
		`{"id":` + buffer + `}`: "{'id': X'CAFE'}",
		`{"id":{"B":` + bytes + `},"b":{"BS":[` + buffer + `]},"n":{"NS":` + set +
			`}}`: "{'b': <<X'CAFE'>>, 'id': X'CAFE', 'n': <<1, 2>>}",
	} {
		example{"x.json", content, datafile.Options{Table: table}, want, ""}.accepted(t)
	}
}
