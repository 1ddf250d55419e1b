// Package schema describes tables and indexes, and holds DynamoDB's rules for
// them and for the items in them.
package schema

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Definition is what a person declares of a table. It is a plain value: Equal compares two, and a change to a Clone
// touches no other.
type Definition struct {
	Name string
	// Attributes are those declared, in order. For all but keys they are only hints.
	Attributes []Attribute
	Key        Key
	Indexes    []Index // local ones first, then by name
	Throughput Throughput
	Options    Options
	NotNull    []string // the attributes promised to be in every item, besides the key
}

// Clone returns a copy that shares no memory with the definition.
func (d *Definition) Clone() Definition {
	c := *d
	c.Attributes, c.Key.Attributes = cloned(d.Attributes), cloned(d.Key.Attributes)
	c.NotNull, c.Indexes, c.Options = cloned(d.NotNull), cloned(d.Indexes), d.Options.clone()
	for i := range c.Indexes {
		ix := &c.Indexes[i]
		ix.Key.Attributes, ix.Projection.Include = cloned(ix.Key.Attributes), cloned(ix.Projection.Include)
	}
	return c
}

// cloned copies a list. An empty one becomes nil, because reflect.DeepEqual tells the two apart.
func cloned[T any](list []T) []T { return append([]T(nil), list...) }

// Equal reports whether two definitions declare the same.
func (d *Definition) Equal(other Definition) bool { return reflect.DeepEqual(d.Clone(), other.Clone()) }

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

// Index is a secondary index's definition.
type Index struct {
	Name       string
	Local      bool
	Key        Key
	Projection Projection
	Throughput Throughput // of a global index on a provisioned table
	Limits     Limits     // of a global index
	// KeysTogether promises that an item with the partition key has the rest of the key.
	KeysTogether bool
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
	return ix.Key.Equal(other.Key) && ix.Projection.All == other.Projection.All &&
		slices.Equal(ix.Projection.Include, other.Projection.Include)
}

// Index returns the named index, or nil.
func (d *Definition) Index(name string) *Index {
	for i := range d.Indexes {
		if d.Indexes[i].Name == name {
			return &d.Indexes[i]
		}
	}
	return nil
}

// LocalIndexes returns the local indexes.
func (d *Definition) LocalIndexes() []Index {
	count := 0
	for count < len(d.Indexes) && d.Indexes[count].Local {
		count++
	}
	return d.Indexes[:count]
}

// GlobalIndexes returns the global indexes.
func (d *Definition) GlobalIndexes() []Index { return d.Indexes[len(d.LocalIndexes()):] }

// KeyOf returns the key of the index, or of the table if ix is nil.
func (d *Definition) KeyOf(ix *Index) Key {
	if ix == nil {
		return d.Key
	}
	return ix.Key
}

// KeyAttributes returns each attribute that is a key of the table or of an index, once.
func (d *Definition) KeyAttributes() []Attribute { return d.withIndexKeys(d.Key.Attributes) }

// TypedAttributes returns the declared attributes, then those typed only in an index's key.
func (d *Definition) TypedAttributes() []Attribute { return d.withIndexKeys(d.Attributes) }

func (d *Definition) withIndexKeys(attributes []Attribute) []Attribute {
	attributes = slices.Clone(attributes)
	for _, ix := range d.Indexes {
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

// CaseWarning returns a warning if a name differs from a declared one only by case, and else "".
func CaseWarning(declared []Attribute, name string) string {
	at := slices.IndexFunc(declared, func(a Attribute) bool { return strings.EqualFold(a.Name, name) })
	if at < 0 || KindOf(declared, name) != value.KindMissing {
		return ""
	}
	return fmt.Sprintf("%s is not the same attribute as %s, since names are case-sensitive",
		quote.Name(name), quote.Name(declared[at].Name))
}

// NameOf returns an index's name, or "" for nil, which stands for the table itself.
func NameOf(index *Index) string {
	if index == nil {
		return ""
	}
	return index.Name
}

// RepeatsSortKey reports whether a local index has the table's own sort key. Such an index is useful only
// for its narrower projection.
func (d *Definition) RepeatsSortKey(ix *Index) bool { return ix.Local && ix.Key.Equal(d.Key) }
