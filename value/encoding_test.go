package value

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
)

// Database files hold these bytes, so they can never change.
func TestTheEncodingIsFixed(t *testing.T) {
	for want, v := range map[Item]Value{
		"\x01a\x01\x02hi":                  String("hi"),
		"\x01a\x02\x04-1.5":                number(t, "-15e-1"),
		"\x01a\x03\x01\xff":                Binary([]byte{0xFF}),
		"\x01a\x04\x00":                    Bool(false),
		"\x01a\x04\x01\x01":                Bool(true),
		"\x01a\x05\x00":                    Null(),
		"\x01a\x06\x05\x02\x017\x05\x00":   List(Int(7), Null()),
		"\x01a\x07\x04\x01k\x05\x00":       Map(one("k", Null())),
		"\x01a\x08\x03\x01\x01x":           set(t, String("x")),
		"\x01a\x09\x07\x02\x019\x02\x0210": set(t, Int(10), Int(9)),
		"\x01a\x0a\x02\x03\x00":            set(t, Binary(nil)),
	} {
		if got := one("a", v); got != want || got.Validate() != nil {
			t.Errorf("%s: got %q, %v; want %q", v, string(got), got.Validate(), string(want))
		}
	}
}

func TestLengthsOfEveryWidth(t *testing.T) {
	for _, length := range []int{127, 128, 255, 256, 1<<14 - 1, 1 << 14, 1 << 21} {
		text := strings.Repeat("x", length)
		item := NewItem(Attribute{text, String(text)}, Attribute{"z", Null()})
		if item.Validate() != nil || item.Get(text) != String(text) || item.Get("z") != Null() {
			t.Errorf("%d bytes did not come back: %v", length, item.Validate())
		}
	}
}

func TestMalformedItemsAreRefused(t *testing.T) {
	for name, item := range map[string]Item{
		"a cut name":            "\x05ab",
		"no value":              "\x01a",
		"no length":             "\x01a\x01",
		"a cut value":           "\x01a\x01\x05ab",
		"a padded length":       "\x81\x00a\x05\x00",
		"a huge length":         "\x01a\x01\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01",
		"names out of order":    "\x01b\x05\x00\x01a\x05\x00",
		"a name twice":          "\x00\x05\x00\x00\x05\x00",
		"a missing value":       "\x01a\x00\x00",
		"an unknown kind":       "\x01a\x0b\x00",
		"a number not plain":    "\x01a\x02\x031.0",
		"an empty number":       "\x01a\x02\x00",
		"a third boolean":       "\x01a\x04\x01\x02",
		"a null with data":      "\x01a\x05\x01x",
		"a cut list":            "\x01a\x06\x01\x05",
		"a cut map":             "\x01a\x07\x02\x01k",
		"an empty set":          "\x01a\x08\x00",
		"a set of another kind": "\x01a\x08\x03\x02\x011",
		"a member twice":        "\x01a\x08\x04\x01\x00\x01\x00",
		"members out of order":  "\x01a\x09\x07\x02\x0210\x02\x019",
	} {
		t.Run(name, func(t *testing.T) { wantInvalid(t, item.Validate(), "malformed") })
	}
}

func TestTextMustBeUTF8(t *testing.T) {
	bad := String("\xff")
	for _, item := range []Item{
		one("\xff", Null()), one("a", bad), one("a", List(bad)), one("a", Map(one("\xff", Null()))),
		one("a", set(t, bad)),
	} {
		wantInvalid(t, item.Validate(), "not valid UTF-8")
	}
}

func TestAScalarFitsInside31Containers(t *testing.T) {
	for _, wrap := range []func(Value) Value{
		func(v Value) Value { return List(v) },
		func(v Value) Value { return Map(one("k", v)) },
	} {
		v := Int(1)
		for range 31 {
			v = wrap(v)
		}
		if err := one("a", v).Validate(); err != nil {
			t.Error(err)
		}
		wantInvalid(t, one("a", wrap(v)).Validate(), "at most 32 levels")
	}
}

// rebuild makes the value again, by its accessors and constructors alone.
func rebuild(t *testing.T, v Value) Value {
	elements := slices.Collect(v.Elements())
	for i := range elements {
		elements[i] = rebuild(t, elements[i])
	}
	switch v.Kind() {
	case KindString:
		if !utf8.ValidString(v.Text()) {
			t.Fatalf("%q passed as a string", v.Text())
		}
		return String(v.Text())
	case KindNumber:
		return number(t, v.Text())
	case KindBinary:
		return Binary([]byte(v.Text()))
	case KindBool:
		return Bool(v.Bool())
	case KindNull:
		return Null()
	case KindList:
		return List(elements...)
	case KindMap:
		var attributes []Attribute
		for name, entry := range v.Item().All() {
			attributes = append(attributes, Attribute{name, rebuild(t, entry)})
		}
		return Map(NewItem(attributes...))
	default:
		return set(t, elements...)
	}
}

// FuzzItem shows that bytes which pass Validate are safe to read, and are the only encoding of their item.
func FuzzItem(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(string(NewItem(Attribute{"a", s.value}, Attribute{"b", List(s.value)})))
	}
	f.Fuzz(func(t *testing.T, encoded string) {
		item := Item(encoded)
		if err := item.Validate(); err != nil {
			if !errors.Is(err, diag.InvalidValue) {
				t.Fatalf("got %v, want invalid_value", err)
			}
			return
		}
		if again := rebuild(t, Map(item)).Item(); again != item {
			t.Fatalf("%q is another encoding of %q", encoded, string(again))
		}
		if size := item.Size(); size > 2*len(item) {
			t.Fatalf("%s counts as %d bytes", item, size)
		}
	})
}

func FuzzAnyTextIsSafeToReadAsAnItem(f *testing.F) {
	for _, text := range []string{
		"hello", "\x01a", "\x01a\x02", "\x01a\x02\x00", "\x01a\x7f\x00", "\x01a\x06\x02\x01\x09", "\xff\xff",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		item := Item(text)
		_ = item.Size() + len(item.String()) + len(item.Pick([]string{"a"}))
		if got := item.With("x", Int(1)).Get("x"); got != Int(1) {
			t.Errorf("got %v", got)
		}
	})
}

func TestTextThatIsNoEncodingHasNoAttributes(t *testing.T) {
	if got := Item("hello").Get("x"); !got.Missing() {
		t.Errorf("got %v", got)
	}
}
