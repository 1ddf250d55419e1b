package plan

import (
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// Common is what the plans that read or write items all have.
type Common struct {
	Warnings []string
	OneOff   bool // whether it holds some of the statement's values, and so serves no other
}

// Access is how a statement finds its items in a table.
type Access struct {
	access.Route
	Pattern *access.Pattern
	Slots   []Slot
	Current bool // whether it must see every finished write, even through a global index

	Undeclared []Undeclared // of a write's condition
}

// ByGlobalIndex reports whether it reads a global index.
func (a *Access) ByGlobalIndex() bool { return a.Index != nil && !a.Index.Local }

// Undeclared is a name that the table does not declare. Only the items can tell whether it is a slip.
type Undeclared struct {
	Name string
	Span source.Span
	// Instead is set if the name looks like something else, such as a string. It says how to write that.
	Instead string
}

// Slot is where the value of one literal of the route's conditions, or of an update, comes from.
type Slot struct {
	Literal *grammar.Literal
	Fixed   value.Value // if the planner worked it out
}

// AccessOf returns how a plan finds its items, or nil if it looks for none.
func AccessOf(p Plan) *Access {
	switch p := p.(type) {
	case *Select:
		if p.Inner != nil && Runs(p.Inner.Tree) {
			return AccessOf(p.Inner.Plan)
		}
		return p.Access
	case *Change:
		return &p.Access
	case *Insert:
		if p.Select != nil {
			return AccessOf(p.Select)
		}
	}
	return nil
}

// Runs reports whether a statement's plan is carried out, and not just shown.
func Runs(tree *grammar.Statement) bool { return tree.Explain == nil || tree.Explain.Analyze }

// CommonOf returns nil for a plan that neither reads nor writes items.
func CommonOf(p Plan) *Common {
	if planned, ok := p.(interface{ common() *Common }); ok {
		return planned.common()
	}
	return nil
}

func (c *Common) common() *Common { return c }
