package planner

import (
	"fmt"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/source"
)

// maxTests limits the conditions of one statement.
const maxTests = 10_000

func (p *planner) condition(tree *grammar.Condition, where place) (*calc.Node, error) {
	if tree == nil {
		return nil, nil
	}
	alternatives := make([]*calc.Node, len(tree.Or))
	for i, conjunction := range tree.Or {
		factors := make([]*calc.Node, len(conjunction.And))
		for j := range factors {
			var err error
			factors[j], err = p.factor(&conjunction.And[j], where)
			if err != nil {
				return nil, err
			}
		}
		alternatives[i] = calc.Join(calc.And, factors)
	}
	return calc.Join(calc.Or, alternatives), nil
}

func (p *planner) factor(tree *grammar.Factor, where place) (*calc.Node, error) {
	switch {
	case tree.Not != nil:
		inner, err := p.factor(tree.Not, where)
		if err != nil {
			return nil, err
		}
		return inner.Negated(), nil
	case tree.Group != nil:
		return p.condition(tree.Group, where)
	}
	p.tests++
	if p.tests > maxTests {
		return nil, source.At(tree.Test.Span(), diag.New(diag.TooComplex, "a condition has at most %d tests", maxTests).
			WithHint("IN (...) counts as one"))
	}
	return p.test(tree.Test, where)
}

// isBare reports whether a test is only an operand.
func isBare(tree *grammar.Test) bool {
	return tree.Right == nil && tree.Is == nil && tree.Between == nil && tree.In == nil && tree.Like == nil
}

// spelling is a test as it was written.
type spelling struct {
	op       expr.Op
	negated  bool
	operands []grammar.Operand
}

func (p *planner) spellingOf(tree *grammar.Test) (spelling, error) {
	s := spelling{op: expr.Op(tree.Operator), negated: tree.Not, operands: []grammar.Operand{tree.Left}}
	switch {
	case tree.Right != nil:
		s.operands = append(s.operands, *tree.Right)
		if s.op == "!=" {
			s.op = expr.NotEqual
		}
	case tree.Between != nil:
		s.op = expr.Between
		s.operands = append(s.operands, tree.Between...)
	case tree.In != nil:
		s.op = expr.In
		s.operands = append(s.operands, tree.In...)
	case tree.Like != nil:
		s.op = calc.Like
		s.operands = append(s.operands, *tree.Like)
		if tree.Escape != nil {
			s.operands = append(s.operands, *tree.Escape)
		}
	case tree.Is != nil && tree.Is.Null:
		s.op, s.negated = expr.IsNull, tree.Is.Not
	case tree.Is != nil:
		s.op, s.negated = expr.Exists, !tree.Is.Not
	default:
		return p.spellingOfCall(tree)
	}
	return s, nil
}

func (p *planner) spellingOfCall(tree *grammar.Test) (spelling, error) {
	notACondition := diag.New(diag.InvalidExpression, "this is a value, not a condition")
	if call := tree.Left.Call; call != nil {
		name := call.Function.Text
		if f, ok := testFunction(name); ok {
			return spelling{f.Op, f.Negated, call.Arguments}, checkArguments(call, f.Name, f.Arguments, f.Arguments)
		}
		if calc.Lookup(name) == nil && calc.LookupAggregator(name) == nil {
			return spelling{}, unknownFunction(call.Function)
		}
	}
	if tree.Left.Literal == nil {
		notACondition.Hint = fmt.Sprintf("compare it with something, as in: %.60s = TRUE", p.statement.Excerpt(tree.Span()))
	}
	return spelling{}, source.At(tree.Span(), notACondition)
}

func (p *planner) test(tree *grammar.Test, where place) (*calc.Node, error) {
	s, err := p.spellingOf(tree)
	if err != nil {
		return nil, err
	}
	operands, err := p.expressions(s.operands, where)
	if err != nil {
		return nil, err
	}
	built := calc.NewTest(s.op, tree.Span(), operands...)
	if where == inWhere {
		if err := p.checkConstants(operands); err != nil {
			return nil, err
		}
		p.noteMisquote(s.operands)
		p.noteOddTest(built)
	}
	switch {
	case s.negated && s.op == expr.IsNull: // a missing attribute is not NULL, but nobody means that
		return calc.Join(calc.And, []*calc.Node{calc.NewTest(expr.Exists, tree.Span(), operands...), built.Negated()}), nil
	case s.negated:
		return built.Negated(), nil
	}
	return built, nil
}

// checkConstants reports now what would be wrong for every row, such as a division by zero.
func (p *planner) checkConstants(operands []*calc.Node) error {
	for _, operand := range operands {
		if operand.Kind != calc.Fixed && operand.First(calc.Attribute) == nil {
			if _, err := p.Calc.Eval(operand, &calc.Row{}, calc.Lenient); err != nil {
				return err
			}
		}
	}
	return nil
}
