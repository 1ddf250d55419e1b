package backend

import (
	"context"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Remote is a Backend on the other side of a network.
type Remote interface {
	Backend
	// Location says in a few words where it is, for the prompt.
	Location() string
	// Await returns when the table and its indexes have no change under way.
	Await(ctx context.Context, table string, progress func(report.Progress)) error
	// Vet settles the Unchecked indexes and Untested promises of a table by reading it, if it is small.
	Vet(ctx context.Context, table string, usage *capacity.Usage) error
	// Trust takes one of a table's promises for true without a test.
	Trust(table string, promise schema.Promise)
	// Declare gives a table the promises of a definition with its name and key and, if it is Undeclared, the attributes.
	Declare(definition *schema.Table)
	// Expire makes the next Describe of a table ask again.
	Expire(table string)
	// Written returns the items that it has put or updated in a table with a global index, which that may
	// lack yet. Each has only the attributes that are a key of the table or of an index.
	Written(ctx context.Context, table *schema.Table, usage *capacity.Usage) ([]value.Item, error)
	// Accepts reports whether the service can test a write's condition itself.
	Accepts(*Write) bool
	// These return, as lines of text, the first request that the call of the same name would send.
	ExplainGet(*Get) string
	ExplainRead(*Read) string
	ExplainWrite(*Write, Image) string
}
