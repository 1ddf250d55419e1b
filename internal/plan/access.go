package plan

import (
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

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
	Tree    *calc.Node  // as it was planned; only a plan that is used once can go by that
}

// AccessOf returns how a plan finds its items, or nil if it looks for none.
func AccessOf(p Plan) *Access {
	switch p := p.(type) {
	case *Select:
		if p.Inner != nil {
			return AccessOf(p.Inner)
		}
		return p.Access
	case *Export:
		return AccessOf(p.Rows)
	case *Explain:
		if p.Analyze {
			return AccessOf(p.Of)
		}
	case *Change:
		return &p.Access
	case *Insert:
		if p.Select != nil {
			return AccessOf(p.Select)
		}
	}
	return nil
}

// TableRead returns the SELECT, within a plan, that reads a table; or nil.
func TableRead(planned Plan) *Select {
	switch p := planned.(type) {
	case *Insert:
		if p.Select != nil {
			return TableRead(p.Select)
		}
	case *Select:
		if inner := p.InnerSelect(); inner != nil {
			return TableRead(inner)
		}
		if p.Access != nil {
			return p
		}
	}
	return nil
}
