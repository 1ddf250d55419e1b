package value

import (
	"math"
	"slices"
	"strings"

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

// Members reads an object's members and its closing brace, from after its opening brace or after a member.
func (r *JSONReader) Members(afterMember bool) (Item, *jsontext.Problem) {
	attributes := make([]Attribute, 0, 8)
	for ; !r.Accept('}'); afterMember = true {
		if afterMember && !r.Accept(',') {
			return "", r.Expected("a comma or }")
		}
		if r.Peek() != '"' {
			return "", r.Expected("a name in double quotes")
		}
		if len(attributes) == r.MaxElements {
			return "", jsontext.Problemf("the object's members are %w", jsontext.ErrTooMany)
		}
		name, bad := r.Quoted()
		if bad != nil {
			return "", bad
		}
		if !r.Accept(':') {
			return "", r.Expected("a colon").InAttribute(name)
		}
		v, bad := r.Value()
		if bad != nil {
			return "", bad.InAttribute(name)
		}
		attributes = append(attributes, Attribute{Name: name, Value: v})
	}
	slices.SortFunc(attributes, func(a, b Attribute) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(attributes); i++ {
		if name := attributes[i].Name; name == attributes[i-1].Name {
			return "", jsontext.Problemf("it is given twice").InAttribute(name)
		}
	}
	return NewItem(attributes...), nil
}

// elements reads an array's elements and its closing bracket.
func (r *JSONReader) elements() (Value, *jsontext.Problem) {
	elements := make([]Value, 0, 8)
	for !r.Accept(']') {
		if len(elements) > 0 && !r.Accept(',') {
			return Value{}, r.Expected("a comma or ]")
		}
		if len(elements) == r.MaxElements {
			return Value{}, jsontext.Problemf("the array's elements are %w", jsontext.ErrTooMany)
		}
		v, bad := r.Value()
		if bad != nil {
			return Value{}, bad.InElement(len(elements))
		}
		elements = append(elements, v)
	}
	return List(elements...), nil
}

// Value reads the next value.
func (r *JSONReader) Value() (v Value, bad *jsontext.Problem) {
	if r.Levels == 0 {
		return v, &jsontext.Problem{Cause: fault.NestedTooDeep(), OutermostOnly: true}
	}
	r.Levels--
	switch c := r.Peek(); {
	case c == '"':
		var text string
		text, bad = r.Quoted()
		v = String(text)
	case c == '-' || c >= '0' && c <= '9':
		v, bad = r.number()
	case r.Accept('{'):
		var item Item
		item, bad = r.Members(false)
		v = Map(item)
	case r.Accept('['):
		v, bad = r.elements()
	case r.AcceptWord("true"), r.AcceptWord("false"):
		v = Bool(c == 't')
	case r.AcceptWord("null"):
		v = Null()
	default:
		bad = r.Expected("a value")
	}
	r.Levels++
	return v, bad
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
