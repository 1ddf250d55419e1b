// Package plan holds what the planner decided about a statement. A plan is never
// changed and holds none of the statement's values, so it serves every statement of its shape.
package plan

import (
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rules/access"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
)

// Plan is a pointer to one of this package's statement types.
type Plan interface{ isPlan() }

// Access is how a statement finds its items.
type Access struct {
	access.Route
	Pattern  *access.Pattern
	Literals []*grammar.Literal // by slot
	Warnings []string
}

// Verb is what a statement does to items.
type Verb string

// The verbs.
const (
	InsertVerb  Verb = "Insert"
	ReplaceVerb Verb = "Replace"
	UpdateVerb  Verb = "Update"
	DeleteVerb  Verb = "Delete"
)

// Select reads rows.
type Select struct {
	Access
	Header  report.Header
	Count   bool        // whether the one row is the number of items
	Columns []expr.Path // one for each of Header.Columns; nil for * and COUNT(*)
	Limit   *grammar.Literal
	// EntriesOnly means that * shows what the index projects, though items are fetched to filter or sort.
	EntriesOnly bool
}

// Insert stores new items, or with ReplaceVerb any items.
type Insert struct {
	Verb    Verb
	Table   *schema.Table
	Guard   *expr.Condition // that the item is new, unless it may replace another
	Columns []string
	Rows    []grammar.Row
}

// Import loads a file into a table.
type Import struct {
	Table   *schema.Table
	Columns []schema.Attribute // from COLUMNS; the kind is missing where none was given
}

// Change is an UPDATE or a DELETE.
type Change struct {
	Access
	Verb   Verb
	Update expr.Update
	// Guard is each write's condition: that the item exists, and matches. What was
	// read to find it may be stale, or change meanwhile, so that is tested again.
	Guard                *expr.Condition
	ReturnOld, ReturnNew bool
	Header               report.Header
}

// Definition is what the plans that change a schema have in common.
type Definition struct {
	Span     source.Span // the name being defined or dropped
	Warnings []string
}

// CreateTable makes a table.
type CreateTable struct {
	Definition
	Table *schema.Table
}

// DropTable removes a table.
type DropTable struct {
	Definition
	Table string
}

// CreateIndex adds a global index.
type CreateIndex struct {
	Definition
	Table string
	Index schema.Index
}

// DropIndex removes a global index.
type DropIndex struct {
	Definition
	Table, Index string
}

// SetThroughput provisions a global index or, if Index is empty, a table.
type SetThroughput struct {
	Definition
	Table, Index string
	Throughput   schema.Throughput
}

// SetOptions changes a table's options.
type SetOptions struct {
	Definition
	Table  string
	Change func(*schema.Options)
}

// Nothing is a statement that IF EXISTS or IF NOT EXISTS made needless.
type Nothing struct {
	Reason   string
	Declared *schema.Table // what a CREATE TABLE would have made
}

func (*Access) isPlan()     {}
func (*Import) isPlan()     {}
func (*Insert) isPlan()     {}
func (*Definition) isPlan() {}
func (*Nothing) isPlan()    {}

// AccessOf returns how a plan finds its items, or nil if it looks for none.
func AccessOf(p Plan) *Access {
	switch p := p.(type) {
	case *Select:
		return &p.Access
	case *Change:
		return &p.Access
	}
	return nil
}
