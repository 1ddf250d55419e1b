package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/model"
)

// match pairs the tables of two sides as a tool does: by address if it keeps them, and otherwise by name.
func match(old, new *model.Model, via Tool) []*pair {
	byAddress := via != API && ToolOf(old.Format) == via && ToolOf(new.Format) == via
	m := matcher{}
	for i := range old.Tables {
		table := &old.Tables[i]
		m.pairs = append(m.pairs, &pair{old: table, released: slices.Contains(new.Released, table.Address)})
	}
	for i := range new.Tables {
		m.unmatched = append(m.unmatched, &new.Tables[i])
	}

	if byAddress {
		m.pairBy(func(t *model.Table) string { return cmp.Or(new.Moves[t.Address], t.Address) },
			func(t *model.Table) string { return t.Address }, false)
	}
	m.pairBy(nameOf, nameOf, byAddress)
	if byAddress {
		m.pairBy(generatedKey, generatedKey, true)
	}
	for _, table := range m.unmatched {
		m.pairs = append(m.pairs, &pair{new: table})
	}
	slices.SortStableFunc(m.pairs, func(a, b *pair) int { return strings.Compare(a.name(), b.name()) })
	return m.pairs
}

type matcher struct {
	pairs     []*pair        // one for each old table
	unmatched []*model.Table // of the new side
}

// pairBy pairs the tables that are left and have the same identity. An empty one is nobody's.
func (m *matcher) pairBy(ofOld, ofNew func(*model.Table) string, readdressed bool) {
	waiting := map[string]*pair{}
	for _, p := range slices.Backward(m.pairs) {
		if identity := ofOld(p.old); p.new == nil && identity != "" {
			waiting[identity] = p
		}
	}
	m.unmatched = slices.DeleteFunc(m.unmatched, func(table *model.Table) bool {
		p := waiting[ofNew(table)]
		if p == nil || p.new != nil {
			return false
		}
		p.new, p.readdressed = table, readdressed
		return true
	})
}

func nameOf(t *model.Table) string { return t.Definition.Name }

// generatedKey is the identity of a table whose name is left to the tool: all that people can know it by is its key.
func generatedKey(t *model.Table) string {
	if !t.Definition.Options.Resource.GeneratedName {
		return ""
	}
	return fmt.Sprint(t.Definition.Key)
}

// completed returns a table with the other side's value of whatever its own format cannot state.
func completed(table *model.Table, format model.Format, other *model.Table) *model.Table {
	whole := *table
	whole.Definition = table.Definition.Clone()
	own, given := &whole.Definition.Options, other.Definition.Options
	if format == model.JSON || format == model.Workbench {
		own.TTL = cmp.Or(own.TTL, given.TTL)
		own.PointInTimeRecovery = own.PointInTimeRecovery || given.PointInTimeRecovery
	}
	if format == model.Workbench {
		*own = given
	}
	if ToolOf(format) == API && format != model.Live && own.Replicas == nil {
		own.Replicas = given.Replicas
	}
	for i := range whole.Definition.Indexes {
		ix := &whole.Definition.Indexes[i]
		if twin := other.Definition.Index(ix.Name); twin != nil && format == model.SQL {
			ix.Limits = cmp.Or(ix.Limits, twin.Limits)
		}
	}
	return &whole
}
