// Package access finds the way to the items that a request wants: the table or an index, and the
// key ranges to read there. It knows no grammar, so SQL, the wire and the advisor share it.
//
// It never changes an answer: it picks an index by itself only if that is sure to hold every match.
package access

import (
	"slices"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// Pattern is what a request asks for, whatever its values and however it was written.
type Pattern struct {
	Table   string
	Index   string // the index that it names, if any
	Primary bool   // whether it insists on the table itself
	Scans   bool   // whether it reads all of that even where a key would serve, as the protocol's Scan does
	Fetch   bool   // whether it asks for whole items through the index that it names

	Where      *expr.Condition
	Needs      []string // the top-level attributes that it returns or sorts by
	NeedsAll   bool
	Order      []Ordering
	Limited    bool // whether it stops after some rows
	Consistent bool
	Pages      bool // whether it must know each item's place in the index that it reads
	Writes     bool // whether it changes the items that it finds
}

// Ordering is one term of a sort.
type Ordering struct {
	Path       expr.Path
	Descending bool
}

// Pinned reports whether the pattern chooses its own path.
func (p *Pattern) Pinned() bool { return p.Primary || p.Index != "" }

// reads returns every attribute that the pattern names, sorted.
func (p *Pattern) reads() []string { return sortedSet(p.Needs, p.Where.Attributes()) }

func sortedSet(lists ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(lists...))))
}

// unprojected returns the attributes that the pattern names and the index does not hold.
func (p *Pattern) unprojected(table *schema.Table, ix *schema.Index) []string {
	return slices.DeleteFunc(p.reads(), func(name string) bool { return table.Projects(ix, name) })
}

// Covered reports whether the index's entries hold all that the pattern reads.
func (p *Pattern) Covered(table *schema.Table, ix *schema.Index) bool {
	return !p.wantsWholeItems(ix) && len(p.unprojected(table, ix)) == 0
}

// wantsWholeItems is false where the index is named, since all attributes then means all of an entry's.
func (p *Pattern) wantsWholeItems(ix *schema.Index) bool {
	return p.NeedsAll && p.Index == "" && !ix.Projection.All
}

// Binds reports whether the condition gives the whole partition key, so that it needs no scan.
func (p *Pattern) Binds(key schema.Key) bool { return matchKey(key, p.Where.Split(expr.And)).score > 0 }

// Keys returns the attributes that the pattern may not compare with a value of another type.
func (p *Pattern) Keys(table *schema.Table) []schema.Attribute {
	if ix := table.Index(p.Index); ix != nil {
		return slices.Concat(table.Key.Attributes, ix.Key.Attributes)
	}
	if p.Primary {
		return table.Key.Attributes
	}
	return table.KeyAttributes()
}

// CheckKeyTypes refuses a test that compares one of the keys with a value of another type.
func CheckKeyTypes(keys []schema.Attribute, test *expr.Condition, kindOf expr.KindOf) error {
	subject := &test.Operands[0]
	want := schema.KindOf(keys, subject.Path.Attribute)
	compares := test.Op != expr.HasType && test.Op != expr.Contains
	if want == value.KindMissing || !subject.IsAttribute(subject.Path.Attribute) || !compares {
		return nil
	}
	for i := range test.Operands {
		if o := &test.Operands[i]; o.Form == expr.Literal && kindOf(o) != want {
			cause := fault.Cause{
				Reason: fault.KeyComparedWithType, Attribute: subject.Path.String(), Want: want, Got: kindOf(o),
			}
			return source.At(o.Span, cause.Err())
		}
	}
	return nil
}
