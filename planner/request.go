package planner

import (
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
)

// request is the access pattern of a SELECT, an UPDATE or a DELETE, with the words that gave it.
type request struct {
	access.Pattern
	from       *grammar.Source
	index      *schema.Index // the one it names
	where      *grammar.Condition
	consistent *grammar.Consistent
	allowScan  bool
	filter     *calc.Node  // the part of the condition that DynamoDB cannot test
	span       source.Span // ends where ALLOW SCAN could be added
}

// open resolves the table and index that a statement names.
func (p *planner) open(from *grammar.Source) (index *schema.Index, err error) {
	p.table, err = p.describe(from.Table)
	if err != nil {
		return nil, err
	}
	if from.Index != nil {
		index, err = p.table.FindIndex(from.Index.Text)
		if err != nil {
			return nil, source.At(from.Index.Span(), err)
		}
	}
	pattern := p.patternOf(from)
	p.keys, p.typed = pattern.Keys(p.table), p.table.TypedAttributes()
	return index, nil
}

func (p *planner) patternOf(from *grammar.Source) access.Pattern {
	pattern := access.Pattern{Table: p.table.Name, Primary: from.Primary, Fetch: from.Fetch}
	if from.Index != nil {
		pattern.Index = from.Index.Text
	}
	return pattern
}

// access plans the request's condition and chooses its route, or refuses it.
func (p *planner) access(r *request) (planned plan.Access, err error) {
	r.allowScan = r.allowScan || p.AllowScan
	earlierWarnings := p.warnings
	condition, err := p.condition(r.where, inWhere)
	if err != nil {
		return planned, err
	}
	r.Where, r.filter, err = p.divide(condition)
	if err != nil {
		return planned, err
	}
	r.Needs = append(r.Needs, calc.Attributes(r.filter)...)

	var undeclared []plan.Undeclared
	if r.Writes {
		p.warnings = earlierWarnings // what a read is warned of, a write is refused for
		undeclared, err = p.checkWriteCondition(condition)
		if err != nil {
			return planned, err
		}
	}
	route, err := access.Choose(p.table, &r.Pattern)
	if err != nil {
		return planned, p.explainNamedIndex(r, err)
	}
	if route.Doubted && p.Doubt != nil {
		p.Doubt(p.table.Name)
	}
	if route.Method == access.Scan && !r.allowScan {
		err = p.checkScan(r, route.Nearest)
	}
	return plan.Access{Route: route, Pattern: &r.Pattern, Slots: p.finalSlots(), Undeclared: undeclared}, err
}
