package advisor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/schema"
)

// draft is a finding being worded.
type draft struct {
	code  Code
	index string
	lines []string
	net   float64 // dollars a month
	fix   *fix    // nil if there is none
}

// fix is a change to the draft's index. Its SQL is written last, as that depends on the fixes before it.
type fix struct {
	becomes *schema.Index              // nil if it goes
	sql     func(*schema.Table) string // nil if it takes a new table
}

func (d *draft) say(format string, args ...any) {
	d.lines = append(d.lines, fmt.Sprintf(format, args...))
}

func (r *review) report(d *draft) { r.drafts = append(r.drafts, d) }

// fix gives a draft the statement that turns the table into a changed one.
func (r *review) fix(d *draft, changed *schema.Table, sql func(*schema.Table) string) {
	d.fix = &fix{becomes: changed.Index(d.index), sql: sql}
	d.net += r.net(changed)
	r.fixed = changed
}

// rebuild makes the fix a new table of this definition, unless it could not hold the items.
func (r *review) rebuild(d *draft, def *schema.Table) {
	filled, _ := def.AroundItems()
	for _, item := range r.items.Sample.Items() {
		if err := filled.CheckItem("", item); err != nil {
			d.say("That takes a new table, which could not hold the item %.100s: %s.", def.Key.Of(item), message(err))
			return
		}
	}
	r.fix(d, def, nil)
}

// applied returns a table with the draft's fix made, or nil if that cannot be yet.
func (d *draft) applied(table *schema.Table) *schema.Table {
	without := table.Without(d.index)
	if d.fix.becomes == nil {
		return without
	}
	changed, err := without.WithIndex(*d.fix.becomes)
	if err != nil {
		return nil
	}
	return changed
}

// findings finishes the drafts, the largest saving first as far as their fixes allow.
func (r *review) findings() (findings []Finding) {
	r.fixed = r.table
	for len(r.drafts) > 0 {
		next := 0 // the order in which they were made always works
		for i, d := range r.drafts {
			if d.net > r.drafts[next].net && r.ready(d, r.drafts[:i]) {
				next = i
			}
		}
		d := r.drafts[next]
		r.drafts = slices.Delete(r.drafts, next, next+1)
		sql := r.writeFix(d)
		findings = append(
			findings,
			Finding{
				Code:     d.code,
				Table:    r.table.Name,
				Index:    d.index,
				Text:     strings.Join(d.lines, "\n"),
				Fix:      sql,
				NetMonth: d.net,
			},
		)
	}
	return findings
}

// ready reports whether a draft's fix may be run before those of some drafts that were made earlier.
func (r *review) ready(d *draft, earlier []*draft) bool {
	if d.fix == nil {
		return true
	}
	if slices.ContainsFunc(earlier, func(other *draft) bool { return other.fix != nil && other.index == d.index }) {
		return false
	}
	changed := d.applied(r.fixed)
	return changed != nil && r.withinQuota(changed) && r.spares(changed)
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
func (r *review) writeFix(d *draft) string {
	if d.fix == nil {
		return ""
	}
	before := r.fixed
	changed := d.applied(before)
	if changed == nil {
		return ""
	}
	if d.fix.sql != nil {
		r.fixed = changed
		return d.fix.sql(before) + ";"
	}
	including := ""
	if before != r.table {
		including = ", with the fixes above"
	}
	way := "through a file"
	if changed.Live {
		way = "into it"
	}
	d.say(
		"Local indexes are fixed when a table is created, so the fix makes a new table%s, and copies the items %s.",
		including,
		way,
	)
	r.fixed = changed.Rebuilt()
	return changed.RebuildSQL()
}
