package change

import (
	"context"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// Evidence is the items and patterns of the old side.
type Evidence struct {
	Tables  map[string]*forecast.Table // by name; one that is left out has neither
	Over    forecast.Period
	Rewrite Rewriter
}

// A Rewriter returns the statement that changes a pattern, by edits to the statements at some positions.
type Rewriter func(pattern string, edits map[int]workload.Edit) (string, error)

// Weigh adds to the changes what they cost, and which items and patterns they harm.
func (d *Diff) Weigh(ctx context.Context, evidence Evidence) error {
	d.rewrite = evidence.Rewrite
	for _, p := range d.pairs {
		table := evidence.Tables[p.name()]
		if p.old == nil || p.changes == nil || table == nil {
			continue
		}
		p.promised = &table.Definition
		if len(table.Sample.Items())+len(table.Patterns) == 0 {
			continue
		}
		w := weigher{pair: p, table: table, over: evidence.Over}
		if err := w.weigh(ctx); err != nil {
			return err
		}
	}
	return nil
}

// findings is what the evidence shows that the steps must heed.
type findings struct {
	working  []*workload.Pattern // that run on both sides
	harmed   []use               // by the new side, in whatever order it is reached
	expired  int                 // items that the new TTL would delete at once
	uncopied int                 // items that the new key could not take
}

// weigher weighs the changes of one table.
type weigher struct {
	*pair
	table *forecast.Table
	over  forecast.Period

	before, after schema.Definition
	uses          []use
	guesses       []cost.Guess // that the bills rest on
}

func (w *weigher) weigh(ctx context.Context) (err error) {
	w.before = w.present()
	if w.next == nil {
		return w.weighRemoval(ctx)
	}
	w.after = w.wanted()
	w.after.Name = w.before.Name
	if w.uses, err = w.tryPatterns(ctx); err != nil {
		return err
	}
	for _, c := range w.changes {
		w.notePatterns(c) // first, as it may find the change safe
		w.noteItems(c)
	}
	w.noteOtherPatterns()
	w.found.working = w.working()
	w.found.harmed = slices.DeleteFunc(slices.Clone(w.uses), func(u use) bool { return u.harm == "" })
	if err := w.noteThrottling(ctx); err != nil {
		return err
	}
	return w.price(ctx)
}

func (w *weigher) weighRemoval(ctx context.Context) error {
	c := w.changes[0]
	c.Why = append(c.Why, "It has "+w.count(len(w.table.Sample.Items()))+".")
	if names := namesOf(w.table.Patterns); c.Risk != Safe && names != "" {
		c.Why = append(c.Why, "These patterns use it: "+names+".")
	}
	if c.Risk != Destroys || c.effect != deletes {
		return nil
	}
	bill, err := w.bill(ctx, w.before, w.table.Patterns)
	c.Month = new(-bill)
	c.Why = append(c.Why, forecast.Assumptions(w.guesses)...)
	return err
}

func namesOf(patterns []*workload.Pattern) string {
	names := make([]string, len(patterns))
	for i, pattern := range patterns {
		names[i] = pattern.Name
	}
	return quote.Names(names)
}

// count words a number of the items at hand, and how many of the whole table they stand for.
func (w *weigher) count(items int) string {
	words := quote.Count(items, "item")
	if sampled := len(w.table.Sample.Items()); w.table.Assumed.Items > 0 && items > 0 {
		whole := math.Round(capacity.Round(float64(items) * w.table.Count() / float64(sampled)))
		words += " in the sample (about " + capacity.Decimal(whole) + " at the assumed size)"
	}
	return words
}

// noteItems counts the items that a change leaves out or deletes.
func (w *weigher) noteItems(c *Change) {
	switch ix := w.after.Index(c.Index); {
	case c.kind == enableTTL || c.kind == moveTTL:
		w.noteExpired(c)
	case c.kind == changeKey || c.kind == changeKeyType:
		w.noteUncopied(c)
	case ix != nil && (c.kind.changesGlobalIndex() || c.kind == changeLocalIndex):
		w.noteLeftOut(c, ix)
	}
}

func (w *weigher) noteLeftOut(c *Change, ix *schema.Index) {
	census := w.table.Sample.Census(ix.Key)
	unfit := census.Mistyped + census.Missized
	if lacking := len(w.table.Sample.Items()) - census.Entries - unfit; lacking > 0 {
		c.Why = append(c.Why, "It leaves out "+w.count(lacking)+" without its key.")
	}
	if unfit > 0 {
		c.raise(Disrupts, "It leaves out "+w.count(unfit)+" whose key has another type, or is empty or too long, "+
			"and refuses the next write of such a key.",
			"Mend those items and their writers first; after CREATE INDEX in keyql, CHECK TABLE lists them.")
	}
}

func (w *weigher) noteUncopied(c *Change) {
	key, items := w.after.Key, w.table.Sample.Items()
	keys, fitting := map[value.Item]bool{}, 0
	for _, item := range items {
		if key.FitOf(item) == schema.Fits {
			keys[key.Of(item)] = true
			fitting++
		}
	}
	w.found.uncopied = len(items) - len(keys)
	if unfit := len(items) - fitting; unfit > 0 {
		c.Why = append(c.Why, "A copy could not take "+w.count(unfit)+" without a fit value for the new key.")
	}
	if repeats := fitting - len(keys); repeats > 0 {
		c.Why = append(c.Why, "A copy could not take "+w.count(repeats)+" whose new key another item has too.")
	}
}

func (w *weigher) noteExpired(c *Change) {
	for _, item := range w.table.Sample.Items() {
		if w.after.Options.HasExpired(item, w.table.Now) {
			w.found.expired++
		}
	}
	if w.found.expired > 0 {
		c.raise(Destroys, "That time has already passed for "+w.count(w.found.expired)+".",
			"Check that the attribute is a time of expiry, and remove it from the items that must stay.")
	}
}
