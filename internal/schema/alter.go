package schema

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/text/suggest"
)

// TableNotFound is the error for a table that is not among those that exist.
func TableNotFound(name string, existing []string) error {
	err := diag.New(diag.TableNotFound, "there is no table %s", quote.Name(name))
	if closest, ok := suggest.Closest(name, existing); ok {
		return err.WithHint("did you mean %s?", quote.Name(closest))
	}
	return err.WithHint("SHOW TABLES lists the tables, and CREATE TABLE makes one")
}

// TableExists is the error for creating a table a second time.
func TableExists(name string) error {
	return diag.New(diag.TableExists, "table %s already exists", quote.Name(name)).
		WithHint("use CREATE TABLE IF NOT EXISTS, or first: DROP TABLE %s;", quote.Name(name))
}

// FindIndex returns the named index, or an error that suggests another.
func (t *Table) FindIndex(name string) (*Index, error) {
	if ix := t.Index(name); ix != nil {
		return ix, nil
	}
	names := make([]string, len(t.Indexes))
	for i, ix := range t.Indexes {
		names[i] = ix.Name
	}
	err := diag.New(diag.IndexNotFound, "%s has no index %s", t.Owner(nil), quote.Name(name))
	if closest, ok := suggest.Closest(name, names); ok {
		return nil, err.WithHint("did you mean %s?", quote.Name(closest))
	}
	return nil, err.WithHint("list its indexes: SHOW INDEXES ON %s;", quote.Name(t.Name))
}

// CheckReadable refuses a read that the index cannot serve in its kind or its state.
func (t *Table) CheckReadable(ix *Index, consistent bool) error {
	switch {
	case ix == nil || ix.Local:
		return nil
	case consistent:
		return diag.New(diag.GSIConsistentRead, "%s is a global index, so it cannot be read CONSISTENT", quote.Name(ix.Name))
	case ix.Status != Active:
		return diag.New(diag.IndexNotActive, "%s is %s, so it cannot be read", t.Owner(ix), ix.Status).
			WithHint("WAIT FOR INDEXES;")
	}
	return nil
}

// AddIndex is WithIndex for a table that already exists, where only a global index can be added.
func (t *Table) AddIndex(ix Index) (*Table, error) {
	if ix.Local {
		ix.Local, ix.Throughput = false, Throughput{}
		return nil, diag.New(diag.LSIAfterCreate, "a local index can only be created with its table, and %s already exists", quote.Name(t.Name)).
			WithHint("a global index can be added at any time, though it cannot be read CONSISTENT:\n%s;", t.CreateIndexSQL(&ix))
	}
	return t.WithIndex(ix)
}

// DropIndex returns the table without a global index.
func (t *Table) DropIndex(name string) (*Table, error) {
	ix, err := t.FindIndex(name)
	if err != nil {
		return nil, err
	}
	if ix.Local {
		return nil, diag.New(diag.LSIDrop, "%s is a local index, so it can only be dropped with its table", quote.Name(name)).
			WithHint("rebuild the table without it:\n%s", t.Without(name).RebuildSQL())
	}
	return t.Without(name), nil
}

// Without returns the definition without the named index, of either kind.
func (t *Table) Without(name string) *Table {
	changed := *t
	changed.Indexes = slices.DeleteFunc(slices.Clone(t.Indexes), func(ix Index) bool { return ix.Name == name })
	return &changed
}

// WithThroughput returns the table with new throughput for a global index or,
// if index is empty, for itself. Global indexes follow a change of billing mode.
func (t *Table) WithThroughput(index string, throughput Throughput) (*Table, error) {
	changed := *t
	changed.Indexes = slices.Clone(t.Indexes)
	if index == "" {
		changed.Throughput = throughput
		if throughput.OnDemand() != t.Throughput.OnDemand() {
			globals := changed.GlobalIndexes()
			for i := range globals {
				globals[i].Throughput = throughput
			}
		}
		return &changed, throughput.check()
	}
	ix, err := changed.FindIndex(index)
	if err != nil {
		return nil, err
	}
	if ix.Local {
		return nil, localThroughput(ix).WithHint("ALTER TABLE %s SET %s;", quote.Name(t.Name), throughput)
	}
	ix.Throughput = throughput
	return &changed, t.checkGlobalThroughput(ix, throughput)
}

// FreeIndexName returns a name for an index with this key that DynamoDB accepts and no index has.
func (t *Table) FreeIndexName(key Key) string {
	const longest = 200
	base := "by_" + plainName(strings.Join(Names(key.Attributes), "_"))
	base = base[:min(len(base), longest)]
	name := base
	for n := 2; t.Index(name) != nil; n++ {
		name = base + "_" + strconv.Itoa(n)
	}
	return name
}

// plainName keeps ASCII letters and digits, and turns the rest into underscores.
func plainName(name string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && quote.ContinuesName(r) {
			return r
		}
		return '_'
	}, name)
}
