package planner

import (
	"cmp"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

func (p *planner) planExplain(tree *grammar.Explain) (plan.Plan, error) {
	of, err := p.plan(&grammar.Statement{
		Select: tree.Select, Insert: tree.Insert, Update: tree.Update, Delete: tree.Delete,
	})
	return &plan.Explain{Of: of, Analyze: tree.Analyze}, err
}

func (p *planner) planShow(tree *grammar.Show) (plan.Plan, error) {
	list := &plan.List{}
	switch {
	case tree.Create != nil:
		return p.planShowCreate(tree.Create)
	case tree.Partitions != nil:
		return p.planShowPartitions(tree.Partitions)
	case tree.Changes != nil:
		limit, err := plan.LimitOf(tree.Changes.Limit, p.statement.Values)
		return &plan.ShowChanges{Table: nameOf(tree.Changes.Table), Limit: limit}, err
	case tree.Workload:
		return p.planShowWorkload(tree)
	case tree.Hazards:
		return &plan.ShowHazards{}, nil
	case tree.Traffic:
		return &plan.ShowTraffic{}, nil
	case tree.Settings:
		return &plan.ShowSettings{}, nil
	case tree.Indexes:
		list.What = plan.Indexes
	case tree.Capacity:
		list.What = plan.Capacity
	case tree.Cost:
		list.What = plan.Cost
	}
	if tree.On != nil {
		list.Only = new(nameOf(*tree.On))
	}
	return list, nil
}

func (p *planner) planShowCreate(tree *grammar.ShowCreate) (plan.Plan, error) {
	format := strings.ToLower(tree.Format)
	if tree.Index == nil {
		return &plan.ShowCreate{Table: nameOf(*tree.Table), Format: format}, nil
	}
	if format == "" {
		last := cmp.Or(tree.On, tree.Index).Span()
		err := diag.New(diag.Syntax, "SHOW CREATE INDEX needs AS JSON, AS CLOUDFORMATION or AS TERRAFORM")
		return nil, source.At(last, err.WithHint("%s", p.extend(last, "AS CLOUDFORMATION")))
	}
	table, err := p.ownerOf(*tree.Index, tree.On)
	if err != nil {
		return nil, err
	}
	_, err = table.FindIndex(tree.Index.Text)
	owner := plan.Name{Text: table.Name, Span: tree.Index.Span()}
	return &plan.ShowCreate{Table: owner, Index: tree.Index.Text, Format: format}, source.At(owner.Span, err)
}

func (p *planner) planShowPartitions(tree *grammar.ShowPartitions) (plan.Plan, error) {
	index, err := p.open(&tree.From)
	if err != nil {
		return nil, err
	}
	limit, err := plan.LimitOf(tree.Limit, p.statement.Values)
	return &plan.ShowPartitions{Table: p.table.Name, Index: schema.NameOf(index), Limit: limit}, err
}

func (p *planner) planSet(tree *grammar.Set) (plan.Plan, error) {
	if tree.Word != nil {
		return &plan.Set{Setting: nameOf(tree.Name), Value: nameOf(*tree.Word)}, nil
	}
	amount, err := p.amount(tree.Amount)
	return &plan.Set{Setting: nameOf(tree.Name), Value: amount}, err
}

func (p *planner) planWait(tree *grammar.Wait) (plan.Plan, error) {
	if tree.Indexes {
		return &plan.WaitForIndexes{}, nil
	}
	amount, err := p.amount(tree.Amount)
	return &plan.Wait{Duration: amount}, err
}

// amount returns a value with its unit, as text.
func (p *planner) amount(tree *grammar.Amount) (plan.Name, error) {
	v, err := plan.Evaluate(&tree.Value, p.statement.Values)
	text := v.String()
	if v.Kind() == value.KindString {
		text = v.Text()
	}
	return plan.Name{Text: text + tree.Unit, Span: tree.Span()}, err
}
