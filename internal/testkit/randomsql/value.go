package randomsql

import (
	"slices"

	"github.com/keyql/keyql/value"
)

// pools holds the scalars, the likeliest first. Many are a prefix of another.
var pools = map[value.Kind][]value.Value{
	value.KindString: pool(value.String,
		"a", "ab", "b", "a\x00", "a\x00b", "it's", "A", "é", "\uffff", "😀", "a\U0010ffff", " ", "a*?\\", "1"),
	value.KindNumber: pool(func(text string) value.Value { return must(value.ParseNumber(text)) },
		"1", "2", "0", "-1", "10", "1.5", "-1.5", "-10", "0.001", "100", "1e-130", "-9.9e125",
		"99999999999999999999999999999999999999", "99999999999999999999999999999999999998"),
	value.KindBinary: pool(func(data string) value.Value { return value.Binary([]byte(data)) },
		"\x00", "\xff", "\x00\xff", "\x00\x00", "\x01", "\xff\xff", "\xff\x00", "\x00\x01",
		"a", "\x7f", "\x80", "\xfe\xff"),
}

func pool(convert func(string) value.Value, texts ...string) []value.Value {
	values := make([]value.Value, len(texts))
	for i, text := range texts {
		values[i] = convert(text)
	}
	return values
}

func must(v value.Value, err error) value.Value {
	if err != nil {
		panic(err)
	}
	return v
}

// Value returns a value of the kind.
func (g *Generator) Value(kind value.Kind) value.Value {
	switch kind {
	case value.KindString, value.KindNumber, value.KindBinary:
		if g.chance(55) {
			return pick(g, pools[kind][:3]...)
		}
		return pick(g, pools[kind]...)
	case value.KindBool:
		return value.Bool(g.chance(50))
	case value.KindNull:
		return value.Null()
	case value.KindList:
		return value.List([]value.Value{g.element(), g.element(), g.element()}[:g.IntN(4)]...)
	case value.KindMap:
		return value.Map(value.NewItem(
			value.Attribute{Name: pick(g, mapKeys...), Value: g.element()},
			value.Attribute{Name: pick(g, mapKeys...), Value: g.element()}))
	}
	return must(value.Set(some(g, 1+g.IntN(3), pools[kind.Member()][:5])...))
}

var mapKeys = []string{"x", "y", "a.b"}

// element returns something for a list or a map to hold, seldom another one.
func (g *Generator) element() value.Value {
	if g.chance(75) {
		return g.Value(pick(g, value.KindString, value.KindNumber))
	}
	return g.anyValue()
}

func (g *Generator) anyValue() value.Value {
	return g.Value(value.KindString + value.Kind(g.IntN(int(value.KindBinarySet))))
}

// valueFor returns a value for the attribute: mostly of its usual type, and for a key nearly always.
func (g *Generator) valueFor(name string) value.Value {
	kind := g.kinds[name]
	odds := 8
	if g.isKey(name) {
		odds = 100
	}
	switch {
	case kind == value.KindMissing:
		return g.element()
	case g.IntN(odds) == 0:
		return g.anyValue()
	case kind == value.KindString && g.IntN(2*odds) == 0:
		return value.String("")
	case kind == value.KindBinary && g.IntN(2*odds) == 0:
		return value.Binary(nil)
	case name == "pk" && g.chance(70):
		return pick(g, pools[kind][:2]...)
	case name == "sk":
		return pick(g, pools[kind]...)
	}
	return g.Value(kind)
}

// Item returns an item with the table's key and some other attributes.
func (g *Generator) Item() value.Item {
	var attributes []value.Attribute
	for _, name := range slices.Concat(g.Key.Attributes(), nonKeys) {
		if slices.Contains(g.Key.Attributes(), name) || g.chance(60) || slices.Contains(scalars, name) && g.chance(50) {
			attributes = append(attributes, value.Attribute{Name: name, Value: g.valueFor(name)})
		}
	}
	return value.NewItem(attributes...)
}
