package value

import (
	"cmp"
	"slices"
	"strings"
	"testing"
)

func set(t testing.TB, members ...Value) Value {
	t.Helper()
	v, err := Set(members...)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func one(name string, v Value) Item { return NewItem(Attribute{name, v}) }

// sample is a value, with what its methods should say.
type sample struct {
	value   Value
	code    string
	size    int
	literal string
}

func samples(t testing.TB) []sample {
	return []sample{
		{String(""), "S", 0, "''"},
		{String("it's Việt"), "S", 11, "'it''s Việt'"},
		{Int(-42), "N", 3, "-42"},
		{Binary([]byte{0, 0xCA, 0xFE}), "B", 3, "X'00CAFE'"},
		{Binary(nil), "B", 0, "X''"},
		{Bool(true), "BOOL", 1, "TRUE"},
		{Bool(false), "BOOL", 1, "FALSE"},
		{Null(), "NULL", 1, "NULL"},
		{List(), "L", 3, "[]"},
		{List(Int(1), Value{}, String("ab")), "L", 9, "[1, 'ab']"},
		{Map(""), "M", 3, "{}"},
		{Map(one("k", List(Null()))), "M", 10, "{'k': [NULL]}"},
		{set(t, String("yz"), String("x")), "SS", 3, "<<'x', 'yz'>>"},
		{set(t, Int(10), Int(9), Int(-1)), "NS", 7, "<<-1, 9, 10>>"},
		{set(t, Binary([]byte{0xFF}), Binary(nil)), "BS", 1, "<<X'', X'FF'>>"},
	}
}

func TestEachKindOfValue(t *testing.T) {
	for _, want := range samples(t) {
		v := want.value
		if got := (sample{one("a", v).Get("a"), v.Kind().Code(), v.Size(), v.String()}); got != want {
			t.Errorf("got %s as %s of %d bytes, want %s as %s of %d",
				got.literal, got.code, got.size, want.literal, want.code, want.size)
		}
	}
}

func TestAccessorsOfAnotherKindGiveNothing(t *testing.T) {
	for _, s := range samples(t) {
		v := s.value
		elements := slices.Collect(v.Elements())
		if v.Text() != "" && !slices.Contains([]string{"S", "N", "B"}, s.code) || v.Item() != "" && s.code != "M" ||
			len(elements) > 0 && !slices.Contains([]string{"L", "SS", "NS", "BS"}, s.code) ||
			v.Bool() != (s.literal == "TRUE") {
			t.Errorf("%s gives %q, %s, %s and %v", v, v.Text(), v.Item(), elements, v.Bool())
		}
	}
}

func TestParseKind(t *testing.T) {
	for kind := KindString; kind <= KindBinarySet; kind++ {
		for _, name := range []string{kind.Code(), strings.ToLower(kind.String())} {
			if got, ok := ParseKind(name); !ok || got != kind {
				t.Errorf("%s: got %s", name, got)
			}
		}
	}
	for _, name := range []string{"", "MISSING", "SET"} {
		if got, ok := ParseKind(name); ok {
			t.Errorf("%q: got %s", name, got)
		}
	}
}

func TestOrder(t *testing.T) {
	for _, ascending := range [][]Value{
		{
			Int(-10), Int(-9), number(t, "-0.5"), Int(0), number(t, "1e-130"), number(t, "0.5"), Int(9),
			number(t, "9.01"), Int(10), number(t, "1e125"),
		},
		// By UTF-8 bytes: in UTF-16 the last two would change places.
		{
			String(""), String("10"), String("9"), String("Z"), String("a"), String("a\x00"), String("é"),
			String("\uFFFD"), String("😀"),
		},
		{Binary(nil), Binary([]byte{0}), Binary([]byte{0, 0}), Binary([]byte{0x7F}), Binary([]byte{0x80})},
	} {
		for i, a := range ascending {
			for j, b := range ascending {
				if got := Compare(a, b); got != cmp.Compare(i, j) {
					t.Errorf("%s and %s compare as %d", a, b, got)
				}
			}
		}
	}
}

func TestSetsThatDynamoDBRefuses(t *testing.T) {
	for words, members := range map[string][]Value{
		"cannot be empty":       nil,
		"not a BOOLEAN":         {Bool(true)},
		"has STRING and NUMBER": {Int(1), String("1")},
		"has 1000 twice":        {Int(1000), Int(5), number(t, "1e3")},
	} {
		_, err := Set(members...)
		wantInvalid(t, err, words)
	}
}

func TestItemSizeCountsNamesAndValues(t *testing.T) {
	item := NewItem(
		Attribute{"pk", String("a")}, Attribute{"n", Int(-42)}, Attribute{"b", Bool(true)},
		Attribute{"l", List(Int(1), String("ab"))}, Attribute{"m", Map(one("k", String("v")))},
		Attribute{"s", set(t, String("x"), String("yz"))},
	)
	if got := item.Size(); got != 30 {
		t.Errorf("got %d bytes, want 30", got)
	}
}

func TestItemsHaveOneForm(t *testing.T) {
	a, b := Attribute{"a", Int(1)}, Attribute{"b", Int(2)}
	want := NewItem(a, b)
	for name, got := range map[string]Item{
		"another order":   NewItem(b, a),
		"the later wins":  NewItem(Attribute{"a", Null()}, b, a),
		"a missing value": NewItem(a, b, Attribute{"c", Null()}, Attribute{"c", Value{}}),
		"added":           NewItem(b).With("a", Int(1)),
		"changed":         one("b", Null()).With("a", Int(1)).With("b", Int(2)),
		"removed":         want.With("c", Null()).With("c", Value{}),
		"picked":          want.With("aa", Null()).Pick([]string{"b", "a", "z"}),
	} {
		if got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
	if got := want.Get("c"); !got.Missing() {
		t.Errorf("got %s", got)
	}
}
