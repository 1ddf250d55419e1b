package schema

import (
	"fmt"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
)

// CheckServesAs refuses to take a table for the one that a definition describes, if they differ in what cannot be
// altered. It may have more indexes, and lack global ones, as those come and go.
func (t *Table) CheckServesAs(wanted *Table) error {
	difference := ""
	if !t.Key.Equal(wanted.Key) {
		difference = "it " + keyDifference(t.Key, wanted.Key)
	}
	for i := 0; difference == "" && i < len(wanted.Indexes); i++ {
		ix := &wanted.Indexes[i]
		switch have := t.LastingIndex(ix.Name); {
		case have != nil && have.differenceFrom(ix) != "":
			difference = fmt.Sprintf("its index %s %s", quote.Name(ix.Name), have.differenceFrom(ix))
		case have == nil && ix.Local:
			difference = fmt.Sprintf("it has no %s, which cannot be added later", t.Owner(ix))
		}
	}
	if difference == "" {
		return nil
	}
	return diag.New(diag.TableExists, "%s already exists, but %s", t.Owner(nil), difference).
		WithHint("choose another name, or define it as it is:\nSHOW CREATE TABLE %s;", quote.Name(t.Name))
}

// CheckIndexServesAs is CheckServesAs for one of the table's indexes.
func (t *Table) CheckIndexServesAs(have, wanted *Index) error {
	difference := have.differenceFrom(wanted)
	if difference == "" {
		return nil
	}
	return diag.New(diag.IndexExists, "index %s already exists, but it %s", quote.Name(have.Name), difference).
		WithHint("choose another name, or define it as it is: %s", t.IndexSQL(have))
}

// LastingIndex returns the named index, or nil if there is none or it is being deleted.
func (t *Table) LastingIndex(name string) *Index {
	if ix := t.Index(name); ix != nil && t.StateOf(ix).Status != Deleting {
		return ix
	}
	return nil
}

// differenceFrom says how an index differs from the one wanted, as in: is local, not global. It is "" if it does not.
func (ix *Index) differenceFrom(wanted *Index) string {
	included := func(ix *Index) []string { return slices.Sorted(slices.Values(ix.Projection.Include)) }
	switch {
	case ix.Local != wanted.Local:
		return fmt.Sprintf("is %s, not %s", ix.Kind(), wanted.Kind())
	case !ix.Key.Equal(wanted.Key):
		return keyDifference(ix.Key, wanted.Key)
	case ix.Projection.All != wanted.Projection.All || !slices.Equal(included(ix), included(wanted)):
		return fmt.Sprintf("has the projection %s, not %s", ix.Projection, wanted.Projection)
	}
	return ""
}

// keyDifference gives the types only where the names agree.
func keyDifference(have, wanted Key) string {
	spell := func(a Attribute) string { return quote.Name(a.Name) }
	if have.format(spell) == wanted.format(spell) {
		spell = Attribute.String
	}
	return fmt.Sprintf("has the key %s, not %s", have.format(spell), wanted.format(spell))
}
