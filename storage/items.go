package storage

import (
	"hash/maphash"
	"iter"
	"strings"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/value"
)

// itemStore holds a table's items, for its trees to point at. It finds one by the hash of its key, so a
// get needs no search, and a write finds the old item without waiting for keys to be sorted.
//
// The keys themselves are not kept, since the items have them.
type itemStore struct {
	key        schema.Key
	byHash     map[uint32]keys.Slot
	collisions map[string]keys.Slot // the few keys whose hash was taken when they came
	slots      slotArray
	free       []keys.Slot
}

func newItemStore(key schema.Key) itemStore {
	return itemStore{key: key, byHash: map[uint32]keys.Slot{}, collisions: map[string]keys.Slot{}}
}

var hashSeed = maphash.MakeSeed()

func hashOf(key string) uint32 { return uint32(maphash.String(hashSeed, key)) }

func (s *itemStore) len() int { return len(s.byHash) + len(s.collisions) }

func (s *itemStore) at(slot keys.Slot) value.Item { return s.slots.at(slot).item }

func (s *itemStore) find(key string) (slot keys.Slot, found bool) { return s.findLike(key, "") }

// findLike is quicker if the item is the one given, which has the key or is empty.
func (s *itemStore) findLike(key string, likely value.Item) (slot keys.Slot, found bool) {
	slot, found = s.byHash[hashOf(key)]
	if found && (s.at(slot) == likely || s.hasKey(s.at(slot), key)) {
		return slot, true
	}
	slot, found = s.collisions[key]
	return slot, found
}

// lookUp is findLike, with the item.
func (s *itemStore) lookUp(key string, likely value.Item) (sizedItem, keys.Slot) {
	if slot, found := s.findLike(key, likely); found {
		return s.slots.at(slot), slot
	}
	return sizedItem{}, 0
}

func (s *itemStore) hasKey(item value.Item, key string) bool {
	values := s.key.Values(make([]value.Value, 0, 2), item)
	return string(keys.Append(make([]byte, 0, keys.BufferSize), values...)) == key
}

func (s *itemStore) get(key string) value.Item {
	if slot, found := s.find(key); found {
		return s.at(slot)
	}
	return ""
}

// set takes the empty item to mean none.
func (s *itemStore) set(key string, stored sizedItem) keys.Slot {
	slot, found := s.find(key)
	switch {
	case !found && stored.item != "":
		return s.add(key, stored)
	case !found:
		return 0
	case stored.item == "":
		s.removeKey(key)
		s.free = append(s.free, slot)
	}
	s.slots.set(slot, stored)
	return slot
}

// replace is a shortcut for set, for an item whose slot is probably known. It does nothing, and reports false, if
// the old item is not in that slot, or if either item is empty.
func (s *itemStore) replace(slot keys.Slot, old value.Item, stored sizedItem) bool {
	if old == "" || stored.item == "" || int(slot) >= s.slots.len() || s.at(slot) != old {
		return false
	}
	s.slots.set(slot, stored)
	return true
}

// removeKey is for a key that the store has.
func (s *itemStore) removeKey(key string) {
	if _, collides := s.collisions[key]; collides {
		delete(s.collisions, key)
	} else {
		delete(s.byHash, hashOf(key))
	}
}

// add is set for a key that the store does not have. Until one is deleted, the slots count up from zero.
func (s *itemStore) add(key string, stored sizedItem) (slot keys.Slot) {
	if last := len(s.free) - 1; last >= 0 {
		slot, s.free = s.free[last], s.free[:last]
		s.slots.set(slot, stored)
	} else {
		slot = s.slots.add(stored)
	}
	hash := hashOf(key)
	if _, taken := s.byHash[hash]; taken {
		s.collisions[strings.Clone(key)] = slot // so as not to keep an arena's block alive
	} else {
		s.byHash[hash] = slot
	}
	return slot
}

// all yields the items in the order of their slots. The loop may delete them.
func (s *itemStore) all() iter.Seq2[keys.Slot, value.Item] {
	return func(yield func(keys.Slot, value.Item) bool) {
		for slot, stored := range s.slots.all() {
			if !yield(slot, stored.item) {
				return
			}
		}
	}
}
