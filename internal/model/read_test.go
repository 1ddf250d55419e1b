package model

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
)

const fixtures = "../../testdata/models"

func fixture(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(fixtures, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// summary is a model on one line: its tables and their items, then its warnings.
func summary(t *testing.T, text string) string {
	t.Helper()
	model, err := decode("m", []byte(text), Options{})
	if err != nil {
		t.Fatal(err)
	}
	var parts []string
	for _, table := range model.Tables {
		parts = append(parts,
			strings.NewReplacer("\n  ", " ", "\n", " ").Replace((&schema.Table{Definition: table.Definition}).SQL()))
		for _, item := range table.Items {
			parts = append(parts, item.String())
		}
	}
	return strings.Join(append(parts, model.Warnings...), " | ")
}

func wantRefusal(t *testing.T, text string, code diag.Code, message string) {
	t.Helper()
	_, err := decode("m", []byte(text), Options{})
	if !errors.Is(err, code) || !strings.Contains(err.Error(), message) {
		t.Errorf("got %v\nwant error[%s] with %q", err, code, message)
	}
}

// api is create-table input on one line, with more properties.
func api(more string) string {
	return `{"TableName": "notes", "AttributeDefinitions": [{"AttributeName": "id", "AttributeType": "S"}],` +
		`"KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}]` + more + `}`
}

func index(more string) string {
	return `, "GlobalSecondaryIndexes": [{"IndexName": "again", "KeySchema": [{"AttributeName": "id", "KeyType": "HASH"}]` + more + `}]`
}

func workbench(more string) string {
	return `{"DataModel": [{"TableName": "notes", "KeyAttributes": {"PartitionKey": {"AttributeName": "id", "AttributeType": "S"}}` + more + `}]}`
}

// numbered returns the entries of a list, each with its number in place of %d.
func numbered(count int, format string) string {
	entries := make([]string, count)
	for i := range entries {
		entries[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(entries, ",")
}

const (
	onDemand   = `, "BillingMode": "PAY_PER_REQUEST"`
	units      = `, "ProvisionedThroughput": {"ReadCapacityUnits": "7", "WriteCapacityUnits": 2.0}`
	projectAll = `, "Projection": {"ProjectionType": "ALL"}`
	notes      = "CREATE TABLE notes ( id STRING, PRIMARY KEY (id) )"
)

func TestRead(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"on demand":           {api(onDemand), notes},
		"numbers as strings":  {api(units), notes + " THROUGHPUT (READ 7, WRITE 2)"},
		"create-table output": {`{"TableDescription": ` + api(onDemand) + `}`, notes},
		"any case": {
			strings.NewReplacer("KeySchema", "keySchema", "HASH", "hash", `"S"`, `"s"`).Replace(api(onDemand)), notes,
		},
		"no billing": {
			api(""), notes + " | m:1: table notes has no BillingMode and no capacity units, so it is on demand",
		},
		"units on demand": {api(onDemand + units), notes + " | m:1: table notes: ignored ProvisionedThroughput"},
		"misspelt property": {
			api(onDemand + `, "GlobalSecondaryIndices": [{"IndexName": "x"}]`),
			notes + " | m:1: table notes: ignored GlobalSecondaryIndices",
		},
		"index being deleted": {
			api(onDemand + index(`, "IndexStatus": "DELETING"`)),
			notes + " | m:1: global index again is being deleted, so it is left out",
		},
		"index without units": {
			api(units + index(projectAll)),
			"CREATE TABLE notes ( id STRING, PRIMARY KEY (id), GLOBAL INDEX again (id) THROUGHPUT (READ 7, WRITE 2) ) THROUGHPUT (READ 7, WRITE 2)" +
				" | m:1: global index again has no capacity units, so it gets as many as its table",
		},
		"attribute in no key": {
			strings.Replace(api(onDemand), `"S"}`, `"S"}, {"AttributeName": "n", "AttributeType": "N"}`, 1),
			"CREATE TABLE notes ( id STRING, n NUMBER, PRIMARY KEY (id) ) | m:1: table notes: n is in AttributeDefinitions but in no key, which DynamoDB refuses",
		},
		"attributes once, and none NULL": {
			workbench(`, "NonKeyAttributes": [{"AttributeName": "id", "AttributeType": "S"}, {"AttributeName": "x", "AttributeType": "NULL"}]`), notes,
		},
		"items exact, and once": {
			workbench(`, "TableData": [{"id": {"S": "a"}, "n": {"N": "12345678901234567890.5"}}, {"id": {"S": "b"}}],` +
				`"TableFacets": [{"TableData": [{"id": {"S": "b"}}]}, {}]`),
			notes + " | {'id': 'a', 'n': 12345678901234567890.5} | {'id': 'b'}",
		},
		"twice alike": {api(onDemand + onDemand), notes},
		"key in the wrong place": {
			strings.Replace(api(onDemand), `"HASH"`, `"HASH", "AttributeType": "N"`, 1),
			notes + " | m:1: an entry of KeySchema: ignored AttributeType",
		},
		"items that are skipped": {
			workbench(`, "TableData": [{"n": {"N": "1"}}, 7, {"id": {"S": "a"}}]`),
			notes + " | {'id': 'a'} | m:1: table notes: skipped a sample item: the item has no id, which is a key of table notes | m:1: table notes: skipped a sample item that is a single value",
		},
		"items that disagree": {
			workbench(`, "TableData": [{"id": {"S": "a"}},` + "\n" + `{"id": {"S": "a"}, "ok": {"BOOL": true}}]`),
			notes + " | {'id': 'a', 'ok': TRUE} | m:2: table notes: this item replaces an earlier one with the key {'id': 'a'}",
		},
	} {
		t.Run(name, func(t *testing.T) {
			if got := summary(t, c.text); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestReadRefuses(t *testing.T) {
	edit := func(from, to string) string { return strings.Replace(api(onDemand), from, to, 1) }
	laughs := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		laughs += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	for name, c := range map[string]struct{ text, message string }{
		"empty":            {" \n", "m: the file is empty"},
		"only a comment":   {"# later\n", "m: the file is empty"},
		"CSV":              {"id,name\n1,a\n", "m: the file defines no table"},
		"items":            {`[{"id": 1}]`, "m:1: an entry of the file defines no table"},
		"broken JSON":      {"{\n\"a\": 1,\n}", "m:3: not valid JSON: invalid character '}'"},
		"truncated JSON":   {"{\n\"a\": [", "m:2: not valid JSON: unexpected end"},
		"broken YAML":      {"a: 1\nb: c: d\n", "m:2: not valid YAML: mapping values"},
		"two documents":    {"a: 1\n---\nb: 2\n", "m:2: a second YAML document"},
		"Latin-1":          {"a: 1\nb: caf\xe9\n", "m:2: the text is not valid UTF-8"},
		"JSON name twice":  {api(onDemand + ",\n" + `"TableName": "x"`), "m:2: TableName is given twice"},
		"YAML name twice":  {"a: 1\na: 2\n", "m:2: a is given twice"},
		"table twice":      {"[" + api(onDemand) + ",\n" + api(onDemand) + "]", "m:2: table notes is defined twice"},
		"no name":          {edit("TableName", "Name"), "m:1: the file has no TableName"},
		"wrong shape":      {edit(`"notes"`, "[]"), "TableName must be a single value, but is a list"},
		"unknown type":     {edit(`"S"`, `"Q"`), "Q is no type"},
		"unknown key type": {edit("HASH", "PARTITION"), "KeyType is PARTITION, but must be one of HASH, RANGE"},
		"untyped key":      {edit(`"id"`, `"Id"`), "the key attribute id is not in AttributeDefinitions"},
		"no units": {
			edit("PAY_PER_REQUEST", "PROVISIONED"), "table notes is PROVISIONED, but has no capacity units",
		},
		"half a unit": {
			api(strings.Replace(units, "2.0", "2.5", 1)), "WriteCapacityUnits is 2.5, but must be a whole number",
		},
		"no projection": {api(onDemand + index("")), "an entry of GlobalSecondaryIndexes has no Projection"},
		"empty INCLUDE": {
			api(onDemand + index(`, "Projection": {"ProjectionType": "INCLUDE"}`)), "has no NonKeyAttributes",
		},
		"update-table": {
			`{"TableName": "notes", "GlobalSecondaryIndexUpdates": []}`, "this is the input of update-table",
		},
		"large file":  {"{" + strings.Repeat(" ", maxFileBytes), "over the limit of 16 MB"},
		"large YAML":  {"a: " + strings.Repeat("x", maxYAMLBytes), "over the limit of 4 MB for YAML"},
		"many values": {"[" + strings.Repeat("0,", maxValues) + "0]", "more than 1000000 values"},
		"many indexes": {
			api(onDemand + `, "GlobalSecondaryIndexes": [` + strings.Repeat("{},", maxIndexes) + "{}]"),
			"more than 100 indexes",
		},
		"deep JSON":      {strings.Repeat("[", 101) + strings.Repeat("]", 101), "nested more than 100 levels"},
		"deep YAML":      {strings.Repeat("- ", 101) + "x", "nested more than 100 levels"},
		"circular alias": {"a: &a [*a]", "nested more than 100 levels"},
		"long aliases": {
			"a: &a " + strings.Repeat("x", 1<<19) + "\nb: [" + strings.Repeat("*a,", 40) + "]",
			"aliases stand for more than 100000 values or 16 MB",
		},
		"long aliased names": {
			"a: &a\n  ? " + strings.Repeat("x", 1<<19) + "\nb: [" + strings.Repeat("*a,", 40) + "]",
			"aliases stand for more than 100000 values or 16 MB",
		},
		"many tables": {
			"[" + numbered(maxTables+1, strings.Replace(api(onDemand), "notes", "notes%d", 1)) + "]",
			"more than 500 tables",
		},
		"many attributes": {
			workbench(`, "NonKeyAttributes": [` + numbered(maxAttributes,
				`{"AttributeName": "a%d", "AttributeType": "S"}`) + "]"), "more than 500 attributes",
		},
		"misspelt sort key": {
			strings.Replace(workbench(""), `"S"}`, `"S"}, "RangeKey": {}`, 1), "KeyAttributes has RangeKey",
		},
		"doubling aliases": {laughs, "aliases stand for more than 100000 values"},
	} {
		t.Run(name, func(t *testing.T) { wantRefusal(t, c.text, diag.Import, c.message) })
	}
}

func TestBrokenRuleKeepsItsCode(t *testing.T) {
	wantRefusal(t, fixture(t, "second_is_bad.json"), diag.LSITableKey, "m:11: table second has no sort key")
	wantRefusal(t, strings.Replace(api(onDemand), "HASH", "RANGE", 1), diag.InvalidSchema,
		"m:1: table notes: a table has one partition key")
	wantRefusal(t, strings.Replace(api(onDemand), `"S"`, `"BOOL"`, 1), diag.InvalidSchema, "id is a BOOLEAN")
	wantRefusal(t, api(strings.Replace(units, "2.0", "-1", 1)), diag.InvalidSchema, "throughput is 1 to")
}

func TestUnreadableFile(t *testing.T) {
	if _, err := Read(t.Context(), filepath.Join(t.TempDir(), "absent.json"), Options{}); !errors.Is(err, diag.IO) {
		t.Errorf("got %v, want an io error", err)
	}
}

func TestSavedOnWindows(t *testing.T) {
	for _, name := range []string{"ferries.json", "parcels.yaml"} {
		want, err := Read(t.Context(), filepath.Join(fixtures, name), Options{})
		if err != nil {
			t.Fatal(err)
		}
		crlf := strings.ReplaceAll(fixture(t, name), "\n", "\r\n")
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
		for _, text := range []string{crlf, "\uFEFF" + crlf, utf16} {
			path := filepath.Join(t.TempDir(), name)
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			if got, err := Read(t.Context(), path, Options{}); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%s starting %q: got %v, %v", name, text[:4], got, err)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, name := range []string{
		"ferries.json", "parcels.yaml", "readings.json", "no_default.yaml", "second_is_bad.json",
	} {
		f.Add(fixture(f, name))
	}
	f.Add(replicated)
	f.Fuzz(func(t *testing.T, text string) {
		model, err := decode("m", []byte(text), Options{})
		if err != nil {
			if _, coded := errors.AsType[*diag.Error](err); !coded {
				t.Fatalf("the error has no code: %v", err)
			}
			return
		}
		for _, table := range model.Tables {
			if _, err := schema.Build(table.Definition); err != nil {
				t.Fatal(err)
			}
		}
	})
}

func BenchmarkReadItems(b *testing.B) {
	items := numbered(10_000, `{"id": {"S": "note#%d"}, "n": {"N": "%[1]d"}, "tags": {"SS": ["a", "b"]}}`)
	text := []byte(workbench(`, "TableData": [` + items + "]"))
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := decode("m", text, Options{}); err != nil {
			b.Fatal(err)
		}
	}
}
