package change

import (
	"cmp"
	"context"
	"slices"

	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
)

// price makes the changes one after another, and gives each what it adds to the bill. So their sum is the whole.
func (w *weigher) price(ctx context.Context) error {
	patterns, definition := w.working(), w.before
	bill, err := w.bill(ctx, definition, patterns)
	if err != nil {
		return err
	}
	copied := false
	for _, c := range w.changes {
		if !c.kind.isPriced() && c.effect != replaces {
			continue
		}
		c.Once, c.Month = new(0.0), new(0.0)
		switch ix := w.after.Index(c.Index); {
		case copied:
		case c.kind.needsNewTable() || c.effect == replaces:
			*c.Once, copied = w.table.CopyCost(w.after, w.over.Prices), true
		case ix != nil && c.kind.changesGlobalIndex() && !w.needsNewTable():
			*c.Once = w.table.BackfillCost(w.after, ix, w.over.Prices)
		}

		next := w.made(c, definition)
		if next.Equal(definition) {
			continue
		}
		later, err := w.bill(ctx, next, patterns)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		definition = next
		if err == nil { // or else some pattern needs a later change too, which is then charged for both
			*c.Month, bill = later-bill, later
		}
	}
	if at := slices.IndexFunc(w.changes, func(c *Change) bool { return c.Month != nil && *c.Month != 0 }); at >= 0 {
		w.changes[at].Why = append(w.changes[at].Why, forecast.Assumptions(w.guesses)...)
	}
	return nil
}

// isPriced reports whether the cost model knows what such a change does to the bill.
func (k kind) isPriced() bool {
	return k.needsNewTable() || k.changesGlobalIndex() || k == changeBilling || k == raiseCapacity || k == lowerCapacity
}

// made returns a definition with one change made, as far as that bears on the bill.
func (w *weigher) made(c *Change, definition schema.Definition) schema.Definition {
	definition = definition.Clone()
	switch {
	case c.kind == changeKey || c.kind == changeKeyType:
		definition.Key = w.after.Key
	case c.kind == changeBilling:
		definition.Throughput = w.after.Throughput
		for i := range definition.Indexes {
			ix := &definition.Indexes[i]
			ix.Throughput = cmp.Or(w.after.Index(ix.Name), ix).Throughput
		}
	case c.Index != "":
		definition = definition.Without(c.Index)
		if ix := w.after.Index(c.Index); ix != nil {
			at := len(definition.Indexes)
			if ix.Local {
				at = 0
			}
			definition.Indexes = slices.Insert(definition.Indexes, at, *ix)
		}
	case c.kind == raiseCapacity || c.kind == lowerCapacity:
		definition.Throughput = w.after.Throughput
	}
	return definition
}

// bill returns a mean month's dollars for storage, and for requests or for the capacity that is provisioned.
func (w *weigher) bill(
	ctx context.Context, definition schema.Definition, patterns []*workload.Pattern,
) (float64, error) {
	month, bills, err := w.table.Month(ctx, definition, patterns, w.over)
	for _, bill := range bills {
		w.guesses = append(w.guesses, bill.Guesses...)
	}
	if definition.Throughput.OnDemand() {
		return month.Total(), err
	}
	provisioned := definition.Throughput
	for _, ix := range definition.Indexes {
		provisioned.Read += ix.Throughput.Read
		provisioned.Write += ix.Throughput.Write
	}
	return month.Storage + w.over.Prices.ThroughputMonth(provisioned.Read, provisioned.Write), err
}
