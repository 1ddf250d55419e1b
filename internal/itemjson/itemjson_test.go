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
		if got := string(value.AppendJSON([]byte("x"), c.v)); got != "x"+c.plain {
			t.Errorf("AppendJSON(%s) = %s, want x%s", c.v, got, c.plain)
		}
		item := value.NewItem(value.Attribute{Name: "a", Value: value.List(c.v)})
		if got := string(value.AppendTypedJSON(nil, item)); got != `{"a":{"L":[`+c.typed+`]}}` {
			t.Errorf("AppendTyped(%s) = %s, want %s", c.v, got, c.typed)
		}
		if item, err := itemjson.ParseTypedItem(`{"a":` + c.typed + "}"); err != nil || item.Get("a") != c.v {
			t.Errorf("%s reads back as %s, %v", c.typed, item, err)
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
		``:                           "but the text ends",
		`{"é": 1,}`:                  "expected a name in double quotes but found `}`",
		`{"a": 1} {"a": 2}`:          "expected nothing more",
		`{"a": 01}`:                  "attribute a: not valid JSON: the number 01 starts with a zero",
		`[{"a": 1}]`:                 "expected an object",
		`{"a": 1, "\u0061": 2}`:      "attribute a: it is given twice",
		`{"a": [0, {"b c": 1e999}]}`: `attribute a[1]."b c": the number is out of range`,
		"{\"a\": \"caf\xe9\"}":       "attribute a: the text is not valid UTF-8",
		"{\"caf\xe9\": 1}":           "the text is not valid UTF-8",
		`{"a": "\ud800"}`:            `attribute a: \ud800 is half of a surrogate pair`,
		`{"a": "\udc00\ud800"}`:      `attribute a: \udc00 is half of a surrogate pair`,
		`{"a": "\ud800\u0041"}`:      `attribute a: \ud800 is half of a surrogate pair`,
		nested(32, "1"):              "attribute a: lists and maps nest at most 32 levels deep",
		nested(1_000_000, ""):        "attribute a: lists and maps nest at most 32 levels deep",
		`{"a": "C:\x"}`:              "attribute a: not valid JSON: expected an escape",
		`{"a": [1.]}`:                "attribute a[0]: not valid JSON: expected a digit",
		"{\"a\": \"x\n}":             "the string is not closed",
	} {
		_, err := itemjson.Parse(text)
		if !errors.Is(err, diag.InvalidValue) || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.60q) = %v, want invalid_value with %q", text, err, want)
		}
	}
}

func TestParseTypedItemRefuses(t *testing.T) {
	deep := strings.Repeat(`{"L":[`, 32) + `{"N":"1"}` + strings.Repeat("]}", 32)
	for typed, want := range map[string]string{
		`"x"`:                           `attribute a: expected a value with one type`,
		`{"s":"x"}`:                     `attribute a: expected a value with one type`,
		`{"S":"x","N":"1"}`:             `attribute a: expected a value with one type`,
		`{"S":1}`:                       "attribute a: 1 is not a STRING",
		`{"M":{"b":{"L":[{"N":"x"}]}}}`: `attribute a.b[0]: "x" is not a number`,
		`{"B":"?"}`:                     `attribute a: "?" is not base64`,
		`{"NULL":false}`:                "attribute a: NULL is written",
		`{"SS":[]}`:                     "attribute a: a set cannot be empty",
		`{"NS":["1","1.0"]}`:            "attribute a: the set has 1 twice",
		deep:                            "attribute a: lists and maps nest at most 32 levels deep",
	} {
		_, err := itemjson.ParseTypedItem(`{"a":` + typed + "}")
		if !errors.Is(err, diag.InvalidValue) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want invalid_value with %q", typed, err, want)
		}
	}
}

// A reader relies on this to tell an object that is cut short from a bad one.
func TestCutFailsNearTheEndOfAPrefix(t *testing.T) {
	for text := range accepted {
		text = strings.TrimSpace(text)
		for end := range len(text) {
			if _, at, err := itemjson.Cut(text[:end], itemjson.PlainDepth); !errors.Is(err, diag.InvalidValue) || at+itemjson.Lookahead < end {
				t.Errorf("Cut(%s) stops at %d with %v", text[:end], at, err)
			}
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
			if strings.Contains(err.Error(), "not valid JSON") && strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
				t.Fatalf("refused %q: %v", text, err)
			}
			return
		}
		if err := item.Validate(); err != nil || !json.Valid([]byte(text)) {
			t.Fatalf("accepted %q: %v", text, err)
		}
		written := value.AppendJSON(nil, value.Map(item))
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
