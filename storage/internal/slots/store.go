// Package slots holds a table's items, each under a number that its trees' keys point at. It knows nothing of locks.
package slots

import (
	"iter"
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/value"
)

// Store holds a table's items, for its trees to point at. It finds one by the hash of its key, so a
// Get needs no search, and a write finds the old item without waiting for keys to be sorted.
//
// The keys themselves are not kept, since the items have them.
type Store struct {
	key    schema.Key
	byHash hashIndex
	slots  Array
	free   []keys.Slot
}

// NewStore returns an empty store for items with a key.
func NewStore(key schema.Key) Store { return Store{key: key} }

// Len returns the number of items.
func (s *Store) Len() int { return s.byHash.count }

// At returns the item in a slot.
func (s *Store) At(slot keys.Slot) Item { return s.slots.At(slot) }

// Find returns the slot of the item with an encoded key.
func (s *Store) Find(key string) (slot keys.Slot, found bool) { return s.findLike(key, "") }

// findLike is Find, given a likely item that has the key or is empty. If that is the stored item, its key need not
// be encoded to rule out a collision of hashes.
func (s *Store) findLike(key string, likely value.Item) (slot keys.Slot, found bool) {
	for slot := range s.byHash.slotsOf(hashOf(key)) {
		if item := s.At(slot).Item; item == likely || s.hasKey(item, key) {
			return slot, true
		}
	}
	return 0, false
}

// LookUp returns the item with an encoded key, and its slot. It is quicker if that is the likely one.
func (s *Store) LookUp(key string, likely value.Item) (Item, keys.Slot) {
	if slot, found := s.findLike(key, likely); found {
		return s.At(slot), slot
	}
	return Item{}, 0
}

func (s *Store) hasKey(item value.Item, key string) bool {
	values := s.key.Values(make([]value.Value, 0, 2), item)
	return string(keys.Append(make([]byte, 0, keys.BufferSize), values...)) == key
}

// Get returns the item with an encoded key, which is empty if there is none.
func (s *Store) Get(key string) value.Item {
	if slot, found := s.Find(key); found {
		return s.At(slot).Item
	}
	return ""
}

// Set stores an item under an encoded key, or deletes the key if the item is empty. It returns the key's slot, if any.
func (s *Store) Set(key string, stored Item) keys.Slot {
	slot, found := s.Find(key)
	switch {
	case !found && stored.Item != "":
		return s.Add(key, stored)
	case !found:
		return 0
	case stored.Item == "":
		s.byHash.remove(cell{hashOf(key), slot})
		s.free = append(s.free, slot)
	}
	s.slots.Set(slot, stored)
	return slot
}

// Replace is a shortcut for Set, for an item whose slot is probably known. It does nothing, and reports false, if
// the old item is not in that slot, or if either item is empty.
func (s *Store) Replace(slot keys.Slot, old value.Item, stored Item) bool {
	if old == "" || stored.Item == "" || int(slot) >= s.slots.Len() || s.At(slot).Item != old {
		return false
	}
	s.slots.Set(slot, stored)
	return true
}

// Add is Set for a key that the store does not have. Until one is deleted, the slots count up from zero.
func (s *Store) Add(key string, stored Item) (slot keys.Slot) {
	if last := len(s.free) - 1; last >= 0 {
		slot, s.free = s.free[last], s.free[:last]
		s.slots.Set(slot, stored)
	} else {
		slot = s.slots.Add(stored)
	}
	s.byHash.add(cell{hashOf(key), slot})
	return slot
}

// All yields the items in the order of their slots. The loop may delete those that it has been given.
func (s *Store) All() iter.Seq2[keys.Slot, Item] { return s.slots.all() }

// Clone returns a copy that shares the items' bytes. It needs the table's data locked.
func (s *Store) Clone() Store {
	return Store{key: s.key, byHash: s.byHash.clone(), slots: s.slots.snapshot(), free: slices.Clone(s.free)}
}

// Snapshot returns the items as they are now. It needs the table's data locked.
func (s *Store) Snapshot() Array { return s.slots.snapshot() }
