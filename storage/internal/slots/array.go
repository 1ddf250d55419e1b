package slots

import (
	"iter"
	"slices"

	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/value"
)

// Item is an item with the size that DynamoDB counts for it. The zero Item stands for none.
type Item struct {
	Item value.Item
	Size int32
}

// Measure returns the item with its size.
func Measure(item value.Item) Item { return Item{item, int32(item.Size())} }

// Array holds items by their slots, in chunks: one growing slice would be copied again and again.
// A snapshot shares the chunks, and whoever changes a shared chunk copies it first.
type Array struct{ chunks []chunk }

const chunkLen = 512

// chunk keeps the sizes apart from the items, which spares padding.
type chunk struct {
	items  []value.Item
	sizes  []int32
	shared bool
}

// Len returns the number of slots, with those that are empty.
func (a *Array) Len() int {
	last := len(a.chunks) - 1
	if last < 0 {
		return 0
	}
	return last*chunkLen + len(a.chunks[last].items)
}

// At returns the item in a slot.
func (a *Array) At(slot keys.Slot) Item {
	c := &a.chunks[slot/chunkLen]
	return Item{c.items[slot%chunkLen], c.sizes[slot%chunkLen]}
}

// Set puts an item, or none, in a slot that exists.
func (a *Array) Set(slot keys.Slot, stored Item) {
	c := a.writable(int(slot / chunkLen))
	c.items[slot%chunkLen], c.sizes[slot%chunkLen] = stored.Item, stored.Size
}

// Add puts an item in a new slot.
func (a *Array) Add(stored Item) keys.Slot {
	slot := a.Len()
	if slot%chunkLen == 0 {
		room := min(slot, chunkLen) // most tables stay small
		a.chunks = append(a.chunks, chunk{items: make([]value.Item, 0, room), sizes: make([]int32, 0, room)})
	}
	c := a.writable(slot / chunkLen)
	c.items, c.sizes = append(c.items, stored.Item), append(c.sizes, stored.Size)
	return keys.Slot(slot)
}

func (a *Array) writable(number int) *chunk {
	c := &a.chunks[number]
	if c.shared {
		*c = chunk{items: slices.Clone(c.items), sizes: slices.Clone(c.sizes)}
	}
	return c
}

// snapshot returns a copy that no later change of either reaches. It needs the table's data locked.
func (a *Array) snapshot() Array {
	for i := range a.chunks {
		a.chunks[i].shared = true
	}
	return Array{slices.Clone(a.chunks)}
}

// all yields the items in the order of their slots. The loop may delete those that it has been given.
func (a *Array) all() iter.Seq2[keys.Slot, Item] {
	return func(yield func(keys.Slot, Item) bool) {
		for slot := range keys.Slot(a.Len()) {
			if stored := a.At(slot); stored.Item != "" && !yield(slot, stored) {
				return
			}
		}
	}
}
