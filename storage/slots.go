package storage

import (
	"iter"
	"slices"

	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/value"
)

// sizedItem is an item with the size that DynamoDB counts for it. The zero sizedItem stands for none.
type sizedItem struct {
	item value.Item
	size int32
}

func sized(item value.Item) sizedItem { return sizedItem{item, int32(item.Size())} }

// slotArray holds items by their slots, in chunks: one growing slice would be copied again and again.
// A snapshot shares the chunks, and whoever changes a shared chunk copies it first.
type slotArray struct{ chunks []chunk }

const chunkLen = 512

// chunk keeps the sizes apart from the items, which spares padding.
type chunk struct {
	items  []value.Item
	sizes  []int32
	shared bool
}

func (a *slotArray) len() int {
	last := len(a.chunks) - 1
	if last < 0 {
		return 0
	}
	return last*chunkLen + len(a.chunks[last].items)
}

func (a *slotArray) at(slot keys.Slot) sizedItem {
	c := &a.chunks[slot/chunkLen]
	return sizedItem{c.items[slot%chunkLen], c.sizes[slot%chunkLen]}
}

func (a *slotArray) set(slot keys.Slot, stored sizedItem) {
	c := a.writable(int(slot / chunkLen))
	c.items[slot%chunkLen], c.sizes[slot%chunkLen] = stored.item, stored.size
}

// add puts an item in a new slot.
func (a *slotArray) add(stored sizedItem) keys.Slot {
	slot := a.len()
	if slot%chunkLen == 0 {
		room := min(slot, chunkLen) // most tables stay small
		a.chunks = append(a.chunks, chunk{items: make([]value.Item, 0, room), sizes: make([]int32, 0, room)})
	}
	c := a.writable(slot / chunkLen)
	c.items, c.sizes = append(c.items, stored.item), append(c.sizes, stored.size)
	return keys.Slot(slot)
}

func (a *slotArray) writable(number int) *chunk {
	c := &a.chunks[number]
	if c.shared {
		*c = chunk{items: slices.Clone(c.items), sizes: slices.Clone(c.sizes)}
	}
	return c
}

// snapshot returns a copy that no later change of either reaches. It needs the table's data locked.
func (a *slotArray) snapshot() slotArray {
	for i := range a.chunks {
		a.chunks[i].shared = true
	}
	return slotArray{slices.Clone(a.chunks)}
}

// all yields the items in the order of their slots. The loop may delete those that it has been given.
func (a *slotArray) all() iter.Seq2[keys.Slot, sizedItem] {
	return func(yield func(keys.Slot, sizedItem) bool) {
		for slot := range keys.Slot(a.len()) {
			if stored := a.at(slot); stored.item != "" && !yield(slot, stored) {
				return
			}
		}
	}
}
