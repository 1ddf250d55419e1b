package advisor

import (
	"context"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/design/search"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
)

// state is a table as some fixes leave it, with its items and patterns as they then are.
type state struct {
	*schema.Table
	items *forecast.Table
}

// on returns a table with the items and patterns that the fixes so far leave.
func (r *review) on(table *schema.Table) state { return state{table, r.items} }

// asIs returns the state before any fix.
func (r *review) asIs() state { return state{r.table, r.present} }

// fix is a change of a table. Its SQL is written last, as that depends on the fixes before it.
type fix struct {
	from, to state
	rebuilds bool                              // whether it takes a new table
	sql      func(before *schema.Table) string // if it does not, and changes more than throughput
	backfill []string
	edit     workload.Editor // nil if the patterns stay as they are
}

// fix gives a draft a fix, with the throughput that the patterns then need. If it cannot be made, the draft says why.
func (r *review) fix(ctx context.Context, d *draft, changed state, f *fix) {
	if f.rebuilds && !r.holdsItems(d, changed) {
		return
	}
	sustained, objection := r.sustained(ctx, changed, f.rebuilds)
	if objection != "" {
		d.say("There is no fix, because %s.", objection)
		return
	}
	f.from, f.to = r.on(r.fixed), sustained
	d.fix = f
	d.net += r.net(ctx, sustained)
	r.fixed, r.items = sustained.Table, sustained.items
}

// alter makes the fix one statement.
func (r *review) alter(ctx context.Context, d *draft, changed *schema.Table, sql func(*schema.Table) string) {
	r.fix(ctx, d, r.on(changed), &fix{sql: sql})
}

// rebuild makes the fix a new table.
func (r *review) rebuild(ctx context.Context, d *draft, changed *schema.Table) {
	r.fix(ctx, d, r.on(changed), &fix{rebuilds: true})
}

// holdsItems reports whether a new table could hold the items. If not, the draft says why.
func (r *review) holdsItems(d *draft, s state) bool {
	if !s.hasOtherLocalIndexThan(r.table) {
		return true // a global index that would refuse an item is added after them
	}
	filled, _ := s.AroundItems()
	for _, item := range s.items.Sample.Items() {
		if err := filled.CheckItem("", item); err != nil {
			d.say("That takes a new table, which could not hold the item %.100s: %s.", s.Key.Of(item), message(err))
			return false
		}
	}
	return true
}

func (s state) hasOtherLocalIndexThan(table *schema.Table) bool {
	return slices.ContainsFunc(s.Indexes, func(ix schema.Index) bool {
		return ix.Local && !isSame(&ix, table.Index(ix.Name))
	})
}

// touched returns the names of the indexes that the fix changes, and "" if it changes the table's own budgets.
func (f *fix) touched() (names []string) {
	if budgetsOf(f.from.Table, "") != budgetsOf(f.to.Table, "") {
		names = append(names, "")
	}
	for _, ix := range slices.Concat(f.from.Indexes, f.to.Indexes) {
		if !isSame(f.from.Index(ix.Name), f.to.Index(ix.Name)) && !slices.Contains(names, ix.Name) {
			names = append(names, ix.Name)
		}
	}
	return names
}

func isSame(a, b *schema.Index) bool {
	return a != nil && b != nil && a.SameEntries(b) &&
		a.Local == b.Local && a.KeysTogether == b.KeysTogether && a.Throughput == b.Throughput
}

// mustFollow reports whether the fix builds on one that was made before it.
func (f *fix) mustFollow(earlier *fix) bool {
	shared := func(name string) bool { return slices.Contains(earlier.touched(), name) }
	return f.edit != nil && earlier.edit != nil || slices.ContainsFunc(f.touched(), shared)
}

// applied returns a state with the fix made. It reports false if that cannot be yet.
func (f *fix) applied(s state) (state, bool) {
	if f.edit != nil {
		s.items = f.to.items
	}
	for _, name := range f.touched() {
		if name == "" {
			s.Table = budgetsOf(f.to.Table, "").setIn(s.Table, "")
			continue
		}
		s.Table = s.Without(name)
		if ix := f.to.Index(name); ix != nil {
			var err error
			if s.Table, err = s.WithIndex(*ix); err != nil {
				return state{}, false
			}
		}
	}
	return s, true
}

// script returns the statements that make the fix. Throughput comes first, as the rest may need it.
func (f *fix) script(before, after *schema.Table) string {
	if f.rebuilds {
		return strings.Join(append(slices.Clone(f.backfill), after.RebuildSQL()), "\n")
	}
	statements, table := search.CapacityChanges(before, after), quote.Name(after.Name)
	for _, ix := range after.Indexes {
		if old := before.Index(ix.Name); old != nil && old.Throughput != ix.Throughput {
			statements = append(statements,
				"ALTER INDEX "+quote.Name(ix.Name)+" ON "+table+" SET "+ix.Throughput.String()+";")
		}
	}
	statements = append(statements, f.backfill...)
	if f.sql != nil {
		statements = append(statements, f.sql(before)+";")
	}
	return strings.Join(statements, "\n")
}
