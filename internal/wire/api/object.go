package api

import (
	"cmp"
	"errors"
	"iter"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/text/jsontext"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Object is a JSON object of a request. Its methods return the zero value for a member that is absent, null
// or wrong, and note what is wrong. So an operation reads all its members, and then asks for Err once.
type Object struct {
	members value.Item
	place   *place // nil for the request itself
	found   *findings
}

// place is where an object stands in a request. It is spelled out only for an error.
type place struct {
	outer  *place
	name   string
	entry  bool // whether the name is a key of a map, and no member's
	number int  // of an element of that member, from 1
}

// path returns what leads to the object's members, in the service's spelling.
func (p *place) path() string {
	switch {
	case p == nil:
		return ""
	case p.entry:
		return p.outer.path() + p.name + ".member."
	case p.number > 0:
		return p.outer.path() + lowerFirst(p.name) + "." + strconv.Itoa(p.number) + ".member."
	}
	return p.outer.path() + lowerFirst(p.name) + "."
}

// findings is what is wrong with a request, by the layer of validation that finds it.
type findings struct {
	mistyped   error
	tableName  error
	violations []string
	invalid    error
}

// requestDepth leaves room for a request around an item of the greatest depth.
const requestDepth = itemjson.TypedDepth + 8

// maxValues is a limit of our own. A tiny value takes many times its length in memory.
const maxValues = 1_000_000

// commas counts those of a JSON text that are not in a string.
func commas(text string) (count int) {
	inString := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case c == ',' && !inString:
			count++
		}
	}
	return count
}

// ParseBody reads a request's body.
func ParseBody(body string) (Object, error) {
	if len(body) > maxValues && commas(body) >= maxValues {
		return Object{}, Validation("A request may hold at most %d members and elements", maxValues)
	}
	members, end, err := itemjson.Cut(body, requestDepth)
	switch {
	case fault.Is(err, fault.TooDeep):
		return Object{}, err
	case errors.Is(err, jsontext.ErrTooMany):
		return Object{}, ExplainItem(fault.Cause{Reason: fault.ItemSize}.Err())
	case err != nil || strings.TrimSpace(body[end:]) != "":
		return Object{}, serialization("")
	}
	return Object{members: members, found: &findings{}}, nil
}

// Err returns the error of the first layer that has found one in the whole request.
func (o Object) Err() error {
	f := o.found
	if err := cmp.Or(f.mistyped, f.tableName); err != nil {
		return err
	}
	if len(f.violations) > 0 {
		return violated(f.violations...)
	}
	return f.invalid
}

func violated(violations ...string) error {
	return Validation(
		"%s detected: %s",
		quote.Count(len(violations), "validation error"),
		strings.Join(violations, "; "),
	)
}

// Refuse notes an error that needs no table. It yields to those of the model's constraints.
func (o Object) Refuse(err error) { o.found.invalid = cmp.Or(o.found.invalid, err) }

// Doomed reports whether the request is sure to be refused for what has been found, so that costly checks
// can be left out.
func (o Object) Doomed() bool {
	f := o.found
	return f.mistyped != nil || f.invalid != nil || len(f.violations) > 0
}

// Raw returns the members as plain JSON values.
func (o Object) Raw() value.Item { return o.members }

// Has reports whether a member is given, and not null.
func (o Object) Has(name string) bool {
	kind := o.members.Get(name).Kind()
	return kind != value.KindMissing && kind != value.KindNull
}

// member returns a member of the wanted JSON type, or a missing value.
func (o Object) member(name string, want value.Kind) value.Value {
	return o.typed(o.members.Get(name), want)
}

var (
	jsonTokens = map[value.Kind]string{
		value.KindString: "STRING_VALUE",
		value.KindNumber: "NUMBER_VALUE",
		value.KindBool:   "TRUE_VALUE",
	}
	javaTypes = map[value.Kind]string{
		value.KindString: "String",
		value.KindNumber: "Integer",
		value.KindBool:   "Boolean",
	}
)

func (o Object) typed(v value.Value, want value.Kind) value.Value {
	var message string
	switch got := v.Kind(); {
	case got == want:
		return v
	case got == value.KindMissing || got == value.KindNull:
		return value.Value{}
	case got == value.KindMap:
		message = "Start of structure or map found where not expected"
	case got == value.KindList:
		message = "Start of list found where not expected"
	case javaTypes[want] == "":
		message = "Unexpected field type"
	case v == value.Bool(false):
		message = "FALSE_VALUE cannot be converted to " + javaTypes[want]
	default:
		message = jsonTokens[got] + " cannot be converted to " + javaTypes[want]
	}
	o.found.mistyped = cmp.Or[error](o.found.mistyped, serialization(message))
	return value.Value{}
}

// Text returns a string.
func (o Object) Text(name string) string { return o.member(name, value.KindString).Text() }

// Bool returns a boolean.
func (o Object) Bool(name string) bool { return o.member(name, value.KindBool).Bool() }

// Int returns a number without its fraction, or the nearest that fits.
func (o Object) Int(name string) int {
	whole, _, _ := strings.Cut(o.member(name, value.KindNumber).Text(), ".")
	n, _ := strconv.Atoi(whole)
	return n
}

// Object returns a structure or a map.
func (o Object) Object(name string) Object {
	return o.inner(o.member(name, value.KindMap), &place{outer: o.place, name: name})
}

func (o Object) inner(v value.Value, at *place) Object {
	return Object{members: o.typed(v, value.KindMap).Item(), place: at, found: o.found}
}

// Names returns the keys of a map, sorted.
func (o Object) Names() (names []string) {
	for name := range o.members.All() {
		names = append(names, name)
	}
	return names
}

// Entries yields the keys and values of a map of structures.
func (o Object) Entries() iter.Seq2[string, Object] {
	return func(yield func(string, Object) bool) {
		for name, v := range o.members.All() {
			if !yield(name, o.inner(v, &place{outer: o.place, name: name, entry: true})) {
				return
			}
		}
	}
}

// Len returns the length of a list.
func (o Object) Len(name string) (length int) {
	for range o.member(name, value.KindList).Elements() {
		length++
	}
	return length
}

// maxListed is more than any list of structures may hold.
// Those after it are left unread, as the list is refused anyway.
const maxListed = 1000

// Objects returns a list of structures.
func (o Object) Objects(name string) (objects []Object) {
	for element := range o.member(name, value.KindList).Elements() {
		objects = append(objects, o.inner(element, &place{outer: o.place, name: name, number: len(objects) + 1}))
		if len(objects) > maxListed {
			break
		}
	}
	return objects
}

// Texts returns a list of strings.
func (o Object) Texts(name string) (texts []string) {
	for element := range o.member(name, value.KindList).Elements() {
		texts = append(texts, o.typed(element, value.KindString).Text())
	}
	return texts
}

// TextMap returns a map of strings, as an item.
func (o Object) TextMap(name string) value.Item {
	texts := o.member(name, value.KindMap).Item()
	for _, v := range texts.All() {
		o.typed(v, value.KindString)
	}
	return texts
}

func lowerFirst(name string) string {
	if name == "" {
		return ""
	}
	return strings.ToLower(name[:1]) + name[1:]
}
