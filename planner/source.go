package planner

import (
	"cmp"
	"strconv"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// maxSeries limits the rows of one generate_series.
const maxSeries = 10_000_000

// openSource resolves FROM. It returns a request if that is a table.
func (s *selection) openSource() (*request, error) {
	tree := s.tree
	consistent := cmp.Or(tree.Leading, tree.AfterUsing, tree.Trailing)
	switch {
	case tree.Inner != nil && consistent != nil:
		return nil, invalid(consistent.Span(), "CONSISTENT goes with the statement that reads the table, inside the parentheses")
	case tree.Inner != nil:
		inner, err := s.planRows(tree.Inner, tree.Span())
		s.Inner = inner
		return nil, err
	case tree.Series != nil:
		return nil, s.openSeries(tree.Series)
	case !tree.HasFrom:
		return nil, nil
	}
	index, err := s.open(&tree.From)
	if err != nil {
		return nil, s.explainBareIndex(&tree.From, err)
	}
	r := &request{Pattern: s.patternOf(&tree.From), from: &tree.From, index: index, where: tree.Where, span: tree.Span(), allowScan: tree.AllowScan, consistent: consistent}
	r.Consistent = consistent != nil
	return r, nil
}

func (s *selection) openSeries(tree *grammar.Series) error {
	var bounds [2]int64
	for i, operand := range [...]*grammar.Operand{&tree.First, &tree.Last} {
		built, err := s.expression(operand, inSeries)
		if err != nil {
			return err
		}
		v, err := s.constant(built, inSeries)
		if err != nil {
			return err
		}
		bounds[i], err = strconv.ParseInt(v.Text(), 10, 62)
		if err != nil || v.Kind() != value.KindNumber {
			return source.At(operand.Span(), diag.New(diag.InvalidValue, "generate_series takes whole numbers of up to 18 digits, not %.40s", v))
		}
	}
	if bounds[1]-bounds[0] >= maxSeries {
		return source.At(tree.Span(), diag.New(diag.TooComplex, "generate_series gives at most %d rows", maxSeries))
	}
	s.Series = &plan.Series{Name: cmp.Or(tree.Name, &grammar.Name{Text: "generate_series"}).Text, First: bounds[0], Last: bounds[1]}
	s.StarColumns = []string{s.Series.Name}
	return nil
}

// planRows plans a statement whose rows another reads. It refuses one that gives none, or that writes.
func (p *planner) planRows(tree *grammar.Statement, outer source.Span) (plan.Plan, error) {
	explains := tree.Explain != nil && (!tree.Explain.Analyze || tree.Explain.Select != nil)
	if !explains && tree.Select == nil && tree.Show == nil && tree.Describe == nil && tree.Check == nil && tree.Help == nil && !tree.Advise {
		return nil, source.At(outer, diag.New(diag.Unsupported, "FROM takes a statement that gives rows and changes nothing").
			WithHint("those are SELECT, SHOW, DESCRIBE, CHECK TABLE, EXPLAIN, ADVISE and HELP"))
	}
	planned, err := p.plan(tree)
	p.table, p.typed, p.keys = nil, nil, nil // the outer statement's names are not the table's
	return planned, err
}
