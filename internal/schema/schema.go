// Package schema describes tables and indexes, and holds DynamoDB's rules for
// them and for the items in them.
//
// A *Table is never changed once it is shared. A change makes a new one, so a
// plan is current exactly as long as its table pointer is.
package schema

import (
	"slices"
	"strings"
	"time"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Table is a table's definition.
type Table struct {
	Name string
	// Attributes are those declared, in order. For all but keys they are only hints.
	Attributes []Attribute
	Key        Key
	Indexes    []Index // local ones first, then by name
	Throughput Throughput
	Options    Options
	NotNull    []string  // the attributes promised to be in every item, besides the key
	Broken     []Promise // those that some item is known to break
	Untested   []Promise // those on DynamoDB that have yet to be compared with the items
	Trusted    []Promise // those made with RELY, which need no such test
	Created    time.Time // zero if that is not known
	// Undeclared marks a table known only from DynamoDB's description. Its Attributes are just its key.
	Undeclared bool
	// PartialOptions marks a table on DynamoDB whose TTL, tags and recovery have not been read.
	PartialOptions bool
	// Live marks a table on DynamoDB, which others may be using.
	Live bool
}

// Attribute is a name and its declared type.
type Attribute struct {
	Name string
	Kind value.Kind
}

// Key is the key of a table or an index.
type Key struct {
	Attributes []Attribute // the partition attributes, then the sort attributes
	Partitions int         // how many are partition attributes
}

// Index is a secondary index's definition and state.
type Index struct {
	Name       string
	Local      bool
	Key        Key
	Projection Projection
	Throughput Throughput // of a global index on a provisioned table
	Limits     Limits     // of a global index
	// KeysTogether promises that an item with the partition key has the rest of the key.
	KeysTogether bool

	Status Status
	// A global index added later leaves out the items whose keys it cannot hold.
	// These tell whether the table still has any: of the wrong type, or empty or too long.
	Mistyped, Missized bool
	// Unchecked means that neither is known, as DynamoDB does not say when an index was added.
	Unchecked bool
}

// Status is an index's place in its life cycle, in DynamoDB's words.
type Status string

// The statuses. The zero Status is Active, so that a definition need not give one.
const (
	Active   Status = ""
	Creating Status = "CREATING"
	Deleting Status = "DELETING"
)

func (s Status) String() string {
	if s == Active {
		return "ACTIVE"
	}
	return string(s)
}

// Projection is what an index holds besides its key and the table's.
type Projection struct {
	All     bool
	Include []string
}

// Throughput is provisioned units a second. The zero Throughput means on demand.
type Throughput struct{ Read, Write int64 }

// OnDemand reports whether nothing is provisioned.
func (t Throughput) OnDemand() bool { return t == Throughput{} }

// Partition returns the partition attributes.
func (k Key) Partition() []Attribute { return k.Attributes[:k.Partitions] }

// Sort returns the sort attributes.
func (k Key) Sort() []Attribute { return k.Attributes[k.Partitions:] }

// Position returns where the attribute stands in the key, or -1.
func (k Key) Position(name string) int { return position(k.Attributes, name) }

// Has reports whether the attribute is part of the key.
func (k Key) Has(name string) bool { return k.Position(name) >= 0 }

// Of returns the item's attributes that are part of the key.
func (k Key) Of(item value.Item) value.Item { return item.Pick(Names(k.Attributes)) }

func position(attributes []Attribute, name string) int {
	return slices.IndexFunc(attributes, func(a Attribute) bool { return a.Name == name })
}

// Names returns the attributes' names.
func Names(attributes []Attribute) []string {
	names := make([]string, len(attributes))
	for i, a := range attributes {
		names[i] = a.Name
	}
	return names
}

// Kind returns "local" or "global".
func (ix *Index) Kind() string {
	if ix.Local {
		return "local"
	}
	return "global"
}

// Equal reports whether two keys are the same.
func (k Key) Equal(other Key) bool {
	return k.Partitions == other.Partitions && slices.Equal(k.Attributes, other.Attributes)
}

// SameEntries reports whether two indexes have one key and one projection.
func (ix *Index) SameEntries(other *Index) bool {
	return ix.Key.Equal(other.Key) && ix.Projection.All == other.Projection.All && slices.Equal(ix.Projection.Include, other.Projection.Include)
}

// Index returns the named index, or nil.
func (t *Table) Index(name string) *Index {
	for i := range t.Indexes {
		if t.Indexes[i].Name == name {
			return &t.Indexes[i]
		}
	}
	return nil
}

// LocalIndexes returns the local indexes.
func (t *Table) LocalIndexes() []Index {
	count := 0
	for count < len(t.Indexes) && t.Indexes[count].Local {
		count++
	}
	return t.Indexes[:count]
}

// GlobalIndexes returns the global indexes.
func (t *Table) GlobalIndexes() []Index { return t.Indexes[len(t.LocalIndexes()):] }

// KeyOf returns the key of the index, or of the table if ix is nil.
func (t *Table) KeyOf(ix *Index) Key {
	if ix == nil {
		return t.Key
	}
	return ix.Key
}

// KeyAttributes returns each attribute that is a key of the table or of an index, once.
func (t *Table) KeyAttributes() []Attribute { return t.withIndexKeys(t.Key.Attributes) }

// TypedAttributes returns the declared attributes, then those typed only in an index's key.
func (t *Table) TypedAttributes() []Attribute { return t.withIndexKeys(t.Attributes) }

func (t *Table) withIndexKeys(attributes []Attribute) []Attribute {
	attributes = slices.Clone(attributes)
	for _, ix := range t.Indexes {
		for _, a := range ix.Key.Attributes {
			if position(attributes, a.Name) < 0 {
				attributes = append(attributes, a)
			}
		}
	}
	return attributes
}

// KindOf returns the type of the named attribute in a list, or KindMissing.
func KindOf(attributes []Attribute, name string) value.Kind {
	if i := position(attributes, name); i >= 0 {
		return attributes[i].Kind
	}
	return value.KindMissing
}

// Projects reports whether the index's entries hold the attribute.
func (t *Table) Projects(ix *Index, name string) bool {
	return ix.Projection.All || t.Key.Has(name) || ix.Key.Has(name) || slices.Contains(ix.Projection.Include, name)
}

// Entry returns what the index holds of an item.
func (t *Table) Entry(ix *Index, item value.Item) value.Item {
	if ix.Projection.All {
		return item
	}
	names := append(make([]string, 0, 16), ix.Projection.Include...)
	for _, key := range [...]Key{t.Key, ix.Key} {
		for _, a := range key.Attributes {
			names = append(names, a.Name)
		}
	}
	return item.Pick(names)
}

// EntrySize returns the size of Entry, given the item's own size.
func (t *Table) EntrySize(ix *Index, item value.Item, itemSize int) int {
	if ix.Projection.All {
		return itemSize
	}
	size := 0
	for name, v := range item.All() {
		if t.Projects(ix, name) {
			size += len(name) + v.Size()
		}
	}
	return size
}

// Position returns the attributes that place an item in the index, or in the table if ix is nil: both keys.
func (t *Table) Position(ix *Index, item value.Item) value.Item {
	names := make([]string, 0, 2*maxKeyAttributes+2)
	for _, key := range [...]Key{t.Key, t.KeyOf(ix)} {
		for _, a := range key.Attributes {
			names = append(names, a.Name)
		}
	}
	return item.Pick(names)
}

// CaseSlip returns a warning if a name differs from a declared one only by case, and else "".
func CaseSlip(declared []Attribute, name string) string {
	at := slices.IndexFunc(declared, func(a Attribute) bool { return strings.EqualFold(a.Name, name) })
	if at < 0 || KindOf(declared, name) != value.KindMissing {
		return ""
	}
	return quote.Name(name) + " is not the same attribute as " + quote.Name(declared[at].Name) + ", since names are case-sensitive"
}

// NameOf returns an index's name, or "" for nil, which stands for the table itself.
func NameOf(index *Index) string {
	if index == nil {
		return ""
	}
	return index.Name
}

// Backfilling returns the name of the index that is being built, or "".
func (t *Table) Backfilling() string {
	for i := range t.Indexes {
		if t.Indexes[i].Status == Creating {
			return t.Indexes[i].Name
		}
	}
	return ""
}
