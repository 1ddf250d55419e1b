package storage

import (
	"iter"

	"github.com/keyql/keyql/value"
)

// slot is where an item stands on its shelf. It keeps that place until it is deleted,
// so an update that changes no key leaves the trees' keys alone.
type slot uint32

// shelf holds a table's items, for its trees to point at. It finds one by the hash of its key, so a
// get needs no search, and a write finds the old item without waiting for a backlog. The zero shelf is empty.
type shelf struct {
	slots map[string]slot
	items chunked[value.Item] // by slot; empty in a free one
	free  []slot
}

func (s *shelf) len() int { return len(s.slots) }

func (s *shelf) at(place slot) value.Item { return *s.items.at(place) }

func (s *shelf) get(key string) value.Item {
	if place, found := s.slots[key]; found {
		return s.at(place)
	}
	return ""
}

// set takes the empty item to mean none.
func (s *shelf) set(key string, item value.Item) slot {
	place, found := s.slots[key]
	switch {
	case !found && item != "":
		return s.add(key, item)
	case !found:
		return 0
	case item == "":
		delete(s.slots, key)
		s.free = append(s.free, place)
	}
	*s.items.at(place) = item
	return place
}

// add is set for a key that the shelf does not have. Until one is deleted, the slots count up from zero.
func (s *shelf) add(key string, item value.Item) slot {
	if s.slots == nil {
		s.slots = map[string]slot{}
	}
	place := slot(len(s.slots))
	if last := len(s.free) - 1; last >= 0 {
		place, s.free = s.free[last], s.free[:last]
		*s.items.at(place) = item
	} else {
		s.items = s.items.with(item)
	}
	s.slots[key] = place
	return place
}

// all yields the items in the order of their slots. The loop may delete them.
func (s *shelf) all() iter.Seq2[slot, value.Item] {
	return func(yield func(slot, value.Item) bool) {
		for i, chunk := range s.items {
			for j, item := range chunk {
				if item != "" && !yield(slot(i*chunkLen+j), item) {
					return
				}
			}
		}
	}
}
