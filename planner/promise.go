package planner

import (
	"fmt"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
)

// withNotNull adds the promises that stand beside a new table's attributes.
func withNotNull(table *schema.Table, tree *grammar.NewTable) (*schema.Table, error) {
	for _, element := range tree.Elements {
		a := element.Attribute
		if a == nil || !a.NotNull {
			continue
		}
		promised, err := withPromise(table, schema.Promise{NotNull: a.Name.Text}, a.Rely)
		if err != nil {
			return nil, source.At(a.Name.Span(), err)
		}
		table = promised
	}
	return table, nil
}

func withPromise(table *schema.Table, promise schema.Promise, rely bool) (*schema.Table, error) {
	promised, err := table.WithPromise(promise)
	if err != nil || !rely {
		return promised, err
	}
	return promised.Trusting(promise), nil
}

func planNotNull(table *schema.Table, tree *grammar.AlterAttribute) (plan.Plan, error) {
	promise := schema.Promise{NotNull: tree.Name.Text}
	switch {
	case !table.Key.Has(tree.Name.Text):
		return &plan.SetPromise{
			SchemaChange: plan.SchemaChange{Span: tree.Name.Span()},
			Table:        table.Name, Promise: promise, Drop: tree.Drop, Rely: tree.Rely,
		}, nil
	case tree.Drop:
		return nil, badSchema(tree.Name.Span(), "%s is a key of %s, so every item must have it", quote.Name(tree.Name.Text), table.Owner(nil))
	}
	return &plan.Nothing{Reason: fmt.Sprintf("%s is a key of %s, so it is never NULL", quote.Name(tree.Name.Text), table.Owner(nil))}, nil
}

// orPromise is the part of a hint that offers the promise that would spare a scan, or "".
func (p *planner) orPromise(r *request) string {
	promise, ix := access.PromiseFor(p.table, &r.Pattern)
	if ix == nil {
		return ""
	}
	return fmt.Sprintf("\nor, if every item with %s also has %s, promise that:\n%s;",
		quote.Names(schema.Names(ix.Key.Partition())), quote.Names(schema.Names(ix.Key.Sort())), p.table.PromiseSQL(promise))
}
