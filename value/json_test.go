package value_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/value"
)

func ExampleItem_MarshalJSON() {
	var song value.Item
	if err := json.Unmarshal([]byte(`{"title": "Rain", "plays": 12345678901234567890.5}`), &song); err != nil {
		log.Fatal(err)
	}
	tags, _ := value.Set(value.String("live"), value.String("duet"))
	text, _ := json.Marshal(song.With("tags", tags).With("cover", value.Binary([]byte{0xCA, 0xFE})))
	fmt.Println(string(text))
	// Output: {"cover":"yv4=","plays":12345678901234567890.5,"tags":["duet","live"],"title":"Rain"}
}

func TestJSONComesBackAsItWent(t *testing.T) {
	for _, text := range []string{
		`null`, `true`, `""`, `"é\n\""`, `-0.00000000000000000000000000000000000001`, `[]`, `{}`,
		`{"a":[1,null,{"b":false}]}`,
	} {
		var v value.Value
		if err := json.Unmarshal([]byte(text), &v); err != nil {
			t.Fatal(err)
		}
		if got, err := json.Marshal(v); err != nil || string(got) != text || v.Missing() {
			t.Errorf("%s came back as %s, %v", text, got, err)
		}
	}
}

func nestedJSON(lists int) string {
	return `{"a":` + strings.Repeat("[", lists) + "1" + strings.Repeat("]", lists) + "}"
}

func TestBadJSONLeavesTheItemAlone(t *testing.T) {
	var item value.Item
	if err := errors.Join(item.UnmarshalJSON([]byte(nestedJSON(31))), item.Validate()); err != nil {
		t.Fatal(err)
	}
	before := item
	for _, text := range []string{
		`[1]`, `{} {}`, `{"n":1e999}`, `{"n":` + strings.Repeat("1", 39) + `}`, "{\"s\":\"\xe9\"}", nestedJSON(32),
	} {
		if err := item.UnmarshalJSON([]byte(text)); !errors.Is(err, diag.InvalidValue) || item != before {
			t.Errorf("%s: got %v, %v", text, item, err)
		}
	}
}

func TestJSONThatWouldLoseDataIsRefused(t *testing.T) {
	for _, text := range []string{`{"a": 1, "a": 2}`, `{"a": "\ud83c"}`} {
		var item value.Item
		if err := json.Unmarshal([]byte(text), &item); !errors.Is(err, diag.InvalidValue) {
			t.Errorf("%s: got %v, %v", text, item, err)
		}
	}
}

func TestNestedJSONOfEveryLengthIsReadInOrder(t *testing.T) {
	for _, length := range []int{0, 117, 118, 119, 120, 121, 122, 123, 124, 125, 126, 127, 128, 16_380, 70_000} {
		text := strings.Repeat("x", length)
		inner := value.Map(value.Item("").With("b", value.String(text)).With("a", value.Null()))
		want := value.Item("").With("z", value.List(inner, inner)).With("m", inner)

		var got value.Item
		written := strings.ReplaceAll(`{"z": [@, @], "m": @}`, "@", `{"b": "`+text+`", "a": null}`)
		if err := got.UnmarshalJSON([]byte(written)); err != nil || got != want {
			t.Errorf("with %d bytes: got %.80s, %v", length, got, err)
		}
	}
}
