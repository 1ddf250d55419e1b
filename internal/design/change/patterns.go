package change

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
)

// use is how one pattern fares before and after.
type use struct {
	*workload.Pattern
	indexes []string // that it reads today
	later   []string // that it reads afterwards
	harm    string   // what goes wrong with it afterwards, or ""
	fails   bool
	named   bool          // whether a change has told of that
	changes []cost.Change // that it makes to items
}

func (w *weigher) tryPatterns(ctx context.Context) (uses []use, err error) {
	today, err := w.table.After(ctx, 0)
	if err != nil {
		return nil, err
	}
	before, after := cost.NewModel(w.before, today), cost.NewModel(w.after, today)
	for _, pattern := range w.table.Patterns {
		was, err := before.Price(ctx, pattern)
		if err != nil {
			return nil, forecast.Blame(pattern, err)
		}
		u := use{Pattern: pattern, indexes: indexesOf(was), changes: was.Changes}
		bill, err := after.Price(ctx, pattern)
		if err == nil {
			err = forecast.CheckChanges(after.Table, bill)
		}
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			u.harm, u.fails = "fails ("+diag.From(err, diag.IO).Message+")", true
		case scans(bill) > scans(was):
			u.harm = "scans"
		case w.missesItems(was, bill):
			u.harm = "misses items or attributes that it gets today"
		}
		if err == nil {
			u.later = indexesOf(bill)
		}
		uses = append(uses, u)
	}
	return uses, nil
}

func indexesOf(bill *cost.Bill) (names []string) {
	for _, route := range bill.Routes {
		names = append(names, route.IndexName())
	}
	return names
}

func scans(bill *cost.Bill) (count int) {
	for _, route := range bill.Routes {
		if route.Method == access.Scan {
			count++
		}
	}
	return count
}

// missesItems reports whether a pattern that names an index gets less of it than before.
func (w *weigher) missesItems(was, bill *cost.Bill) bool {
	for i, route := range bill.Routes {
		old, ix := was.Routes[i].Index, route.Index
		if old == nil || ix == nil || old.Name != ix.Name || old.SameEntries(ix) {
			continue
		}
		lost := func(name string) bool { return !w.after.Projects(ix, name) }
		narrower := !ix.Projection.All && (old.Projection.All || slices.ContainsFunc(old.Projection.Include, lost))
		if narrower && route.Attributes == nil && !route.Fetch || bill.Matched < was.Matched*(1-1e-9) {
			return true
		}
	}
	return false
}

// notePatterns names the patterns that a change breaks. The end of an index that none of them reads is safe.
func (w *weigher) notePatterns(c *Change) {
	harmed := false
	for i, u := range w.uses {
		if harm := w.harmOf(c, u); harm != "" {
			harmed, w.uses[i].named = true, true
			c.harms(u, harm)
		}
	}
	if c.effect == endsIndex && !harmed && len(w.uses) > 0 {
		c.Why = append(c.Why, "No pattern needs it.")
		if c.Risk == Disrupts {
			c.Risk, c.Instead = Safe, ""
		}
	}
}

func (c *Change) harms(u use, harm string) {
	c.raise(Disrupts, "Pattern "+quote.Name(u.Name)+" "+harm+".",
		cmp.Or(rules[c.kind].instead, "Change that pattern first."))
}

// noteOtherPatterns gives the first change of a key or an index the patterns that no single change breaks.
func (w *weigher) noteOtherPatterns() {
	at := slices.IndexFunc(w.changes, func(c *Change) bool {
		return c.kind.needsNewTable() || c.kind.changesGlobalIndex()
	})
	for _, u := range w.uses {
		if u.harm != "" && !u.named {
			w.changes[max(at, 0)].harms(u, u.harm)
		}
	}
}

