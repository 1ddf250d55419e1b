package access

import (
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// PromiseFor returns a promise that the table has not made, and the existing index that
// it would let the pattern use in place of its present route. The index is nil if there is none.
// The promise is always KEYS TOGETHER, which asks less of the items than NOT NULL and does as much.
func PromiseFor(table *schema.Table, pattern *Pattern) (schema.Promise, *schema.Index) {
	table = asPromised(table) // a promise that only awaits its test needs no second one
	now, err := Choose(table, pattern)
	if err != nil {
		return schema.Promise{}, nil
	}
	hopeful := *table
	hopeful.Indexes = slices.Clone(table.Indexes)
	for i := range hopeful.Indexes {
		if ix := &hopeful.Indexes[i]; !ix.KeysTogether {
			ix.KeysTogether = true
			state := table.StateOf(ix)
			state.Unchecked = false // that is settled once the index is wanted
			hopeful.SetStateOf(ix.Name, state)
		}
	}
	best, err := Choose(&hopeful, pattern)
	if err != nil || best.Index == nil || best.IndexName() == now.IndexName() {
		return schema.Promise{}, nil
	}
	ix := table.Index(best.Index.Name)
	c := chooser{Pattern: pattern, table: table}
	if !slices.ContainsFunc(ix.Key.Sort(), func(a schema.Attribute) bool { return c.mayLack(ix, a.Name) != "" }) {
		return schema.Promise{}, nil
	}
	return schema.Promise{KeysTogether: ix.Name}, ix
}

// asPromised returns the table as it would be if its untested promises passed their test.
func asPromised(table *schema.Table) *schema.Table {
	passed := *table
	passed.Untested = nil
	return &passed
}

// awaitsTest reports whether only an untested promise keeps an index from being complete.
func (c *chooser) awaitsTest(p *path) bool {
	if len(c.table.Untested) == 0 {
		return false
	}
	hopeful := *c
	hopeful.table = asPromised(c.table)
	return hopeful.incomplete(p) == ""
}

// vouchedFor reports whether a promise made with RELY covers an attribute of an index's key.
func (c *chooser) vouchedFor(ix *schema.Index, attribute string) bool {
	return slices.Contains(c.table.Trusted, schema.Promise{KeysTogether: ix.Name}) ||
		slices.Contains(c.table.Trusted, schema.Promise{NotNull: attribute})
}

// mayLack says why a match could lack an attribute of an index whose partition key the pattern gives, or "".
func (c *chooser) mayLack(ix *schema.Index, attribute string) string {
	if c.table.Key.Has(attribute) || (requirement{attribute: attribute}).followsFrom(c.Where) {
		return ""
	}
	why := "items without " + quote.Name(attribute) + " are not in it, and they could match"
	since := ""
	for _, p := range c.table.PromisesFor(ix) {
		switch {
		case p.KeysTogether == "" && p.NotNull != attribute:
		case slices.Contains(c.table.Broken, p):
			since = ", since the promise " + p.String() + " is broken (CHECK TABLE counts the items)"
		case slices.Contains(c.table.Untested, p):
			since = ", since the promise " + p.String() + " is untested (CHECK TABLE tests it; RELY takes it on trust)"
		default:
			return ""
		}
	}
	return why + since
}
