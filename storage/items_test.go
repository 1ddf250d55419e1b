package storage

import (
	"math/rand/v2"
	"testing"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/value"
)

func encodedID(id value.Value) string { return string(keys.Append(nil, id)) }

// collidingIDs returns pairs of ids whose keys have one hash. Each process has other pairs.
func collidingIDs(pairs int) (ids []value.Value) {
	seen := map[uint32]int64{}
	for n := int64(0); len(ids) < 2*pairs; n++ {
		hash := hashOf(encodedID(value.Int(n)))
		if earlier, collides := seen[hash]; collides {
			ids = append(ids, value.Int(earlier), value.Int(n))
		}
		seen[hash] = n
	}
	return ids
}

func TestAnItemStoreTellsApartKeysWithOneHash(t *testing.T) {
	ids := collidingIDs(3)
	s := newItemStore(schema.Key{Attributes: []schema.Attribute{{Name: "id", Kind: value.KindNumber}}})
	model := map[value.Value]value.Item{}
	random := rand.New(rand.NewPCG(1, 2))
	for step := range 2000 {
		id := ids[random.IntN(len(ids))]
		if random.IntN(2) == 0 {
			delete(model, id)
		} else {
			model[id] = value.NewItem(value.Attribute{Name: "id", Value: id}).With("step", value.Int(int64(step)))
		}
		s.set(encodedID(id), sized(model[id]))

		for _, id := range ids {
			if got := s.get(encodedID(id)); got != model[id] {
				t.Fatalf("step %d: key %v has %v, want %v", step, id, got, model[id])
			}
		}
		listed := 0
		for slot := range s.all() {
			listed++
			if int(slot) >= len(ids) {
				t.Fatalf("step %d: slot %d is in use, though an earlier one is free", step, slot)
			}
		}
		if listed != len(model) || s.len() != len(model) {
			t.Fatalf("step %d: the store lists %d items and counts %d, want %d", step, listed, s.len(), len(model))
		}
	}
}

func TestAWrongGuessAtASlotReplacesNothing(t *testing.T) {
	s := newItemStore(schema.Key{Attributes: []schema.Attribute{{Name: "id", Kind: value.KindNumber}}, Partitions: 1})
	item := func(id, version int64) value.Item {
		return value.NewItem(
			value.Attribute{Name: "id", Value: value.Int(id)},
			value.Attribute{Name: "version", Value: value.Int(version)},
		)
	}
	first := s.set(string(keys.Append(nil, value.Int(1))), sized(item(1, 0)))
	second := s.set(string(keys.Append(nil, value.Int(2))), sized(item(2, 0)))
	if s.replace(first, item(2, 0), sized(item(2, 1))) || s.replace(second+1, item(2, 0), sized(item(2, 1))) ||
		s.at(first) != item(1, 0) {
		t.Errorf("another slot was written: the first has %s", s.at(first))
	}
	if !s.replace(second, item(2, 0), sized(item(2, 1))) || s.at(second) != item(2, 1) {
		t.Errorf("the right slot has %s", s.at(second))
	}
}
