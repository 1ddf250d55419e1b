package schema

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/text/quote"
)

// TableNotFound is the error for a table that is not among those that exist.
func TableNotFound(name string, existing []string) error {
	return fault.Cause{Reason: fault.TableNotFound, Owner: fault.Owner{Table: name}, Names: existing}.Err()
}

// TableExists is the error for creating a table a second time.
func TableExists(name string) error {
	return fault.Cause{Reason: fault.TableExists, Owner: fault.Owner{Table: name}}.Err()
}

// FindIndex returns the named index, or an error that suggests another.
func (d *Definition) FindIndex(name string) (*Index, error) {
	if ix := d.Index(name); ix != nil {
		return ix, nil
	}
	names := make([]string, len(d.Indexes))
	for i, ix := range d.Indexes {
		names[i] = ix.Name
	}
	owner := fault.Owner{Table: d.Name, Index: name}
	return nil, fault.Cause{Reason: fault.IndexNotFound, Owner: owner, Names: names}.Err()
}

// CheckReadable refuses a read that the index cannot serve in its kind or its state.
func (t *Table) CheckReadable(ix *Index, consistency capacity.Consistency) error {
	switch {
	case ix == nil || ix.Local:
		return nil
	case consistency != capacity.Eventual:
		return fault.Cause{Reason: fault.GlobalConsistent, Owner: t.Owner(ix)}.Err()
	case t.StateOf(ix).Status != Active:
		return fault.Cause{Reason: fault.IndexNotActive, Owner: t.Owner(ix), Other: t.StateOf(ix).Status.String()}.Err()
	}
	return nil
}

// AddIndex is WithIndex for a table that already exists, where only a global index can be added.
func (t *Table) AddIndex(ix Index) (*Table, error) {
	if ix.Local {
		ix.Local, ix.Throughput = false, Throughput{}
		return nil, fault.Cause{Reason: fault.LocalTooLate, Owner: t.Owner(nil), Fix: t.CreateIndexSQL(&ix) + ";"}.Err()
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
		return nil, fault.Cause{Reason: fault.LocalDrop, Owner: t.Owner(ix), Fix: t.Without(name).RebuildSQL()}.Err()
	}
	return t.Without(name), nil
}

// Without returns the definition without the named index, of either kind.
func (d *Definition) Without(name string) Definition {
	changed := *d
	changed.Indexes = slices.DeleteFunc(slices.Clone(d.Indexes), func(ix Index) bool { return ix.Name == name })
	changed.Options = d.Options.WithoutInsights(name)
	return changed
}

// Without returns the table without the named index, and without that index's state.
func (t *Table) Without(name string) *Table {
	changed := t.With(t.Definition.Without(name))
	changed.forget(Promise{KeysTogether: name})
	changed.SetStateOf(name, IndexState{})
	return changed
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
			changed.Options.Limits = Limits{Warm: t.Options.Limits.Warm}
			for i := range globals {
				globals[i].Throughput = throughput
				globals[i].Limits = Limits{Warm: globals[i].Limits.Warm}
			}
		}
		return &changed, throughput.check()
	}
	ix, err := changed.FindIndex(index)
	if err != nil {
		return nil, err
	}
	if ix.Local {
		fix := t.provisionSQL(throughput)
		return nil, fault.Cause{Reason: fault.LocalThroughput, Owner: t.Owner(ix), Fix: fix}.Err()
	}
	ix.Throughput = throughput
	return &changed, t.checkGlobalThroughput(ix, throughput)
}

// FreeIndexName returns a name for an index with this key that DynamoDB accepts and no index has.
func (d *Definition) FreeIndexName(key Key) string {
	const longest = 200
	base := "by_" + plainName(strings.Join(Names(key.Attributes), "_"))
	base = base[:min(len(base), longest)]
	name := base
	for n := 2; d.Index(name) != nil; n++ {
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
