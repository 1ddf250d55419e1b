// Package plan holds what the planner decided about a statement. A plan is never
// changed and holds none of the statement's values, so it serves every statement of its shape.
package plan

import (
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
)

// Plan is a pointer to one of this package's statement types.
type Plan interface{ isPlan() }

// Method is how items are reached.
type Method string

// The methods, as EXPLAIN names them.
const (
	Get   Method = "get"
	Query Method = "query"
	Scan  Method = "scan"
	Put   Method = "put"
)

// Access is how a statement finds its items.
type Access struct {
	Method     Method
	Table      *schema.Table
	Index      *schema.Index // nil for the table
	Consistent bool
	Fetch      bool     // whether whole items are fetched for the index's entries
	Attributes []string // the top-level attributes needed, sorted, or nil for all

	Where        *expr.Condition // the whole condition
	KeyCondition *expr.Condition // the part of it that picks the keys to read
	Filter       *expr.Condition // what remains to be tested on the items read

	Shared   KeyTests // what every item must pass
	Branches []Branch // an item must also pass one of these

	Literals []*grammar.Literal // by slot
	Rejected []Rejection
	Warnings []string
}

// KeyTests lists, for each attribute of a key, tests that compare it with literals.
type KeyTests [][]*expr.Condition

// Branch is one alternative of a key condition.
type Branch struct {
	Tests KeyTests
	Depth int // how many leading attributes of the key it binds, with the shared tests
}

// Rejection says why an index, or the table if Index is empty, was not used.
type Rejection struct{ Index, Reason string }

// IndexName returns the name of the index used, or "".
func (a *Access) IndexName() string {
	if a.Index == nil {
		return ""
	}
	return a.Index.Name
}

// Select reads rows.
type Select struct {
	Access
	Header  report.Header
	Count   bool        // whether the one row is the number of items
	Columns []expr.Path // one for each of Header.Columns; nil for * and COUNT(*)
	Order   []Ordering
	Sorted  bool // whether reading already gives that order
	Reverse bool // whether it does so by reading backwards
	Limit   *grammar.Literal
	// EntriesOnly means that * shows what the index projects, though items are fetched to filter or sort.
	EntriesOnly bool
}

// Ordering is one term of ORDER BY.
type Ordering struct {
	Path       expr.Path
	Descending bool
}

// Insert stores new items, or with Verb Replace any items.
type Insert struct {
	Verb    backend.Verb
	Table   *schema.Table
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
	Verb                 backend.Verb
	Update               expr.Update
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
