package dynamo

import (
	"context"
	"slices"

	"github.com/keyql/keyql/internal/schema"
)

// MakePromise keeps a promise for as long as the client lasts. Vet and Check test it.
func (c *client) MakePromise(ctx context.Context, name string, p schema.Promise) error {
	_, err := c.Describe(ctx, name)
	if err != nil {
		return err
	}
	c.reviseTable(name, func(table *schema.Table) {
		var promised *schema.Table
		promised, err = table.WithPromise(p)
		if err == nil {
			*table = *promised.Doubting(p)
		}
	})
	return err
}

func (c *client) Trust(name string, p schema.Promise) {
	c.reviseTable(name, func(table *schema.Table) { *table = *table.Trusting(p) })
}

func (c *client) DropPromise(_ context.Context, name string, p schema.Promise) error {
	c.reviseTable(name, func(table *schema.Table) { *table = *table.WithoutPromise(p) })
	return nil
}

// stillApplies reports whether a promise of one definition means the same in another.
func stillApplies(p schema.Promise, from, to *schema.Table) bool {
	ix := to.Index(p.KeysTogether)
	return p.KeysTogether == "" || ix != nil && ix.Key.Equal(from.Index(ix.Name).Key)
}

// inheritPromises gives a new description the promises of an earlier one, and what was known of each.
func inheritPromises(table, earlier *schema.Table) {
	declarePromises(table, earlier)
	for _, p := range table.Promises() {
		if !slices.Contains(earlier.Untested, p) {
			*table = *table.Tested(p, slices.Contains(earlier.Broken, p))
		}
	}
}

// declarePromises gives a table those promises of a definition that are about what it has. A new one is untested.
func declarePromises(table, definition *schema.Table) {
	for _, p := range definition.Promises() {
		promised, err := table.WithPromise(p)
		switch {
		case err != nil || !stillApplies(p, definition, table): // its index has gone
		case slices.Contains(definition.Trusted, p) && !slices.Contains(table.Trusted, p):
			*table = *promised.Trusting(p)
		case !slices.Contains(table.Promises(), p):
			*table = *promised.Doubting(p)
		}
	}
}

// settle records the outcome of a test of some promises, for those that the table still makes.
func (c *client) settle(tested *schema.Table, promises, broken []schema.Promise) {
	c.reviseTable(tested.Name, func(table *schema.Table) {
		for _, p := range promises {
			if slices.Contains(table.Promises(), p) && stillApplies(p, tested, table) {
				*table = *table.Tested(p, slices.Contains(broken, p))
			}
		}
	})
}
