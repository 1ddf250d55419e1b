package planner

import (
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
)

func (p *planner) planAssert(tree *grammar.Assert) (plan.Plan, error) {
	rows, err := p.planRows(tree.Rows, tree.Span())
	if err != nil {
		return nil, err
	}
	condition, err := p.condition(&tree.Condition, inWhere)
	return &plan.Assert{Condition: condition, Rows: plan.Inner{Tree: tree.Rows, Plan: rows}}, err
}
