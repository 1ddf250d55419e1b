package storage

import (
	"hash/maphash"
	"iter"
	"strings"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// slot is where an item stands on its shelf. It keeps that place until it is deleted,
// so an update that changes no key leaves the trees' keys alone.
type slot uint32

// shelf holds a table's items, for its trees to point at. It finds one by the hash of its key, so a
// get needs no search, and a write finds the old item without waiting for a backlog.
//
// The keys themselves are not kept, since the items have them.
type shelf struct {
	key      schema.Key
	byHash   map[uint32]slot
	clashing map[string]slot     // the few keys whose hash was taken when they came
	items    chunked[value.Item] // by slot; empty in a free one
	free     []slot
}

func newShelf(key schema.Key) shelf {
	return shelf{key: key, byHash: map[uint32]slot{}, clashing: map[string]slot{}}
}

var hashSeed = maphash.MakeSeed()

func hashOf(key string) uint32 { return uint32(maphash.String(hashSeed, key)) }

func (s *shelf) len() int { return len(s.byHash) + len(s.clashing) }

func (s *shelf) at(place slot) value.Item { return *s.items.at(place) }

func (s *shelf) find(key string) (place slot, found bool) {
	place, found = s.byHash[hashOf(key)]
	if found && s.hasKey(s.at(place), key) {
		return place, true
	}
	place, found = s.clashing[key]
	return place, found
}

func (s *shelf) hasKey(item value.Item, key string) bool {
	values := s.key.Values(make([]value.Value, 0, 2), item)
	return string(appendKey(make([]byte, 0, keyRoom), values...)) == key
}

func (s *shelf) get(key string) value.Item {
	if place, found := s.find(key); found {
		return s.at(place)
	}
	return ""
}

// set takes the empty item to mean none.
func (s *shelf) set(key string, item value.Item) slot {
	place, found := s.find(key)
	switch {
	case !found && item != "":
		return s.add(key, item)
	case !found:
		return 0
	case item == "":
		s.forget(key)
		s.free = append(s.free, place)
	}
	*s.items.at(place) = item
	return place
}

// replace is set without the search, for an item that may be in a slot. It does nothing unless it is there, and both are items.
func (s *shelf) replace(place slot, old, item value.Item) bool {
	if old == "" || item == "" || int(place) >= s.len()+len(s.free) || s.at(place) != old {
		return false
	}
	*s.items.at(place) = item
	return true
}

// forget is for a key that the shelf has.
func (s *shelf) forget(key string) {
	if _, clashes := s.clashing[key]; clashes {
		delete(s.clashing, key)
	} else {
		delete(s.byHash, hashOf(key))
	}
}

// add is set for a key that the shelf does not have. Until one is deleted, the slots count up from zero.
func (s *shelf) add(key string, item value.Item) slot {
	place := slot(s.len())
	if last := len(s.free) - 1; last >= 0 {
		place, s.free = s.free[last], s.free[:last]
		*s.items.at(place) = item
	} else {
		s.items = s.items.with(item)
	}
	hash := hashOf(key)
	if _, taken := s.byHash[hash]; taken {
		s.clashing[strings.Clone(key)] = place // lest it keep a slab alive
	} else {
		s.byHash[hash] = place
	}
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
