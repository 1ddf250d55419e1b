package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
)

// Fix returns the statements that turn the present table and its items into the best design,
// or nil if that is the present one. Those in before come ahead of the patterns' new text,
// and those in after behind it.
func (r *Result) Fix() (before, after []string) {
	present, best := r.Present.Table, r.Best.Table
	if r.Best == r.Present {
		return nil, nil
	}
	before = r.Backfill()
	if r.Best.needsNewTable(present.Definition) {
		before = append(before, best.RebuildSQL())
		if _, late := best.AroundItems(); late != nil {
			before = append(before, "WAIT FOR INDEXES;")
		}
		return before, nil
	}

	name := quote.Name(best.Name)
	before = append(before, CapacityChanges(present, best)...)

	// The old indexes go last, unless the quota leaves no room for both.
	excess := len(present.GlobalIndexes()) - r.problem.GlobalQuota
	for _, ix := range best.GlobalIndexes() {
		if present.Index(ix.Name) == nil {
			excess++
		}
	}
	for _, ix := range present.GlobalIndexes() {
		drop := "DROP INDEX " + quote.Name(ix.Name) + " ON " + name + ";"
		switch kept := best.Index(ix.Name); {
		case kept != nil && isRebuilt(&ix, kept):
			before = append(before, drop)
		case kept != nil:
		case excess > 0:
			before, excess = append(before, drop), excess-1
		default:
			after = append(after, drop)
		}
	}
	for _, ix := range best.Indexes {
		before = append(before, changeOfIndex(best, present.Index(ix.Name), &ix)...)
	}
	if slices.ContainsFunc(before, func(statement string) bool { return strings.HasPrefix(statement, "CREATE") }) {
		before = append(before, "WAIT FOR INDEXES;")
	}
	return before, after
}

// isRebuilt reports whether an index replaces an old one of its name, as no ALTER leads from one to the other.
func isRebuilt(old, ix *schema.Index) bool {
	return old != nil && (!old.SameEntries(ix) || old.Limits.Maximum != ix.Limits.Maximum)
}

func changeOfIndex(table *schema.Table, old, ix *schema.Index) (statements []string) {
	if old == nil || isRebuilt(old, ix) {
		return []string{table.CreateIndexSQL(ix) + ";"}
	}
	alter := "ALTER INDEX " + quote.Name(ix.Name) + " ON " + quote.Name(table.Name) + " SET "
	if ix.Throughput != old.Throughput {
		statements = append(statements, alter+ix.Throughput.String()+";")
	}
	if ix.KeysTogether && !old.KeysTogether {
		statements = append(statements, table.PromiseSQL(schema.Promise{KeysTogether: ix.Name})+";")
	}
	return statements
}

// Backfill returns the statements that give the present items the attributes that the best design derives.
func (r *Result) Backfill() (statements []string) {
	table := r.Present.Table
	for _, d := range r.Best.Derived {
		statements = append(statements, d.backfill(&table.Definition))
	}
	if statements != nil && (!table.Throughput.OnDemand() || !table.Options.Limits.Maximum.OnDemand()) {
		statements = slices.Concat([]string{"SET throttle = FALSE;"}, statements, []string{"SET throttle = PREVIOUS;"})
	}
	return statements
}

// backfill returns the statement that gives a table's items the attribute.
func (d *Derived) backfill(table *schema.Definition) string {
	update := "UPDATE " + quote.Name(table.Name) + " USING PRIMARY SET " + quote.Name(d.Name)
	if d.Shards > 0 {
		return fmt.Sprintf("%s = random_int(0, %d) ALLOW SCAN;", update, d.Shards-1)
	}
	return fmt.Sprintf("%s = %s WHERE %s ALLOW SCAN;", update, mark, d.conditionSQL())
}

// Edit returns how the nth statement of one of the table's patterns reads on the design.
func (r *Result) Edit(pattern *workload.Pattern, statement int) (edit workload.Edit) {
	for _, use := range r.Best.Uses {
		if use.Pattern != pattern || use.Step.Statement != statement {
			continue
		}
		if use.Path != pathOf(use.Step.Find) {
			edit.Path = &use.Path
		}
		edit.Tests = nil
		for _, d := range use.Tests {
			edit.Tests = append(edit.Tests, d.test(0).Format(d.values()))
		}
	}
	for i, step := range pattern.Steps {
		if step.Statement == statement && step.Verb != workload.Read && step.Table == r.Best.Table.Name {
			for _, d := range r.Best.Derived {
				edit.Columns = schema.Names(r.Present.Table.Attributes)
				d.addTo(&edit, place{slices.Index(r.problem.Table.Patterns, pattern), i})
			}
			break
		}
	}
	return edit
}

// CapacityChanges returns the statements that give a table the throughput and the maximums of another definition.
func CapacityChanges(before, after *schema.Table) (statements []string) {
	alter := "ALTER TABLE " + quote.Name(after.Name) + " SET "
	if after.Throughput != before.Throughput {
		statements = append(statements, alter+after.Throughput.String()+";")
	}
	if maximum := after.Options.Limits.Maximum; maximum != before.Options.Limits.Maximum {
		options := schema.Options{Limits: schema.Limits{Maximum: maximum}}
		statements = append(statements, alter+"("+strings.Join(options.SQL(), ", ")+");")
	}
	return statements
}
