package itemjson

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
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

// parseWhole reads one JSON object. Its errors have the code diag.InvalidValue
// and name the attribute at fault, if there is one.
func parseWhole(text string, depth Depth) (value.Item, error) {
	item, end, err := Cut(text, depth)
	if err != nil {
		return "", err
	}
	return item, expectEnd(text[end:])
}

func expectEnd(text string) error {
	p := parser{text: text}
	p.peek()
	if p.at < len(text) {
		return p.expected("nothing more").explain()
	}
	return nil
}

// ParseValue reads one plain JSON value, as the value of an attribute.
func ParseValue(text string) (value.Value, error) {
	p := parser{text: text, room: PlainDepth}
	v, bad := p.value()
	if bad != nil {
		return value.Value{}, bad.explain()
	}
	return v, expectEnd(text[p.at:])
}

// Lookahead is the most bytes that the parser examines past an offset at which it fails.
const Lookahead = len(`\ud83c\udfb5`)

// Cut reads the JSON object that text starts with, and returns the offset of its
// end or of the error. An error within Lookahead of the end of the text may only
// mean that there is more to read.
func Cut(text string, depth Depth) (item value.Item, offset int, err error) {
	p := parser{text: text, room: depth}
	if !p.accept('{') {
		return "", p.at, p.expected(`an object, such as {"id": 1},`).explain()
	}
	return p.finish(p.members(atStart))
}

// CutRest is like Cut, for text that starts just after one of an object's members.
func CutRest(text string, depth Depth) (rest value.Item, offset int, err error) {
	p := parser{text: text, room: depth}
	return p.finish(p.members(afterMember))
}

// parser makes values in one pass. General JSON libraries need several, and
// silently replace bad text or keep one of two members with the same name.
type parser struct {
	text string
	at   int
	room Depth // the levels still allowed
}

func (p *parser) finish(item value.Item, bad *problem) (value.Item, int, error) {
	if bad != nil {
		return "", p.at, bad.explain()
	}
	return item, p.at, nil
}

// objectPlace is where the parser stands in an object.
type objectPlace int

const (
	atStart objectPlace = iota // just after the opening brace
	afterMember
)

// members reads an object's members and its closing brace.
func (p *parser) members(place objectPlace) (value.Item, *problem) {
	attributes := make([]value.Attribute, 0, 8)
	for ; !p.accept('}'); place = afterMember {
		if place == afterMember && !p.accept(',') {
			return "", p.expected("a comma or }")
		}
		if p.peek() != '"' {
			return "", p.expected("a name in double quotes")
		}
		if len(attributes) == maxElements {
			return "", newProblem("the object's members are %w", ErrTooMany)
		}
		name, bad := p.string()
		if bad != nil {
			return "", bad
		}
		if !p.accept(':') {
			return "", p.expected("a colon").inAttribute(name)
		}
		v, bad := p.value()
		if bad != nil {
			return "", bad.inAttribute(name)
		}
		attributes = append(attributes, value.Attribute{Name: name, Value: v})
	}
	slices.SortFunc(attributes, func(a, b value.Attribute) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(attributes); i++ {
		if name := attributes[i].Name; name == attributes[i-1].Name {
			return "", newProblem("it is given twice").inAttribute(name)
		}
	}
	return value.NewItem(attributes...), nil
}

// maxElements is more than an item can hold, since each takes a byte at least.
const maxElements = schema.MaxItemSize

// ErrTooMany is the cause of an error about an array or an object that no item could hold.
var ErrTooMany = errors.New("too many for an item of 400 KB")

// elements reads an array's elements and its closing bracket.
func (p *parser) elements() (value.Value, *problem) {
	elements := make([]value.Value, 0, 8)
	for !p.accept(']') {
		if len(elements) > 0 && !p.accept(',') {
			return value.Value{}, p.expected("a comma or ]")
		}
		if len(elements) == maxElements {
			return value.Value{}, newProblem("the array's elements are %w", ErrTooMany)
		}
		v, bad := p.value()
		if bad != nil {
			return value.Value{}, bad.inElement(len(elements))
		}
		elements = append(elements, v)
	}
	return value.List(elements...), nil
}

func (p *parser) value() (v value.Value, bad *problem) {
	if p.room == 0 {
		return v, tooDeep()
	}
	p.room--
	switch c := p.peek(); {
	case c == '"':
		var text string
		text, bad = p.string()
		v = value.String(text)
	case c == '-' || isDigit(c):
		v, bad = p.number()
	case p.accept('{'):
		var item value.Item
		item, bad = p.members(atStart)
		v = value.Map(item)
	case p.accept('['):
		v, bad = p.elements()
	case p.acceptWord("true"), p.acceptWord("false"):
		v = value.Bool(c == 't')
	case p.acceptWord("null"):
		v = value.Null()
	default:
		bad = p.expected("a value")
	}
	p.room++
	return v, bad
}

// problem is a problem with one value. Its path grows as the parser unwinds.
type problem struct {
	steps []string // such as .name and [0], innermost first
	cause error
}

var errTooDeep = fault.NestedTooDeep()

func tooDeep() *problem { return &problem{cause: errTooDeep} }

func newProblem(format string, args ...any) *problem {
	return &problem{cause: diag.New(diag.InvalidValue, format, args...)}
}

func (f *problem) inAttribute(name string) *problem {
	f.steps = append(f.steps, "."+quote.Name(name))
	return f
}

func (f *problem) inElement(position int) *problem {
	f.steps = append(f.steps, "["+strconv.Itoa(position)+"]")
	return f
}

func (f *problem) explain() error {
	cause := diag.From(f.cause, diag.InvalidValue)
	if len(f.steps) == 0 {
		return new(*cause)
	}
	slices.Reverse(f.steps)
	if errors.Is(f.cause, errTooDeep) {
		f.steps = f.steps[:1]
	}
	place := "at " + strings.Join(f.steps, "")
	if path, named := strings.CutPrefix(place, "at ."); named {
		place = "attribute " + path
	}
	placed := *cause
	placed.Message = fmt.Sprintf("%.200s: %s", place, cause.Message)
	return &placed
}
