package datafile_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

func columns(names ...string) (options datafile.Options) {
	for _, name := range names {
		options.Columns = append(options.Columns, schema.Attribute{Name: name})
	}
	return options
}

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const (
		header = "id,song_name,plays\n"
		rows   = "a,Mưa,1.5\nb\n"
		clean  = header + rows
		want   = "{'id': 'a', 'plays': 1.5, 'song_name': 'Mưa'} {'id': 'b'}"
	)
	for content, notes := range map[string]string{
		clean:                                       "",
		strings.TrimSpace(clean):                    "",
		strings.ReplaceAll(clean, ",", ";"):         "",
		strings.ReplaceAll(clean, ",", "\t"):        "",
		strings.ReplaceAll(clean, ",", "|"):         "",
		strings.ReplaceAll(clean, ",", " , "):       "",
		strings.ReplaceAll(clean, "\n", "\r"):       "",
		strings.ReplaceAll(clean, "\n", ",,\n"):     "",
		strings.ReplaceAll(clean, "\n", "\n\n,,\n"): "",
		" ID,Song Name,PLAYS \n" + rows:             "",
		"id;song_name;plays\na;Mưa;1,5\nb;;\n":      "",
		`"id","song_name","plays"` + "\n" + `"a","Mưa","1.5"` + "\n" + `"b","",""`: "",
		"Songs, May\n\n" + clean:                      "skipped the title above line 3",
		"ID\n" + clean:                                "skipped the title above line 2",
		"\"Best\" songs\n" + clean:                    "skipped the title above line 2",
		header + "a,Mưa,1.5\n\uFEFF" + header + "b\n": "skipped a repeated header",
	} {
		example{name: "x.csv", content: content, want: want, remark: notes}.accepted(t)
	}
	example{"x.csv", rows, columns("id", "song_name", "plays"), want, ""}.accepted(t)
	example{"x.csv", strings.ReplaceAll(clean, ",", ":"), datafile.Options{Delimiter: ":"}, want, ""}.accepted(t)
}

func TestDataDoesNotChangeTheDelimiter(t *testing.T) {
	example{name: "x.csv", content: "id,s\na,x|id|y|z\n", want: "{'id': 'a', 's': 'x|id|y|z'}"}.accepted(t)
}

func TestUndeclaredColumnsLoseNothing(t *testing.T) {
	for _, c := range []struct{ first, second, wantFirst, wantSecond, notes string }{
		{"1", "-2.5", "1", "-2.5", ""},
		{"true", "FALSE", "TRUE", "FALSE", ""},
		{"null", "7", "NULL", "7", ""},
		{"x", "null", "'x'", "'null'", ""},
		{"98101", "01569", "'98101'", "'01569'", `v is text because of "01569" on line 3`},
		{"19.90", "3.0", "19.9", "3", ""},
		{"$5", "6", "'$5'", "'6'", `v is text because of "$5" on line 2`},
		{"n/a", "6", "'n/a'", "'6'", `v is text because of "n/a" on line 2`},
		{"3", "3.0", "3", "3", ""},
		{"1e5", "-2.5E-1", "100000", "-0.25", ""},
		{"1.9", "1.10", "1.9", "1.1", `v is a number, so "1.10" on line 3 is 1.1`},
		{"007.5", "1", "'007.5'", "'1'", `v is text because of "007.5" on line 2`},
		{"1e3", "+1", "'1e3'", "'+1'", `v is text because of "+1" on line 3`},
		{"1", "true", "'1'", "'true'", `v is text because of "true" on line 3`},
		{"1", `"2"`, "'1'", "'2'", "v is text because of the quotes on line 3"},
	} {
		want := "{'id': 'a', 'v': " + c.wantFirst + "} {'id': 'b', 'v': " + c.wantSecond + "}"
		example{
			name: "x.csv", content: "id,v\na," + c.first + "\nb," + c.second, want: want, remark: c.notes,
		}.accepted(t)
	}
	example{name: "x.csv", content: "\"id\",\"v\"\n\"a\",\"2\"", want: "{'id': 'a', 'v': 2}"}.accepted(t)
}

