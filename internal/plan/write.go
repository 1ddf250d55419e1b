package plan

import (
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
)

// Verb is what a statement does to items.
type Verb string

// The verbs.
const (
	InsertVerb  Verb = "Insert"
	ReplaceVerb Verb = "Replace"
	UpdateVerb  Verb = "Update"
	UpsertVerb  Verb = "Upsert"
	DeleteVerb  Verb = "Delete"
	CheckVerb   Verb = "Exists"
)

// Insert stores new items, or with ReplaceVerb any items.
type Insert struct {
	Common
	Verb     Verb
	Table    *schema.Table
	Guard    *expr.Condition // that the item is new, unless it may replace another
	PassOver bool            // whether a row whose key is taken is left out, and no error

	// The items are the rows of a SELECT, or else those of VALUES.
	Select  *Select
	Columns []string
	Rows    []grammar.Row
	// Computed has the values of the literals in those that hold an expression.
	Computed map[*grammar.Literal]*calc.Node
}

// Change is an UPDATE, an UPSERT, a DELETE, or the EXISTS of a transaction.
type Change struct {
	Common
	Access
	Verb   Verb
	Update expr.Update
	// Guard is each write's condition: that the item exists, and matches. What was
	// read to find it may be stale, or change meanwhile, so that is tested again.
	Guard *expr.Condition

	// What DynamoDB cannot do is worked out from each item. The write then has the
	// further condition that the attributes in Uses have not changed since they were read.
	Filter   *calc.Node
	Computed []Computed
	Uses     []string

	Text ChangeText

	ReturnOld, ReturnNew bool
	Returned             *expr.Projection // what RETURNING MODIFIED keeps
	Header               report.Header
}

// ChangeText is where the parts of a Change stand in its statement. One that it lacks is empty.
type ChangeText struct{ Target, Actions, Returning source.Span }

// Computed is the value of one action of an update.
type Computed struct {
	Action *expr.Action // whose Value is a slot for it
	Value  *calc.Node
}

// Computes reports whether keyql has work to do for each item.
func (c *Change) Computes() bool { return c.Filter != nil || len(c.Computed) > 0 }
