// Package itemjson reads items from JSON: plain, in DynamoDB's typed form, and as Node programs write it.
package itemjson

import (
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/jsontext"
	"github.com/keyql/keyql/value"
)

// Depth is how many levels of values may nest. A top-level attribute is level 1.
type Depth int

const (
	// PlainDepth is DynamoDB's limit.
	PlainDepth Depth = fault.MaxDepth
	// TypedDepth is what that limit takes in DynamoDB JSON, where each level is
	// two, with room for a set's members and for a request around the item.
	TypedDepth = 2*PlainDepth + 3
)

// maxElements is more than an item can hold, since each takes a byte at least.
const maxElements = schema.MaxItemSize

func newReader(text string, depth Depth) value.JSONReader {
	return value.JSONReader{Scanner: jsontext.Scanner{Text: text}, Levels: int(depth), MaxElements: maxElements}
}

// parseWhole reads one JSON object. Its errors have the code diag.InvalidValue
// and name the attribute at fault, if there is one.
func parseWhole(text string, depth Depth) (value.Item, error) {
	item, end, err := Cut(text, depth)
	if err != nil {
		return "", err
	}
	rest := jsontext.Scanner{Text: text, At: end}
	return item, rest.End().Err()
}

// ParseValue reads one plain JSON value, as the value of an attribute.
func ParseValue(text string) (value.Value, error) {
	r := newReader(text, PlainDepth)
	return r.Whole()
}

// Lookahead is the most bytes that Cut examines past an offset at which it fails.
const Lookahead = jsontext.Lookahead

// Cut reads the JSON object that text starts with, and returns the offset of its
// end or of the error. An error within Lookahead of the end of the text may only
// mean that there is more to read.
func Cut(text string, depth Depth) (item value.Item, offset int, err error) {
	r := newReader(text, depth)
	if !r.Accept('{') {
		return "", r.At, r.Expected(`an object, such as {"id": 1},`).Err()
	}
	item, bad := r.Members(false)
	return item, r.At, bad.Err()
}

// CutRest is like Cut, for text that starts just after one of an object's members.
func CutRest(text string, depth Depth) (rest value.Item, offset int, err error) {
	r := newReader(text, depth)
	rest, bad := r.Members(true)
	return rest, r.At, bad.Err()
}