func TestReadingAheadCanBeStopped(t *testing.T) {
	path := save(t, "x.csv", "id,n\n"+strings.Repeat("a,1\n", 100_000))
	_, err := datafile.Open(path, datafile.Options{Table: songs, ReadingAhead: func(done, total int64) error {
		if done <= 0 || done >= total {
			t.Errorf("the first report is %d of %d", done, total)
		}
		return context.Canceled
	}})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the report's error", err)
	}
}

func TestDeclaredTypesDecide(t *testing.T) {
	for _, c := range []struct {
		kind       value.Kind
		cell, want string
	}{
		{value.KindString, "12", "'12'"},
		{value.KindNumber, "01569", "1569"},
		{value.KindNumber, "NULL", "NULL"},
		{value.KindBool, "Yes", "TRUE"},
		{value.KindBinary, "yv4=", "X'CAFE'"},
		{value.KindList, `"[1,""a""]"`, "[1, 'a']"},
		{value.KindMap, `"{""k"":1}"`, "{'k': 1}"},
		{value.KindNumberSet, `"[2,1]"`, "<<1, 2>>"},
	} {
		v := schema.Attribute{Name: "v", Kind: c.kind}
		for _, options := range []datafile.Options{{Table: tableOf(v)}, {Columns: []schema.Attribute{v}}} {
			example{"x.csv", "id,v\na," + c.cell, options, "{'id': 'a', 'v': " + c.want + "}", ""}.accepted(t)
		}
	}
}

func TestBadCSV(t *testing.T) {
	for _, e := range []example{
		{content: "id,s,plays\na,\"x\ny\",1\n\nb,,many", want: `x.csv:5: attribute plays: "many" is not a number`,
			remark: "-1234.5"},
		{content: "id;plays\na;1,234", want: `x.csv:2: attribute plays: "1,234" could be 1234 or 1.234`},
		{content: "id;plays\na;4.500\nb;1,5", want: `x.csv:2: attribute plays: "4.500" could be 4500 or 4.500`},
		{content: "id,s\na,caf\xe9", want: "x.csv:2: attribute s: the text is not valid UTF-8", remark: "CSV UTF-8"},
		{content: "id,s\na,b,c", want: "x.csv:2: the row has 3 cells, but the header names 2", remark: "double quotes"},
		{content: "id,,s\na,b,c", want: `x.csv:2: column 2 holds "b", but has no name`},
		{content: "id,s\na,\"b\nc,d\n", want: "x.csv:2: the quote that opens cell 2 is never closed"},
		{content: "id,s\na,\"b\"c", want: "x.csv:2: cell 2 goes on after its closing quote"},
		{content: "id,s,s\n", want: "x.csv:1: two columns are named s"},
		{content: "Id,ID\n", want: "x.csv:1: the columns Id and ID could both be id"},
		{content: "a,Rain\n", want: "x.csv:1: no header names id", remark: "COLUMNS (id, ...)"},
		{content: "a,b,c\nid,s,t\n", want: "x.csv:2: this is the header, but the row above"},
		{content: "PK\x03\x04", want: "x.csv: the file is not CSV", remark: "workbook"},
		{content: `{"id":"a"}`, want: "x.csv: the file is not CSV", remark: "FORMAT json"},
		{content: "a,b;c\n", options: columns("id", "s"), want: "x.csv: the delimiter could be ',' or ';'",
			remark: "DELIMITER"},
		{content: "a,b\n", options: columns("s", "t"), want: "x.csv: neither a header nor COLUMNS names id"},
		{content: "id,year\n", options: columns("yeer"), want: "x.csv:1: COLUMNS names yeer, which the header",
			remark: "year"},
		{content: "id\n", options: datafile.Options{Delimiter: "::"}, want: "'::' cannot be a delimiter"},
	} {
		e.name = "x.csv"
		e.refused(t, diag.Import)
	}
}
