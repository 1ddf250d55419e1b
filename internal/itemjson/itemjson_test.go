package itemjson_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/value"
)

func TestAppend(t *testing.T) {
	set := func(members ...value.Value) value.Value {
		v, err := value.Set(members...)
		if err != nil {
			t.Fatal(err)
		}
		return v
	}
	binary := value.Binary([]byte{0xCA, 0xFE})
	entries := value.NewItem(value.Attribute{Name: `b"`, Value: value.Int(2)}, value.Attribute{Name: "a", Value: value.List()})
	for _, c := range []struct {
		v            value.Value
		plain, typed string
	}{
		{value.String(`Lệ "歌" <\>`), `"Lệ \"歌\" <\\>"`, `{"S":"Lệ \"歌\" <\\>"}`},
		{value.String("\n\x1b\x7f\u009b\u202e\u2066"), `"\n\u001b\u007f\u009b\u202e\u2066"`, `{"S":"\n\u001b\u007f\u009b\u202e\u2066"}`},
		{value.Int(-7), `-7`, `{"N":"-7"}`},
		{binary, `"yv4="`, `{"B":"yv4="}`},
		{value.Bool(false), `false`, `{"BOOL":false}`},
		{value.Null(), `null`, `{"NULL":true}`},
		{value.List(value.Int(1), value.String("a")), `[1,"a"]`, `{"L":[{"N":"1"},{"S":"a"}]}`},
		{value.Map(entries), `{"a":[],"b\"":2}`, `{"M":{"a":{"L":[]},"b\"":{"N":"2"}}}`},
		{set(value.String("b"), value.String("a")), `["a","b"]`, `{"SS":["a","b"]}`},
		{set(value.Int(10), value.Int(9)), `[9,10]`, `{"NS":["9","10"]}`},
		{set(binary), `["yv4="]`, `{"BS":["yv4="]}`},
	} {
		if got := string(itemjson.AppendJSON([]byte("x"), c.v)); got != "x"+c.plain {
			t.Errorf("AppendJSON(%s) = %s, want x%s", c.v, got, c.plain)
		}
		if got := string(itemjson.AppendTyped(nil, c.v)); got != c.typed {
			t.Errorf("AppendTyped(%s) = %s, want %s", c.v, got, c.typed)
		}
	}
}

func nested(depth int, core string) string {
	return `{"id":1,"a":` + strings.Repeat("[", depth) + core + strings.Repeat("]", depth) + "}"
}

var accepted = map[string]string{
	` { } `: `{}`,
	`{"n": 12345678901234567890123456789012345678, "e": -1.50e3, "z": -0.0}`: `{'e': -1500, 'n': 12345678901234567890123456789012345678, 'z': 0}`,
	`{"b": [true, false, null, {"k": ""}], "a.b": "\ud83c\udfb5 \u00e9\/"}`:  `{'a.b': '🎵 é/', 'b': [TRUE, FALSE, NULL, {'k': ''}]}`,
	`{"s": "\\ud800", "r": "\ufffd"}`:                                        `{'r': '�', 's': '\ud800'}`,
	`{"s": "\"` + strings.Repeat("[", 99) + `"}`:                             `{'s': '"` + strings.Repeat("[", 99) + `'}`,
	nested(31, "1"): `{'a': ` + strings.Repeat("[", 31) + "1" + strings.Repeat("]", 31) + `, 'id': 1}`,
	nested(32, " "): `{'a': ` + strings.Repeat("[", 32) + strings.Repeat("]", 32) + `, 'id': 1}`,
}

func TestParse(t *testing.T) {
	for text, want := range accepted {
		if item, err := itemjson.Parse(text); err != nil || item.String() != want {
			t.Errorf("Parse(%s) = %s, %v; want %s", text, item, err, want)
		}
	}
}

func TestParseRefuses(t *testing.T) {
	for text, want := range map[string]string{
		``:                              "not valid JSON at column 1",
		`{"é": 1,}`:                     "not valid JSON at column 9",
		`{"a": 1} {"a": 2}`:             "not valid JSON at column 10",
		`{"a": 01}`:                     "not valid JSON at column 8",
		`[{"a": 1}]`:                    "but found an array",
		`{"a": 1, "\u0061": 2}`:         "attribute a: it is given twice",
		`{"a": [0, {"b c": 1e999}]}`:    `attribute a[1]."b c": the number is out of range`,
		"{\"a\": \"caf\xe9\"}":          "attribute a: the text is not valid UTF-8",
		"{\"caf\xe9\": 1}":              `attribute "caf�": the text is not valid UTF-8`,
		`{"a": "\ud800"}`:               `attribute a: \ud800 is half of a surrogate pair`,
		`{"a": "\udc00\ud800"}`:         `attribute a: \udc00 is half of a surrogate pair`,
		`{"a": "\ud800\u0041"}`:         `attribute a: \ud800 is half of a surrogate pair`,
		nested(32, "1"):                 "attribute a: lists and maps nest at most 32 levels deep",
		nested(1_000_000, ""):           "attribute a: lists and maps nest at most 32 levels deep",
		strings.Repeat("[", 10_000_000): "nest at most 32 levels deep",
	} {
		_, err := itemjson.Parse(text)
		if !errors.Is(err, diag.InvalidValue) || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.60q) = %v, want invalid_value with %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range accepted {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		item, err := itemjson.Parse(text)
		if err != nil {
			if !errors.Is(err, diag.InvalidValue) {
				t.Fatalf("got %v, want invalid_value", err)
			}
			return
		}
		if err := item.Validate(); err != nil || !json.Valid([]byte(text)) {
			t.Fatalf("accepted %q: %v", text, err)
		}
		written := itemjson.AppendJSON(nil, value.Map(item))
		if again, err := itemjson.Parse(string(written)); err != nil || again != item {
			t.Fatalf("%s reads back as %s, %v", written, again, err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		if _, err := itemjson.Parse(`{"album":"a01234","song":"s056789","type":"pop","singer":"Lan","plays":4821}`); err != nil {
			b.Fatal(err)
		}
	}
}
