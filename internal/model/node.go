package model

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/text/quote"
)

// shape is what a node holds, as a message names it.
type shape string

const (
	null   shape = "null"
	scalar shape = "a single value"
	list   shape = "a list"
	object shape = "an object"
)

// node is a value of a JSON or YAML document, with its place there. Numbers and
// booleans are kept as text, since templates write them either way.
type node struct {
	shape    shape
	text     string // a scalar's value, or the source of a JSON object
	children []*node
	quoted   bool // a JSON string
	anchored bool // a YAML anchor names it
	looped   bool // Fn::ForEach made it
	inParts  bool // a Serverless service has it in several places
	idMadeUp bool // it is a resource alone in its file, whose name it has taken

	parent *node
	name   string // in a parent that is an object
	line   int

	repeated *fault           // if its parent has the name again, with another value
	readAs   string           // the name of the property that it was last the value of
	byName   map[string]*node // made at the first lookup
	visited  bool             // so that what is never read can be reported
}

func (n *node) add(name string, child *node) {
	child.parent = n
	child.name = name
	n.children = append(n.children, child)
}

// member returns the child with exactly this name, or nil.
func (n *node) member(name string) *node {
	if n == nil || n.shape != object {
		return nil
	}
	if n.byName == nil {
		n.byName = make(map[string]*node, len(n.children))
		for _, child := range n.children {
			n.byName[child.name] = child
		}
	}
	return n.byName[name]
}

// property is member for the names that AWS chose, which match in any case.
func (n *node) property(name string) *node {
	if n == nil || n.shape != object {
		return nil
	}
	for _, child := range n.children {
		if strings.EqualFold(child.name, name) {
			return child
		}
	}
	return nil
}

func (n *node) textOrEmpty() string {
	if n == nil || n.shape != scalar {
		return ""
	}
	return n.text
}

// all yields a node and everything in it.
func (n *node) all() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		for pending := []*node{n}; len(pending) > 0 && yield(pending[0]); {
			pending = append(pending[1:], pending[0].children...)
		}
	}
}

// alike reports whether two nodes hold the same value, in the same order.
func (n *node) alike(other *node) bool {
	return n.shape == other.shape && n.name == other.name && n.quoted == other.quoted &&
		n.textOrEmpty() == other.textOrEmpty() &&
		slices.EqualFunc(n.children, other.children, (*node).alike)
}

// computed returns a scalar that stands in n's place.
func (n *node) computed(text string) *node {
	return &node{shape: scalar, text: text, parent: n.parent, name: n.name, line: n.line}
}

// label names the node for a message.
func (n *node) label() string {
	switch {
	case n.parent == nil && n.name != "":
		return brief(n.name)
	case n.parent == nil:
		return "the file"
	case n.parent.shape == list:
		return "an entry of " + n.parent.label()
	default:
		return brief(n.name)
	}
}

// brief makes a file's text fit into a message.
func brief(text string) string {
	const longest = 80
	if text == "" {
		return strconv.Quote(text)
	}
	if len(text) > longest {
		text = strings.ToValidUTF8(text[:longest], "") + "..."
	}
	return quote.Printable(text)
}
