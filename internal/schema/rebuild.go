package schema

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/text/quote"
)

// AroundItems divides a definition into the table to create before its items are put back,
// and the global indexes to add after. An index refuses a new item that its key cannot
// hold, but one added later leaves the item out, as it may have done the first time.
func (t *Table) AroundItems() (before *Table, after []Index) {
	first := *t
	first.Indexes = nil
	for _, ix := range t.Indexes {
		switch {
		case ix.Status == Deleting:
		case t.mayRefuseOwnItems(&ix):
			after = append(after, ix)
		default:
			first.Indexes = append(first.Indexes, ix)
		}
	}
	return &first, after
}

func (t *Table) mayRefuseOwnItems(ix *Index) bool {
	// No flag tells of an item that has a bad value for one attribute of the key, and lacks another.
	optional := slices.DeleteFunc(Names(ix.Key.Attributes), t.Key.Has)
	return !ix.Local && (ix.Mistyped || ix.Missized || ix.Unchecked || len(optional) > 1)
}

// RebuildSQL returns the statements that replace a table of this name with one
// of this definition, keeping its items.
func (t *Table) RebuildSQL() string {
	name, file := quote.Name(t.Name), quote.String(plainName(t.Name)+".rebuild.ddbjson")
	before, after := t.AroundItems()
	statements := []string{
		"EXPORT (SELECT * FROM " + name + " CONSISTENT) TO " + file,
		"DROP TABLE " + name,
		before.SQL(),
		"IMPORT INTO " + name + " FROM " + file,
	}
	for _, ix := range after {
		statements = append(statements, t.CreateIndexSQL(&ix))
	}
	if t.Undeclared {
		statements[0] = "-- The new table will lack any stream, TTL, tags or backups of the old one.\n" + statements[0]
	}
	return strings.Join(statements, ";\n") + ";"
}
