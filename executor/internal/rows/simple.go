package rows

import (
	"slices"

	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/value"
)

// filter passes on the rows that meet a condition.
type filter struct {
	Stage
	env       *calc.Env
	condition *calc.Node
}

func (r *Run) filtered(condition *calc.Node, next Stage) Stage {
	if condition == nil {
		return next
	}
	return &filter{next, r.Env, condition}
}

func (f *filter) Add(row *calc.Row) error {
	holds, err := f.env.Holds(f.condition, row)
	if err != nil || !holds {
		return err
	}
	return f.Stage.Add(row)
}

// columns computes each row's cells.
type columns struct {
	*Run
	next  Stage
	cells []value.Value
}

func (c *columns) Add(row *calc.Row) (err error) {
	c.cells, err = c.Env.EvalAll(slices.Grow(c.cells[:0], len(c.Plan.Columns)), c.Plan.Columns, row)
	if err != nil {
		return err
	}
	row.Cells = c.cells
	return c.next.Add(row)
}

func (c *columns) End() error { return c.next.End() }

// output makes an item of each row, up to the limit.
type output struct{ *Run }

func (o output) Add(row *calc.Row) error {
	if o.Emitted < o.Limit {
		o.Emitted++
		if err := o.Sink.Row(o.itemOf(row)); err != nil {
			return err
		}
	}
	if o.Emitted == o.Limit {
		return ErrEnough
	}
	return nil
}

func (output) End() error { return nil }

func (r *Run) itemOf(row *calc.Row) value.Item {
	p, whole := r.Plan, row.Item
	if p.EntriesOnly {
		whole = p.Access.Table.Entry(p.Access.Index, whole)
	}
	if len(p.Columns) == 0 {
		return whole
	}
	attributes := make([]value.Attribute, 0, 16)
	if p.Star {
		for name, v := range whole.All() {
			attributes = append(attributes, value.Attribute{Name: name, Value: v})
		}
	}
	for i, name := range p.Names {
		attributes = append(attributes, value.Attribute{Name: name, Value: row.Cells[i]})
	}
	return value.NewItem(attributes...)
}
