package dynamo

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/schema"
)

// MakePromise takes the user's word, for as long as the client lasts. Check tests it.
func (c *client) MakePromise(ctx context.Context, name string, p schema.Promise) error {
	_, err := c.Describe(ctx, name)
	if err != nil {
		return err
	}
	c.reviseTable(name, func(table *schema.Table) {
		var promised *schema.Table
		promised, err = table.WithPromise(p)
		if err == nil {
			*table = *promised
		}
	})
	return err
}

func (c *client) DropPromise(_ context.Context, name string, p schema.Promise) error {
	c.reviseTable(name, func(table *schema.Table) { *table = *table.WithoutPromise(p) })
	return nil
}

// takePromises gives a described table those promises of another definition that are about what it still has.
func takePromises(table, from *schema.Table) {
	for _, p := range from.Promises() {
		if ix := table.Index(p.KeysTogether); ix != nil && !ix.Key.Equal(from.Index(ix.Name).Key) {
			continue
		}
		promised, err := table.WithPromise(p)
		if err != nil { // its index has gone
			continue
		}
		*table = *promised
		if slices.Contains(from.Broken, p) {
			table.Broken = append(slices.Clip(table.Broken), p)
		}
	}
}
