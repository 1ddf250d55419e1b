// Package backend is the seam between the executor and whatever holds the
// tables. It is shaped like DynamoDB's API, so that either side can be the real one.
package backend

import (
	"context"
	"iter"

	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/rules/keyrange"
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

	// Get fills the page with the items that have the keys, in the keys' order.
	Get(ctx context.Context, request *Get, page *Page, usage *capacity.Usage) error
	// Read fills the page with the next items of a key range, or of a scan.
	Read(ctx context.Context, request *Read, page *Page, usage *capacity.Usage) error
	// Write makes the writes, and returns what each did. The embedded store makes all
	// or none; a Remote returns, with an error, those that it had made by then.
	Write(ctx context.Context, request *Batch, usage *capacity.Usage) ([]Change, error)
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

// Census counts a table's items by how they fit an index's key.
type Census struct{ Entries, MissingKey, InvalidKey int }

// Count adds one item.
func (c *Census) Count(fit schema.Fit) {
	switch fit {
	case schema.Fits:
		c.Entries++
	case schema.Lacking:
		c.MissingKey++
	case schema.Mistyped, schema.Missized:
		c.InvalidKey++
	}
}

// IndexCheck tells whether an index holds exactly what it should.
type IndexCheck struct {
	Index string
	OK    bool
	Census
}

// MaxGetKeys is the most keys in one Get.
const MaxGetKeys = 100

// Get reads items by their full table keys.
type Get struct {
	Table      *schema.Table
	Keys       [][]value.Value // distinct; each in the order of the table's key
	Consistent bool
	Attributes []string // those wanted, or nil for all; more may come
	Billing    Billing
}

// Billing is how the embedded store charges for a read.
type Billing uint8

// The kinds of billing.
const (
	Throttled Billing = iota // metered, and paid from the provisioned throughput
	Metered                  // only metered, as an EXPORT is
	Free                     // keyql's own look at the data
)

// Read asks for one page of a table or an index.
type Read struct {
	Table      *schema.Table
	Index      *schema.Index   // nil for the table
	Range      *keyrange.Range // nil for a scan
	Descending bool
	Consistent bool
	Fetch      bool     // whether a local index gives whole items, not its entries
	Attributes []string // those wanted, or nil for all; more may come
	Filter     *expr.Condition
	Args       expr.Args
	Limit      int  // how many more items are wanted, after the filter, or 0 for all; more may come
	Parallel   bool // whether a scan may read several parts of the table at once, in any order
	Billing    Billing
	After      string // the previous page's Next
}

// Page is the answer to a Get or a Read. Passing the same one again reuses its memory.
type Page struct {
	Items   []value.Item // those that passed the filter
	Read    int          // how many were read
	Next    string       // where to go on, or "" at the end
	Pending int          // writes that had not yet reached what was read
}

// Reset empties the page.
func (p *Page) Reset() { *p = Page{Items: p.Items[:0]} }

// Verb is what a Write does.
type Verb uint8

// The verbs.
const (
	Insert  Verb = iota // fails with duplicate_key if the item exists
	Replace             // stores the item in any case
	Update              // changes the item if it exists and the condition holds
	Delete              // removes the item if it exists and the condition holds
)

// Write changes one item.
type Write struct {
	Verb      Verb
	Table     *schema.Table
	Item      value.Item // for Update and Delete, just its key
	Condition *expr.Condition
	Update    expr.Update
	Args      expr.Args
}

// Batch is the writes of one statement or one transaction.
type Batch struct {
	Writes []Write
	// Transaction makes it one DynamoDB write transaction: the table's share costs
	// double, and an Update or Delete that matches nothing fails with NoMatch.
	Transaction bool
	// WantOld and WantNew ask for the images in each Change.
	WantOld, WantNew bool
}

// Change is one write that took effect.
type Change struct{ Old, New value.Item }

// Load is a stream of items for one table.
type Load struct {
	Table   *schema.Table
	Rows    iter.Seq2[Row, error]
	Replace bool // whether an item may overwrite another
}

// Row is an item, and its line in the file it came from.
type Row struct {
	Item value.Item
	Line int
}
