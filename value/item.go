package value

import (
	"iter"
	"slices"
	"strings"
)

// Item is a set of named values: a stored item, a result row or a map's entries.
//
// It is a string so that the store can keep and return it without copying. The
// string holds an encoding, not text: build items with NewItem, and Validate
// one that was converted from bytes. The zero Item has no attributes.
type Item string

// Attribute is a named value.
type Attribute struct {
	Name  string
	Value Value
}

// NewItem returns the item with these attributes. Missing values are left out,
// and of two attributes with one name the later wins. It may reorder its argument.
func NewItem(attributes ...Attribute) Item {
	if !inOrder(attributes) {
		slices.SortStableFunc(attributes, func(a, b Attribute) int { return strings.Compare(a.Name, b.Name) })
	}
	encoded := make([]byte, 0, 256)
	for i, a := range attributes {
		overridden := i+1 < len(attributes) && attributes[i+1].Name == a.Name
		if !overridden {
			encoded = appendAttribute(encoded, a.Name, a.Value)
		}
	}
	return Item(encoded)
}

func inOrder(attributes []Attribute) bool {
	for i := 1; i < len(attributes); i++ {
		if attributes[i-1].Name > attributes[i].Name {
			return false
		}
	}
	return true
}

// All yields the attributes in the order of their names.
func (it Item) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for rest := string(it); rest != ""; {
			var name string
			var v Value
			name, v, rest = cutAttribute(rest)
			if v.Missing() || !yield(name, v) {
				return
			}
		}
	}
}

// Get returns the named attribute's value, which is missing if there is none.
func (it Item) Get(name string) Value {
	short, found := it.skipShort(name)
	if !found.Missing() {
		return found
	}
	for have, v := range it[short:].All() {
		if have == name {
			return v
		}
	}
	return Value{}
}

// With returns a copy of the item with one attribute set, or removed if v is missing.
func (it Item) With(name string, v Value) Item { return it.Merge([]Attribute{{name, v}}) }

// Merge is With for several attributes, whose names must be distinct and in order.
func (it Item) Merge(changes []Attribute) Item {
	encoded := make([]byte, 0, 256)
	for name, v := range it.All() {
		for ; len(changes) > 0 && changes[0].Name < name; changes = changes[1:] {
			encoded = appendAttribute(encoded, changes[0].Name, changes[0].Value)
		}
		if len(changes) > 0 && changes[0].Name == name {
			v, changes = changes[0].Value, changes[1:]
		}
		encoded = appendAttribute(encoded, name, v)
	}
	for _, change := range changes {
		encoded = appendAttribute(encoded, change.Name, change.Value)
	}
	return Item(encoded)
}

// Pick returns the item with only the named attributes.
func (it Item) Pick(names []string) Item {
	encoded := make([]byte, 0, 256)
	for name, v := range it.All() {
		if slices.Contains(names, name) {
			encoded = appendAttribute(encoded, name, v)
		}
	}
	if len(encoded) == len(it) {
		return it
	}
	return Item(encoded)
}

// Size returns the bytes that DynamoDB counts for the item.
func (it Item) Size() int {
	size := 0
	for name, v := range it.All() {
		size += len(name) + v.Size()
	}
	return size
}
