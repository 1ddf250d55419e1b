package advisor

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// draft is a finding being worded.
type draft struct {
	code    Code
	index   string
	lines   []string
	guesses []cost.Guess // that its figures rest on
	net     float64      // dollars a month
	fix     *fix         // nil if there is none
}

func (d *draft) say(format string, args ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, args...))
}

func (r *review) report(ctx context.Context, d *draft) {
	if r.priced() {
		for _, s := range []state{r.asIs(), r.on(r.fixed)} {
			_, bills, _ := s.items.Month(ctx, s.Definition, r.runnable(ctx, s), r.Over)
			for _, bill := range bills {
				d.guesses = append(d.guesses, bill.Guesses...)
			}
		}
	}
	r.drafts = append(r.drafts, d)
}

// findings finishes the drafts, the largest saving first as far as their fixes allow.
func (r *review) findings(ctx context.Context) (findings []Finding) {
	r.fixed, r.items = r.table, r.present
	for len(r.drafts) > 0 {
		next := 0 // the order in which they were made always works
		for i, d := range r.drafts {
			if d.net > r.drafts[next].net && r.ready(ctx, d, r.drafts[:i]) {
				next = i
			}
		}
		d := r.drafts[next]
		r.drafts = slices.Delete(r.drafts, next, next+1)
		findings = append(findings, r.finish(ctx, d))
	}
	return findings
}

func (r *review) finish(ctx context.Context, d *draft) Finding {
	finding := Finding{Code: d.code, Table: r.table.Name, Index: d.index, NetMonth: d.net}
	if finding.Fix = r.writeFix(ctx, d); finding.Fix != "" {
		finding.Edit = d.fix.edit
	}
	if r.cutShort && (d.code == Scan || d.code == WastefulRead) {
		d.say("There were too many designs to try them all, so the search was cut short, and a better one may exist.")
	}
	finding.Text = strings.Join(slices.Concat(d.lines, r.assumptions(d.guesses)), "\n")
	return finding
}

// assumptions explains each guess in the first finding that rests on it, and only names it in later ones.
func (r *review) assumptions(guesses []cost.Guess) []string {
	var fresh []cost.Guess
	var known []string
	for _, guess := range guesses {
		if !slices.Contains(r.guessed, guess.Attribute) {
			fresh = append(fresh, guess)
		} else if !slices.Contains(known, guess.Attribute) {
			known = append(known, guess.Attribute)
		}
	}
	for _, guess := range fresh {
		r.guessed = append(r.guessed, guess.Attribute)
	}
	lines := forecast.Assumptions(fresh)
	if len(known) > 0 {
		lines = append(lines, "The figures rest on a guessed number of values for "+quote.Series(known, "and")+".")
	}
	return lines
}

// ready reports whether a draft's fix may be run before those of some drafts that were made earlier.
func (r *review) ready(ctx context.Context, d *draft, earlier []*draft) bool {
	if d.fix == nil {
		return true
	}
	isNeeded := func(other *draft) bool { return other.fix != nil && d.fix.mustFollow(other.fix) }
	if slices.ContainsFunc(earlier, isNeeded) {
		return false
	}
	changed, ok := d.fix.applied(r.on(r.fixed))
	if !ok || !r.withinQuota(changed.Table) || !r.spares(ctx, changed.Table) {
		return false
	}
	sustained, objection := r.sustained(ctx, changed, d.fix.rebuilds)
	return objection == "" && sustained == changed
}

func (r *review) withinQuota(changed *schema.Table) bool {
	return changed.CheckGlobalQuota(max(r.limits.GSIQuota, len(r.fixed.GlobalIndexes()))) == nil
}

// interleave merges the tables' findings by their savings, and keeps the order of each table's own.
func interleave(byTable [][]Finding) (merged []Finding) {
	for {
		byTable = slices.DeleteFunc(byTable, func(findings []Finding) bool { return len(findings) == 0 })
		if len(byTable) == 0 {
			return merged
		}
		next := 0
		for i, findings := range byTable {
			if findings[0].NetMonth > byTable[next][0].NetMonth {
				next = i
			}
		}
		merged = append(merged, byTable[next][0])
		byTable[next] = byTable[next][1:]
	}
}

// writeFix returns the SQL of a draft's fix, for the table as the fixes so far leave it.
func (r *review) writeFix(ctx context.Context, d *draft) string {
	if d.fix == nil {
		return ""
	}
	before := r.fixed
	changed, ok := d.fix.applied(r.on(before))
	if !ok {
		return ""
	}
	changed, _ = r.sustained(ctx, changed, d.fix.rebuilds) // a fix that has moved ahead of it may have taken some room
	r.fixed, r.items = changed.Table, changed.items
	if d.fix.rebuilds {
		including, way := "", "through a file"
		if before != r.table {
			including = ", with the fixes above"
		}
		if changed.Live {
			way = "into it"
		}
		d.say("Local indexes are fixed when a table is created, so the fix makes a new table%s, "+
			"and copies the items %s. %s", including, way, r.moveCost(changed))
		r.fixed = changed.Rebuilt()
	}
	return d.fix.script(before, changed.Table)
}

// moveCost says what it costs to copy the items to a new table.
func (r *review) moveCost(to state) string {
	dollars := capacity.Dollars(to.items.CopyCost(to.Definition, r.Over.Prices))
	if r.partial {
		return fmt.Sprintf("The move costs about %s for each %d items.", dollars, len(to.items.Sample.Items()))
	}
	return fmt.Sprintf("The move costs about %s, once.", dollars)
}
