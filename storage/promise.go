package storage

import (
	"cmp"
	"context"
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// promise is one of a table's promises, and how many items break it. Only the wire can write those.
type promise struct {
	schema.Promise
	violations int
}

func (s *store) MakePromise(ctx context.Context, name string, p schema.Promise) error {
	return s.alter(ctx, name, func(t *table) (*schema.Table, error) {
		def, err := t.described.Load().WithPromise(p)
		if err != nil {
			return nil, err
		}
		return def, t.checkPromise(ctx, def, p)
	})
}

func (s *store) DropPromise(ctx context.Context, name string, p schema.Promise) error {
	return s.Alter(ctx, name, func(def *schema.Table) (*schema.Table, error) { return def.WithoutPromise(p), nil })
}

// checkPromise refuses a promise of a new definition that the items contradict. The caller keeps writers out.
func (t *table) checkPromise(ctx context.Context, def *schema.Table, p schema.Promise) error {
	var first value.Item
	count := 0
	err := t.walk(ctx, t.primary(), func(item value.Item) bool {
		if def.Breaks(item, p) {
			first = cmp.Or(first, item)
			count++
		}
		return true
	})
	if err != nil || count == 0 {
		return err
	}
	return def.Contradicted(p, count, first)
}

// trackPromises follows a change of definition. A new promise starts unbroken, since it has just been checked.
func (t *table) trackPromises() {
	var tracked []promise
	for _, p := range t.def.Promises() {
		next := promise{Promise: p}
		if i := slices.IndexFunc(t.promises, func(old promise) bool { return old.Promise == p }); i >= 0 {
			next = t.promises[i]
		}
		tracked = append(tracked, next)
	}
	t.promises = tracked
}

// countViolation keeps count of the items that break each promise, as one comes or goes.
func (t *table) countViolation(item value.Item, delta int) {
	for i := range t.promises {
		if p := &t.promises[i]; t.def.Breaks(item, p.Promise) {
			p.violations += delta
		}
	}
}

func (t *table) brokenPromises() (broken []schema.Promise) {
	for _, p := range t.promises {
		if p.violations > 0 {
			broken = append(broken, p.Promise)
		}
	}
	return broken
}
