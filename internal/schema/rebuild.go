package schema

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/text/quote"
)

// AroundItems divides a definition into the table to create before its items are put back,
// and the global indexes to add after. An index refuses a new item that its key cannot
// hold, but one added later leaves the item out, as it may have done the first time.
// A promise that is broken stays behind, as it would refuse some of the items.
func (t *Table) AroundItems() (before *Table, after []Index) {
	for _, p := range t.Broken {
		t = t.WithoutPromise(p)
	}
	first := *t
	first.Indexes = nil
	for _, ix := range t.Indexes {
		switch {
		case t.StateOf(&ix).Status == Deleting:
		case t.mayRefuseOwnItems(&ix):
			after = append(after, ix)
		default:
			first.Indexes = append(first.Indexes, ix)
		}
	}
	return &first, after
}

func (t *Table) mayRefuseOwnItems(ix *Index) bool {
	// The state does not record an item that has a bad value for one key attribute and lacks another,
	// so a key with two optional attributes is always at risk.
	optional := slices.DeleteFunc(Names(ix.Key.Attributes), t.Key.Has)
	state := t.StateOf(ix)
	return !ix.Local && (state.Mistyped || state.Missized || state.Unchecked || len(optional) > 1)
}

// RebuildSQL returns the statements that replace a table of this name with one
// of this definition, keeping its items. A live table is copied, and left as it is.
func (t *Table) RebuildSQL() string {
	if t.Live {
		return t.copySQL()
	}
	name, file := quote.Name(t.Name), quote.String(plainName(t.Name)+".rebuild.ddbjson")
	before, after := t.AroundItems()
	// The stream is turned on last so that it does not report the copy. Protection has its own statement
	// so that it is restored even if an earlier one fails.
	last := Options{Stream: t.Options.Stream, DeletionProtection: t.Options.DeletionProtection}
	before.Options.Stream, before.Options.DeletionProtection = "", false
	var statements []string
	if last.DeletionProtection { // not just before the DROP, which looks at whether the statement before it failed
		statements = append(statements, "ALTER TABLE "+name+" SET (deletion_protection = FALSE)")
	}
	statements = append(statements,
		"EXPORT (SELECT * FROM "+name+" CONSISTENT) TO "+file,
		"DROP TABLE "+name,
		before.SQL(),
		"IMPORT INTO "+name+" FROM "+file,
	)
	for _, ix := range after {
		statements = append(statements, t.CreateIndexSQL(&ix))
	}
	if !last.IsZero() {
		statements = append(statements, "ALTER TABLE "+name+" SET ("+strings.Join(last.SQL(), ", ")+")")
	}
	return t.rebuildCautions() + strings.Join(statements, ";\n") + ";"
}

// Rebuilt returns the table that RebuildSQL makes.
func (t *Table) Rebuilt() *Table {
	if !t.Live {
		return t
	}
	const suffix, longestName = "_new", 255
	copied := *t
	copied.Name = t.Name[:min(len(t.Name), longestName-len(suffix))] + suffix
	return &copied
}

func (t *Table) copySQL() string {
	copied := t.Rebuilt()
	name := quote.Name(copied.Name)
	before, after := copied.AroundItems()
	before.Options.Stream = "" // it comes last, so that it does not report the copy
	statements := []string{before.SQL(), "INSERT INTO " + name + " SELECT * FROM " + quote.Name(t.Name) + " CONSISTENT"}
	for _, ix := range after {
		statements = append(statements, copied.CreateIndexSQL(&ix))
	}
	if stream := (Options{Stream: t.Options.Stream}); !stream.IsZero() {
		statements = append(statements, "ALTER TABLE "+name+" SET ("+strings.Join(stream.SQL(), ", ")+")")
	}
	const caution = "-- Pause the writers, as the copy may miss their changes. " +
		"Then point your application at the copy.\n"
	return t.rebuildCautions() + caution + strings.Join(statements, ";\n") + ";"
}

// rebuildCautions returns a comment for each thing that a new table does not take over.
func (t *Table) rebuildCautions() (comments string) {
	if t.PartialOptions {
		comments += "-- The new table will lack any TTL, tags or backups of the old one.\n"
	}
	if names := t.Unwritten(); names != nil {
		comments += "-- The new table will lack the old one's " + strings.Join(names, ", ") + ".\n"
	}
	if t.Options.Resource != (Resource{}) {
		comments += "-- The new table will lack the id, policies and lifecycle of the resource that was imported.\n"
	}
	if len(t.Broken) > 0 {
		comments += "-- The new table will lack the promises that the old one's items break.\n"
	}
	if t.Options.Stream != "" {
		comments += "-- The new table gets a new stream, to which the old one's readers must move.\n"
	}
	return comments
}
