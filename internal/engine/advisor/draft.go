package advisor

import (
	"fmt"
	"strings"

	"github.com/keyql/keyql/internal/schema"
)

// draft is a finding being worded.
type draft struct {
	code  Code
	index string
	lines []string
	fix   *fix // nil if there is none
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
	r.fixed = changed
}

// rebuild makes the fix a new table of this definition, unless it could not hold the items.
func (r *review) rebuild(d *draft, def *schema.Table) {
	filled, _ := def.AroundItems()
	for _, item := range r.sample.items {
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

// findings finishes the drafts.
func (r *review) findings() (findings []Finding) {
	r.fixed = r.table
	for _, d := range r.drafts {
		sql := r.writeFix(d)
		findings = append(findings, Finding{Code: d.code, Table: r.table.Name, Index: d.index, Text: strings.Join(d.lines, "\n"), Fix: sql})
	}
	return findings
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
	d.say("Local indexes are fixed when a table is created, so the fix makes a new table%s, and copies the items %s.", including, way)
	r.fixed = changed.Rebuilt()
	return changed.RebuildSQL()
}
