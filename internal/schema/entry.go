package schema

import (
	"slices"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/value"
)

// Projects reports whether the index's entries hold the attribute.
func (d *Definition) Projects(ix *Index, name string) bool {
	return ix.Projection.All || d.Key.Has(name) || ix.Key.Has(name) || slices.Contains(ix.Projection.Include, name)
}

// Entry returns what the index holds of an item.
func (d *Definition) Entry(ix *Index, item value.Item) value.Item {
	if ix.Projection.All {
		return item
	}
	names := append(make([]string, 0, 16), ix.Projection.Include...)
	for _, key := range [...]Key{d.Key, ix.Key} {
		for _, a := range key.Attributes {
			names = append(names, a.Name)
		}
	}
	return item.Pick(names)
}

// EntrySize returns the size of Entry, given the item's own size.
func (d *Definition) EntrySize(ix *Index, item value.Item, itemSize int) int {
	if ix.Projection.All {
		return itemSize
	}
	size := 0
	for name, v := range item.All() {
		if d.Projects(ix, name) {
			size += len(name) + v.Size()
		}
	}
	return size
}

// Position returns the attributes that place an item in the index, or in the table if ix is nil: both keys.
func (d *Definition) Position(ix *Index, item value.Item) value.Item {
	names := make([]string, 0, 2*maxKeyAttributes+2)
	for _, key := range [...]Key{d.Key, d.KeyOf(ix)} {
		for _, a := range key.Attributes {
			names = append(names, a.Name)
		}
	}
	return item.Pick(names)
}

// IndexedItem is an item with the key and size of its entry in one index.
// It is zero for an item that the index leaves out.
type IndexedItem struct {
	Item value.Item // the whole item
	Key  string     // its key in the index, in any one encoding
	Size int        // of its entry
}

// IndexUnits returns the write units that an index takes for a change of one item. An entry
// that moves to another key is written twice, and remove is then the cost of removing the old one.
func (d *Definition) IndexUnits(ix *Index, before, after *IndexedItem) (remove, write float64) {
	switch {
	case before.Key == "" && after.Key == "":
		return 0, 0
	case before.Key != after.Key && before.Key != "" && after.Key != "":
		return capacity.WriteUnits(before.Size), capacity.WriteUnits(after.Size)
	case before.Key != after.Key || d.Entry(ix, before.Item) != d.Entry(ix, after.Item):
		return 0, capacity.WriteUnits(max(before.Size, after.Size))
	}
	return 0, 0
}
