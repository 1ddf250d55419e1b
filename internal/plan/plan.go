// Package plan holds what the planner decided about a statement. A plan is never
// changed. Unless it computes, it holds none of the statement's values, and serves every statement of its shape.
package plan

import (
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
)

// Plan is a pointer to one of this package's statement types.
type Plan interface{ isPlan() }

// Import loads a file into a table.
type Import struct {
	Table   *schema.Table
	Columns []schema.Attribute // from COLUMNS; the kind is missing where none was given
	Dates   map[string]string  // the DATE and EPOCH columns, each with "DMY", "MDY" or ""
}

// Definition is what the plans that change a schema have in common.
type Definition struct {
	Span     source.Span // the name being defined or dropped
	Warnings []string
}

// DefinitionOf is for a plan that changes a schema.
func DefinitionOf(p Plan) Definition { return p.(interface{ definition() Definition }).definition() }

func (d Definition) definition() Definition { return d }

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
	Rely  bool // whether its promise is taken on trust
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

// SetPromise makes a promise, or takes it back.
type SetPromise struct {
	Definition
	Table   string
	Promise schema.Promise
	Drop    bool
	Rely    bool // whether it is taken on trust
}

// Nothing is a statement that IF EXISTS or IF NOT EXISTS made needless.
type Nothing struct {
	Reason   string
	Declared *schema.Table // the table as the statement would have made it
	Warnings []string
}

func (*Common) isPlan()     {}
func (*Import) isPlan()     {}
func (*Definition) isPlan() {}
func (*Nothing) isPlan()    {}
