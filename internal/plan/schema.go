package plan

import (
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
)

// SchemaChange is what the plans that change a schema have in common.
type SchemaChange struct {
	Common
	Span source.Span // the name being defined or dropped
}

// CreateTable makes a table.
type CreateTable struct {
	SchemaChange
	Table *schema.Table
}

// DropTable removes a table.
type DropTable struct {
	SchemaChange
	Table string
}

// CreateIndex adds a global index.
type CreateIndex struct {
	SchemaChange
	Table string
	Index schema.Index
	Rely  bool // whether its promise is taken on trust
}

// DropIndex removes a global index.
type DropIndex struct {
	SchemaChange
	Table, Index string
}

// SetThroughput provisions a global index or, if Index is empty, a table.
type SetThroughput struct {
	SchemaChange
	Table, Index string
	Throughput   schema.Throughput
}

// SetOptions changes a table's options.
type SetOptions struct {
	SchemaChange
	Table  string
	Change func(*schema.Options)
}

// SetPromise makes a promise, or takes it back.
type SetPromise struct {
	SchemaChange
	Table   string
	Promise schema.Promise
	Drop    bool
	Rely    bool // whether it is taken on trust
}

// Nothing is a statement that IF EXISTS or IF NOT EXISTS made needless.
type Nothing struct {
	Common
	Reason   string
	Declared *schema.Table // the table as the statement would have made it
}
