package storage

import (
	"context"
	"hash/maphash"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// digest stands for a set of entries, whatever their order.
type digest struct {
	sum  uint64
	size backend.Size
}

var digestSeed = maphash.MakeSeed()

func (d *digest) add(item value.Item) { d.sum += maphash.String(digestSeed, string(item)) }

// Check works out from the table what each index should hold, and compares that with what it does.
func (s *store) Check(ctx context.Context, name string, _ *capacity.Usage) ([]backend.IndexCheck, error) {
	s.expire(ctx, name)
	c, t, err := s.beginExclusive(ctx, name)
	if err != nil {
		return nil, err
	}
	defer c.end()
	var checks []backend.IndexCheck
	for _, tr := range t.trees[1:] {
		check, err := t.checkIndex(ctx, tr)
		if err != nil {
			return nil, err
		}
		checks = append(checks, check)
	}
	if len(t.def.Promises()) == 0 {
		return checks, nil
	}
	audit := backend.AuditPromises(t.def)
	for _, stored := range t.items.All() {
		audit.Count(stored.Item)
	}
	return audit.AddTo(checks), nil
}

func (t *table) checkIndex(ctx context.Context, tr *tree) (backend.IndexCheck, error) {
	check := backend.IndexCheck{Index: tr.name(), OK: true}
	var rebuilt tree
	var want, got digest
	items := 0
	err := t.walk(ctx, t.primary(), func(item value.Item) bool {
		items++
		check.OK = check.OK && t.items.Get(t.primary().keyOf(item)) == item
		e, fit := tr.entryFor(item, int32(item.Size()))
		check.Count(fit)
		rebuilt.countLeftOut(fit, 1)
		if fit == schema.Fits {
			want.add(item)
			want.size.Add(backend.Size{Items: 1, Bytes: int64(e.size)})
		}
		return true
	})
	if err != nil {
		return check, err
	}
	got.size = tr.size
	previous := ""
	err = t.walk(ctx, tr, func(item value.Item) bool {
		key := tr.keyOf(item)
		check.OK = check.OK && previous < key
		previous = key
		got.add(item)
		return check.OK
	})
	sameLeftOut := rebuilt.mistyped == tr.mistyped && rebuilt.missized == tr.missized
	check.OK = check.OK && items == t.items.Len() && got == want && sameLeftOut
	return check, err
}
