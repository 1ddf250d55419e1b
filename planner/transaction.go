package planner

import (
	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/value"
)

// transaction holds the statements of a pattern to the rules of a transaction.
type transaction struct {
	items         []backend.Write // one for each item that is read or written
	reads, writes bool
}

// add takes one more statement. If keys are random, two that are equal may be so by chance.
func (t *transaction) add(planned plan.Plan, tokens []value.Value, random bool) (err error) {
	switch p := planned.(type) {
	case *plan.Select:
		t.reads, err = true, t.addGet(p.Innermost().Access, tokens)
	case *plan.Insert:
		t.writes, err = true, t.addInsert(p, tokens)
	case *plan.Change:
		t.writes, err = true, t.addChange(p, tokens)
	}
	switch {
	case err != nil:
		return err
	case t.reads && t.writes:
		return diag.New(diag.TransactionInvalid, "a transaction either reads or writes").
			WithHint("make the SELECT a pattern of its own, or test the item with EXISTS (SELECT ...)")
	case random && len(t.items) <= backend.MaxTransactionWrites:
		return nil
	}
	return backend.CheckTransaction(t.items)
}

func (t *transaction) addGet(a *plan.Access, tokens []value.Value) error {
	if a.Method != access.Get {
		return a.NeedsKey()
	}
	_, err := t.addKeys(a, tokens)
	return err
}

func (t *transaction) addChange(p *plan.Change, tokens []value.Value) error {
	keys := 0
	if p.Method == access.Get {
		var err error
		if keys, err = t.addKeys(&p.Access, tokens); err != nil {
			return err
		}
	}
	return p.CheckInTransaction(keys)
}

// addKeys returns how many keys there are.
func (t *transaction) addKeys(a *plan.Access, tokens []value.Value) (int, error) {
	args, err := a.Bind(nil, tokens)
	if err != nil {
		return 0, err
	}
	ranges, err := a.Ranges(nil, args)
	for _, keys := range ranges {
		t.items = append(t.items, backend.Write{Table: a.Table, Item: a.Table.Key.Item(keys.Equal)})
	}
	return len(ranges), err
}

func (t *transaction) addInsert(p *plan.Insert, tokens []value.Value) error {
	switch {
	case p.PassOver:
		return diag.New(diag.TransactionInvalid, "a transaction fails as a whole, so it takes no ON CONFLICT")
	case p.Select != nil && p.Select.Innermost().Access != nil:
		return diag.New(diag.TransactionInvalid, "a transaction holds only writes by full key, so it copies no items").
			WithHint("give the item with VALUES, and make the SELECT a pattern of its own")
	}
	for row := range p.Rows {
		item, err := p.Item(row, tokens)
		if err != nil {
			return err
		}
		if err := p.Table.CheckKey(item); err != nil {
			return err
		}
		t.items = append(t.items, backend.Write{Table: p.Table, Item: item})
	}
	return nil
}
