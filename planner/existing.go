package planner

import (
	"fmt"
	"slices"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
)

// planExistingTable plans a CREATE TABLE IF NOT EXISTS whose name is taken.
func (p *planner) planExistingTable(have, wanted *schema.Table, name grammar.Name) (plan.Plan, error) {
	if err := have.CheckServesAs(wanted); err != nil {
		return nil, source.At(name.Span(), err)
	}
	nothing := &plan.Nothing{Reason: have.Owner(nil).String() + " already exists", Declared: wanted}
	for _, ix := range wanted.GlobalIndexes() {
		if have.LastingIndex(ix.Name) == nil {
			p.warnings = append(p.warnings,
				fmt.Sprintf("it has no %s; to add that: %s;", wanted.Owner(&ix), have.CreateIndexSQL(&ix)))
		}
	}
	return nothing, nil
}

// planExistingIndex plans a CREATE INDEX IF NOT EXISTS whose name is taken.
func (p *planner) planExistingIndex(
	table *schema.Table, have *schema.Index, tree *grammar.InlineIndex,
) (plan.Plan, error) {
	// A guess is never shown: the attribute is not in the index, so the names already differ.
	known, _ := guessTypes(slices.Concat(have.Key.Attributes, table.TypedAttributes()), &tree.Body.Key)
	wanted, err := p.index(table, tree, known, mayRetype)
	if err != nil {
		return nil, err
	}
	if err := table.CheckIndexServesAs(have, &wanted); err != nil {
		return nil, source.At(tree.Name.Span(), err)
	}
	nothing := &plan.Nothing{Reason: table.Owner(have).String() + " already exists"}
	if !wanted.KeysTogether {
		return nothing, nil
	}
	nothing.Declared, err = withPromise(table, schema.Promise{KeysTogether: have.Name}, tree.Body.Rely)
	return nothing, err
}
