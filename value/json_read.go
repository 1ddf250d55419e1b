package value

import (
	"math"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/text/jsontext"
)

// UnmarshalJSON reads plain JSON, which has no sets or binaries: an array is a list,
// and text is a string. A number that cannot be kept exactly is an error, and so is a name given twice.
func (v *Value) UnmarshalJSON(data []byte) error {
	read, err := parseJSON(data, fault.MaxDepth)
	if err == nil {
		*v = read
	}
	return err
}

// UnmarshalJSON replaces the item with a JSON object's members, each read as by
// Value.UnmarshalJSON. As is usual in Go, null changes nothing.
func (it *Item) UnmarshalJSON(data []byte) error {
	read, err := parseJSON(data, fault.MaxDepth+1) // the item itself is no level
	switch {
	case err != nil || read.kind == KindNull:
		return err
	case read.kind != KindMap:
		return diag.New(diag.InvalidValue, "an item is a JSON object, and this is a %s", read.kind)
	}
	*it = read.Item()
	return nil
}

func parseJSON(data []byte, levels int) (Value, error) {
	r := JSONReader{Scanner: jsontext.Scanner{Text: string(data)}, Levels: levels, MaxElements: math.MaxInt}
	return r.Whole()
}

// JSONReader makes values of plain JSON in one pass. It serves keyql's own packages; programs use encoding/json.
type JSONReader struct {
	jsontext.Scanner
	Levels      int // of values, that may still nest
	MaxElements int // of one array or object
}

// Whole reads a value that is all of the text.
func (r *JSONReader) Whole() (Value, error) {
	v, bad := r.Value()
	if bad != nil {
		return Value{}, bad.Err()
	}
	return v, r.End().Err()
}

// Value reads the next value.
func (r *JSONReader) Value() (Value, *jsontext.Problem) {
	b := newBuilder()
	if bad := r.value(b); bad != nil {
		return Value{}, bad
	}
	v, _ := cutValue(b.finish())
	return v, nil
}

// Members reads an object's members and its closing brace, from after its opening brace or after a member.
func (r *JSONReader) Members(afterMember bool) (Item, *jsontext.Problem) {
	b := newBuilder()
	if bad := r.members(b, afterMember); bad != nil {
		return "", bad
	}
	return Item(b.finish()), nil
}

func (r *JSONReader) members(b *builder, afterMember bool) *jsontext.Problem {
	first := len(b.members)
	for ; !r.Accept('}'); afterMember = true {
		if afterMember && !r.Accept(',') {
			return r.Expected("a comma or }")
		}
		if r.Peek() != '"' {
			return r.Expected("a name in double quotes")
		}
		if len(b.members)-first == r.MaxElements {
			return jsontext.Problemf("the object's members are %w", jsontext.ErrTooMany)
		}
		if bad := r.member(b); bad != nil {
			return bad
		}
	}
	if name, repeats := b.sortMembers(first); repeats {
		return jsontext.Problemf("it is given twice").InAttribute(name)
	}
	return nil
}

func (r *JSONReader) member(b *builder) *jsontext.Problem {
	name, bad := r.Quoted()
	if bad != nil {
		return bad
	}
	if !r.Accept(':') {
		return r.Expected("a colon").InAttribute(name)
	}
	start := len(b.encoded)
	b.encoded = appendChunk(b.encoded, name)
	if bad := r.value(b); bad != nil {
		return bad.InAttribute(name)
	}
	b.members = append(b.members, member{name, start, len(b.encoded)})
	return nil
}

// elements reads an array's elements and its closing bracket.
func (r *JSONReader) elements(b *builder) *jsontext.Problem {
	for count := 0; !r.Accept(']'); count++ {
		if count > 0 && !r.Accept(',') {
			return r.Expected("a comma or ]")
		}
		if count == r.MaxElements {
			return jsontext.Problemf("the array's elements are %w", jsontext.ErrTooMany)
		}
		if bad := r.value(b); bad != nil {
			return bad.InElement(count)
		}
	}
	return nil
}

func (r *JSONReader) value(b *builder) (bad *jsontext.Problem) {
	if r.Levels == 0 {
		return &jsontext.Problem{Cause: fault.NestedTooDeep(), OutermostOnly: true}
	}
	r.Levels--
	switch r.Peek() {
	case '{':
		r.At++
		start := b.open(KindMap)
		bad = r.members(b, false)
		b.close(start)
	case '[':
		r.At++
		start := b.open(KindList)
		bad = r.elements(b)
		b.close(start)
	default:
		var v Value
		v, bad = r.scalar()
		b.encoded = appendValue(b.encoded, v)
	}
	r.Levels++
	return bad
}

func (r *JSONReader) scalar() (Value, *jsontext.Problem) {
	switch c := r.Peek(); {
	case c == '"':
		text, bad := r.Quoted()
		return String(text), bad
	case c == '-' || c >= '0' && c <= '9':
		return r.number()
	case r.AcceptWord("true"), r.AcceptWord("false"):
		return Bool(c == 't'), nil
	case r.AcceptWord("null"):
		return Null(), nil
	}
	return Value{}, r.Expected("a value")
}

func (r *JSONReader) number() (Value, *jsontext.Problem) {
	written, bad := r.Number()
	if bad != nil {
		return Value{}, bad
	}
	number, err := ParseNumber(written)
	if err != nil {
		return Value{}, &jsontext.Problem{Cause: err}
	}
	return number, nil
}
