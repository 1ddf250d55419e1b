// Package backend is the interface between the engine and whatever holds the tables.
// It is shaped like DynamoDB's API, so that the embedded store and DynamoDB can both implement it.
package backend

import (
	"context"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Backend holds tables. It guards its own rules, and is safe for concurrent use.
// Calls add the units they spend to a Usage, also when they fail.
type Backend interface {
	// Tables returns the names of the tables, sorted.
	Tables(ctx context.Context) ([]string, error)
	// Describe is cheap: it returns the same pointer until the table's definition or state changes.
	Describe(ctx context.Context, table string) (*schema.Table, error)
	// Sizes returns the size of each index by its name, and of the table under "".
	Sizes(ctx context.Context, table string) (map[string]Size, error)
	// Check compares each index with the table, in the order of the table's Indexes.
	// A table with a NOT NULL has a last check of its own.
	Check(ctx context.Context, table string, usage *capacity.Usage) ([]IndexCheck, error)
	// Partitions returns the partitions of an index or, if that is empty, of the table, in any order.
	Partitions(ctx context.Context, table, index string, usage *capacity.Usage) ([]Partition, error)
	// WaitForIndexes returns when every index is active and all reads have caught up.
	WaitForIndexes(ctx context.Context, progress func(report.Progress)) error

	CreateTable(ctx context.Context, table *schema.Table) error
	DropTable(ctx context.Context, table string) error
	// CreateIndex returns what the backfill found, or nil if that is not known.
	CreateIndex(ctx context.Context, table string, index schema.Index, usage *capacity.Usage) (*Census, error)
	DropIndex(ctx context.Context, table, index string) error
	// SetThroughput provisions a global index or, if index is empty, the table.
	SetThroughput(ctx context.Context, table, index string, throughput schema.Throughput) error
	// Options returns a table's options, of which a Remote's Describe leaves out those that take more requests.
	Options(ctx context.Context, table string) (schema.Options, error)
	// SetOptions changes a table's options. A stream of another view is a new stream.
	SetOptions(ctx context.Context, table string, change func(*schema.Options)) error
	// MakePromise adds a promise. The embedded store refuses one that the items contradict.
	// A Remote leaves it Untested.
	MakePromise(ctx context.Context, table string, promise schema.Promise) error
	DropPromise(ctx context.Context, table string, promise schema.Promise) error
	// Changes returns the records of a table's latest stream, oldest first: the last so many of them.
	Changes(ctx context.Context, table string, last int) ([]Change, error)

	// Get fills the page with one item for each lookup, in order; it is empty where there is none.
	Get(ctx context.Context, request *Get, page *Page, usage *capacity.Usage) error
	// Read fills the page with the next items of a key range, or of a scan.
	Read(ctx context.Context, request *Read, page *Page, usage *capacity.Usage) error
	// Write makes the writes, and returns an outcome for each, also with an error. With an
	// error the embedded store has made none; a Remote has made those that say so.
	Write(ctx context.Context, request *Batch, usage *capacity.Usage) ([]Outcome, error)
	// Load stores many items, unthrottled, and returns how many it stored, also with an error.
	Load(ctx context.Context, request *Load, usage *capacity.Usage) (int, error)

	Close() error
}

// Size is how much a table, an index or a partition holds.
type Size struct {
	Items int64
	Bytes int64 // without capacity.StorageOverhead
}

// Add grows the size.
func (s *Size) Add(more Size) {
	s.Items += more.Items
	s.Bytes += more.Bytes
}

// Stored returns the bytes that are billed, and that count toward the item collection limit.
func (s Size) Stored() int64 { return capacity.Stored(s.Items, s.Bytes) }

// Partition is the items that share a partition key.
type Partition struct {
	Key []value.Value
	Size
	// Collection is what counts toward the item collection limit, or 0 where there is none.
	Collection  int64
	Read, Write float64 // the units spent on it, if known
}