// harmOf says what a change does to a pattern, or returns "".
func (w *weigher) harmOf(c *Change, u use) string {
	reads := c.Index != "" && slices.Contains(u.indexes, c.Index)
	isOfIndex := c.kind.changesGlobalIndex() || c.kind == changeLocalIndex || c.effect == endsIndex
	switch {
	case c.kind == changeKey || c.kind == changeKeyType:
		if slices.ContainsFunc(u.indexes, func(name string) bool { return name != "" && w.after.Index(name) == nil }) {
			return ""
		}
		return u.harm
	case !isOfIndex:
		return ""
	case reads && u.harm != "":
		return u.harm
	case reads && c.effect == endsIndex && slices.ContainsFunc(u.later, w.mustBeBuilt):
		return "fails or scans until the index that then serves it has been built"
	case u.fails && w.after.Index(c.Index) != nil && w.failsOn(u, w.after.Index(c.Index)):
		return u.harm
	}
	return ""
}

// mustBeBuilt reports whether an index of the new side cannot be read for a time.
func (w *weigher) mustBeBuilt(index string) bool {
	return slices.ContainsFunc(w.changes, func(c *Change) bool {
		return c.Index == index && (c.kind == addIndex || c.effect == endsIndex || c.kind == alterIndex)
	})
}

// failsOn reports whether a pattern stores or compares a value that an index's key cannot take.
func (w *weigher) failsOn(u use, ix *schema.Index) bool {
	for _, step := range u.Steps {
		if step.Table != w.before.Name {
			continue
		}
		if step.Find != nil {
			for test := range step.Find.Where.Tests() {
				if access.CheckKeyTypes(ix.Key.Attributes, test, step.Calls[0].Args.KindOf) != nil {
					return true
				}
			}
		}
	}
	return slices.ContainsFunc(u.changes, func(change cost.Change) bool {
		fit := ix.Key.FitOf(change.After)
		return fit == schema.Mistyped || fit == schema.Missized
	})
}

// noteThrottling tells of what can take today's rates before the change, and cannot after it.
func (w *weigher) noteThrottling(ctx context.Context) error {
	patterns := w.working()
	before, err := w.table.Worst(ctx, w.before, patterns, 0)
	if err != nil {
		return err
	}
	after, err := w.table.Worst(ctx, w.after, patterns, 0)
	for _, load := range after {
		name := schema.NameOf(load.Index)
		wasThrottled := (name == "" || w.before.Index(name) != nil) && forecast.LoadOn(before, name).Headroom < 1
		if c := w.causeOfLoad(name); load.Headroom < 1 && !wasThrottled && c != nil {
			instead := "Give it at least " + demand(load) + " units a second."
			if load.LimitedBy == forecast.Partition {
				instead = "Spread that key over more partitions; DESIGN finds how."
			}
			why := fmt.Sprintf("At the patterns' rates %s is throttled, with headroom %s against its %s limit.",
				load.Table.Owner(load.Index), capacity.Decimal(capacity.Round(load.Headroom)), load.LimitedBy)
			c.raise(Disrupts, why, instead)
		}
	}
	return err
}

func demand(load forecast.Load) string {
	return fmt.Sprintf("%.0f read and %.0f write", math.Ceil(load.Spent.Read), math.Ceil(load.Spent.Write))
}

// causeOfLoad returns the change that most likely throttles an index or the table, or nil if none can.
func (w *weigher) causeOfLoad(index string) *Change {
	limits := func(c *Change) bool {
		return c.kind == lowerCapacity || c.kind == changeMaximum || c.kind == changeScaled
	}
	for _, causes := range []func(*Change) bool{
		func(c *Change) bool { return c.Index == index && (limits(c) || c.kind.changesGlobalIndex()) },
		func(c *Change) bool { return c.kind == changeBilling },
		func(c *Change) bool { return c.kind.needsNewTable() || c.kind == dropIndex || c.kind == alterIndex },
	} {
		if at := slices.IndexFunc(w.changes, causes); at >= 0 {
			return w.changes[at]
		}
	}
	return nil
}

// working returns the patterns that run on both sides.
func (w *weigher) working() (patterns []*workload.Pattern) {
	for _, u := range w.uses {
		if !u.fails {
			patterns = append(patterns, u.Pattern)
		}
	}
	return patterns
}
