package workload

import "github.com/keyql/keyql/internal/text/quote"

// Edit is how one statement of a pattern reads on another design. The zero Edit changes nothing.
type Edit struct {
	Path    *Path    // how it is to find its items, if that changes
	Tests   []string // to add to its condition
	Stores  []Store
	Removes []string // attributes
	Columns []string // that an INSERT means if it names none
	// Eventual says that a read is to give up CONSISTENT.
	Eventual bool
}

// Editor says how the nth statement of a pattern reads on another design.
type Editor func(pattern *Pattern, statement int) Edit

// Path is what follows a table's name. The zero Path leaves the choice to the planner.
type Path struct {
	Primary bool
	Index   string
	Fetch   bool
}

// Store is an attribute that a write must also set.
type Store struct {
	Attribute string
	Value     string // an expression
	When      string // a condition on the new item, or "" for always
}

// IsZero reports whether the edit changes nothing.
func (e Edit) IsZero() bool {
	return e.Path == nil && len(e.Tests)+len(e.Stores)+len(e.Removes) == 0 && !e.Eventual
}

// SQL returns the clause, after a space, or "" if there is none.
func (p Path) SQL() string {
	switch {
	case p.Primary:
		return " USING PRIMARY"
	case p.Fetch:
		return " USING INDEX " + quote.Name(p.Index) + " FETCH"
	case p.Index != "":
		return " USING INDEX " + quote.Name(p.Index)
	}
	return ""
}
