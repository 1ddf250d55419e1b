package backend

import (
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// MaxLookups is DynamoDB's limit on one Get.
const MaxLookups = 100

// Get reads items by their full table keys.
type Get struct {
	Lookups []Lookup // distinct
	// Transaction reads them all at one moment, at twice the price of a consistent read.
	Transaction bool
	Billing     Billing
}

// Lookup asks for one item. Those of one table in one Get differ only in their keys.
type Lookup struct {
	Table      *schema.Table
	Key        []value.Value // in the order of the table's key
	Consistent bool
	Stale      bool     // as in Read
	Attributes []string // those wanted, or nil for all; more may come
}

// Billing is how the embedded store charges for a read.
type Billing uint8

// The kinds of billing.
const (
	Throttled Billing = iota // metered, and paid from the provisioned throughput
	Metered                  // only metered, as an EXPORT is
	Free                     // keyql's own look at the data
)

// Read asks for one page of a table or an index. A page ends at 1 MB, if no limit ends it sooner.
type Read struct {
	Table      *schema.Table
	Index      *schema.Index   // nil for the table
	Range      *keyrange.Range // nil for a scan
	Segment    Segment         // of a scan
	Descending bool
	Consistent bool
	Current    bool     // whether the embedded store shows the writes still on their way, at no higher price
	Stale      bool     // whether it hides those that it holds back for a fault's sake
	Fetch      bool     // whether a local index gives whole items, not its entries
	Attributes []string // those wanted, or nil for all; more may come
	Filter     *expr.Condition
	Args       expr.Args
	Billing    Billing

	Limit  int // the most items to examine, or 0
	Wanted int // how many more that pass the filter are wanted, or 0 for all; more may come

	Start     value.Item // the key to go on after, which no item need have; empty at first
	PagesRead int        // by this read so far
}

// Segment is one of several parts of a scan. Each has whole partitions, in the order of their
// hashes. The zero Segment is the whole, which the embedded store reads in key order.
type Segment struct{ Number, Total int }

// Consistency returns how fresh the read is.
func (r *Read) Consistency() capacity.Consistency { return capacity.StrongIf(r.Consistent) }

// Advance moves the read past a page, and reports whether more may follow.
func (r *Read) Advance(page *Page) bool {
	r.Start = page.Last
	r.PagesRead++
	return page.Last != ""
}

// Page is the answer to a Get or a Read. Passing the same one again reuses its memory.
type Page struct {
	Items   []value.Item // those that passed the filter
	Read    int          // how many were examined
	Last    value.Item   // the table's and the index's key of the last one examined; empty at the end
	Pending int          // writes that had not yet reached what was read
}

// Reset empties the page.
func (p *Page) Reset() { *p = Page{Items: p.Items[:0]} }

// PartitionValue returns the values of a partition key as one: a list, if there are several.
func PartitionValue(key []value.Value) value.Value {
	if len(key) == 1 {
		return key[0]
	}
	return value.List(key...)
}
