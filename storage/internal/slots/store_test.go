package slots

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

func TestAStoreTellsApartKeysWithOneHash(t *testing.T) {
	ids := collidingIDs(3)
	s := NewStore(schema.Key{Attributes: []schema.Attribute{{Name: "id", Kind: value.KindNumber}}})
	model := map[value.Value]value.Item{}
	random := rand.New(rand.NewPCG(1, 2))
	for step := range 2000 {
		id := ids[random.IntN(len(ids))]
		if random.IntN(2) == 0 {
			delete(model, id)
		} else {
			model[id] = value.NewItem(value.Attribute{Name: "id", Value: id}).With("step", value.Int(int64(step)))
		}
		s.Set(encodedID(id), Measure(model[id]))

		for _, id := range ids {
			if got := s.Get(encodedID(id)); got != model[id] {
				t.Fatalf("step %d: key %v has %v, want %v", step, id, got, model[id])
			}
		}
		listed := 0
		for slot := range s.All() {
			listed++
			if int(slot) >= len(ids) {
				t.Fatalf("step %d: slot %d is in use, though an earlier one is free", step, slot)
			}
		}
		if listed != len(model) || s.Len() != len(model) {
			t.Fatalf("step %d: the store lists %d items and counts %d, want %d", step, listed, s.Len(), len(model))
		}
	}
}

func TestAWrongGuessAtASlotReplacesNothing(t *testing.T) {
	s := NewStore(schema.Key{Attributes: []schema.Attribute{{Name: "id", Kind: value.KindNumber}}, Partitions: 1})
	item := func(id, version int64) value.Item {
		return value.NewItem(
			value.Attribute{Name: "id", Value: value.Int(id)},
			value.Attribute{Name: "version", Value: value.Int(version)},
		)
	}
	first := s.Set(string(keys.Append(nil, value.Int(1))), Measure(item(1, 0)))
	second := s.Set(string(keys.Append(nil, value.Int(2))), Measure(item(2, 0)))
	if s.Replace(first, item(2, 0), Measure(item(2, 1))) || s.Replace(second+1, item(2, 0), Measure(item(2, 1))) ||
		s.At(first).Item != item(1, 0) {
		t.Errorf("another slot was written: the first has %s", s.At(first).Item)
	}
	if !s.Replace(second, item(2, 0), Measure(item(2, 1))) || s.At(second).Item != item(2, 1) {
		t.Errorf("the right slot has %s", s.At(second).Item)
	}
}
