package change

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/schema"
)

// present returns the old definition, with every promise that is made of it.
func (p *pair) present() schema.Definition { return *cmp.Or(p.promised, &p.old.Definition) }

// wanted returns the new definition, with the promises that hold today too.
// They say what the application writes, and no tool deploys them.
func (p *pair) wanted() schema.Definition {
	present, wanted := p.present(), p.next.Definition.Clone()
	always := slices.Clone(present.NotNull)
	for _, a := range present.Key.Attributes { // it need be promised only if an index is to rest on it
		if slices.ContainsFunc(wanted.Indexes, func(ix schema.Index) bool { return ix.Key.Has(a.Name) }) {
			always = append(always, a.Name)
		}
	}
	for _, name := range always {
		if !wanted.Key.Has(name) && !slices.Contains(wanted.NotNull, name) {
			wanted.NotNull = append(wanted.NotNull, name)
		}
	}
	for i := range wanted.Indexes {
		ix := &wanted.Indexes[i]
		promised := func(old schema.Index) bool { return old.KeysTogether && old.Key.Spelt() == ix.Key.Spelt() }
		ix.KeysTogether = ix.KeysTogether || slices.ContainsFunc(present.Indexes, promised)
	}
	return wanted
}
