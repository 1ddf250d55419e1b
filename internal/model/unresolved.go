package model

import (
	"errors"
	"fmt"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// unknownError is a value that the file does not hold, and that an entry of WITH can give.
type unknownError struct {
	name   string // of the entry
	reason string
}

func (e *unknownError) Error() string { return e.reason }

func unknown(name, format string, args ...any) error {
	return &unknownError{name, fmt.Sprintf(format, args...)}
}

// remedy returns the clause that supplies an unknown value, or "" for any other error.
func remedy(err error) string {
	if missing, ok := errors.AsType[*unknownError](err); ok {
		return "WITH (" + brief(quote.Name(missing.name)) + " = '...')"
	}
	return ""
}

// advice is remedy as the end of a warning.
func advice(err error) string {
	if clause := remedy(err); clause != "" {
		return "; " + clause + " supplies the value"
	}
	return ""
}

func cannotResolve(n *node, err error) *fault {
	bad := faultAt(n.line, "cannot resolve %s: %w", n.label(), err)
	if clause := remedy(err); clause != "" {
		return bad.withHint("give the value after the file's name: %s", clause)
	}
	return bad.withHint("write the value in its place")
}

// node returns the named value as a node in the place of at, or nil if it was not given.
func (g *givenValues) node(at *node, name string) *node {
	if v, ok := g.lookup(name); ok {
		return nodeOf(at, v)
	}
	return nil
}

func nodeOf(at *node, v value.Value) *node {
	n := at.computed("")
	switch kind := v.Kind(); {
	case kind == value.KindNull:
		n.shape = null
	case kind == value.KindBool:
		n.text = fmt.Sprint(v.Bool())
	case kind == value.KindMap:
		n.shape = object
		for name, member := range v.Item().All() {
			n.add(name, nodeOf(at, member))
		}
	case kind == value.KindList || kind.Member() != value.KindMissing:
		n.shape = list
		for element := range v.Elements() {
			n.add("", nodeOf(at, element))
		}
	default:
		n.text = v.Text()
	}
	return n
}
