package planner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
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
		notACondition.Hint = fmt.Sprintf("compare it with something, as in: %.60s = TRUE",
			p.statement.Excerpt(tree.Span()))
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
		return calc.Join(calc.And, []*calc.Node{calc.NewTest(expr.Exists, tree.Span(), operands...),
			built.Negated()}), nil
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

// divide splits a condition into what DynamoDB can test, and what keyql must test after that.
func (p *planner) divide(condition *calc.Node) (*expr.Condition, *calc.Node, error) {
	var sent []*expr.Condition
	var kept []*calc.Node
	for _, conjunct := range condition.Split(calc.And) {
		native, err := p.implied(conjunct)
		if err != nil {
			return nil, nil, err
		}
		sent = append(sent, native.condition)
		if !native.exact {
			kept = append(kept, conjunct)
		}
	}
	p.keep(kept...)
	return expr.Join(expr.And, sent), calc.Join(calc.And, kept), nil
}

// implication is a condition of DynamoDB's that follows from one of ours. It is nil if none does.
type implication struct {
	condition *expr.Condition
	exact     bool // whether the two are the same
}

func (p *planner) implied(n *calc.Node) (implication, error) {
	switch {
	case n.Kind == calc.Test && n.Op == calc.Like:
		return p.impliedByLike(n)
	case n.Kind == calc.Test:
		return p.nativeTest(n)
	}
	terms := make([]*expr.Condition, len(n.Children))
	exact := true
	for i, child := range n.Children {
		term, err := p.implied(child)
		if err != nil {
			return implication{}, err
		}
		terms[i] = term.condition
		exact = exact && term.exact
	}
	switch {
	case n.Kind == calc.And:
		return implication{expr.Join(expr.And, terms), exact}, nil
	case n.Kind == calc.Or && !slices.Contains(terms, nil):
		return implication{expr.Join(expr.Or, terms), exact}, nil
	case n.Kind == calc.Not && exact:
		return implication{terms[0].Negated(), exact}, nil
	}
	return implication{}, nil
}

func isSize(n *calc.Node) bool {
	return n.Kind == calc.Call && n.Function.Name == expr.Size.String() && n.Children[0].Kind == calc.Attribute
}

func storedAt(n *calc.Node) expr.Operand {
	return expr.Operand{Form: expr.Stored, Path: n.Path, Span: n.Span}
}

func (p *planner) nativeTest(n *calc.Node) (implication, error) {
	computed := func(o *calc.Node) bool { return o.Kind != calc.Fixed && o.Kind != calc.Attribute && !isSize(o) }
	if slices.ContainsFunc(n.Children, computed) {
		return implication{}, nil
	}
	operands := make([]expr.Operand, len(n.Children))
	asWritten := true
	for i, o := range n.Children {
		switch o.Kind {
		case calc.Fixed:
			operands[i] = p.slot(o)
			asWritten = asWritten && p.written[o] != nil
		case calc.Attribute:
			operands[i] = storedAt(o)
		default:
			operands[i] = expr.Operand{Form: expr.Size, Path: o.Children[0].Path, Span: o.Span}
		}
	}
	test := expr.NewTest(n.Op, operands...)
	err := p.checkTest(test)
	// What DynamoDB refuses is a slip if it was written so, and just false if it was computed.
	if err != nil && !fault.Is(err, fault.KeyComparedWithType) &&
		(!asWritten || operands[0].Form == expr.Size && fault.Is(err, fault.NeedsPath)) {
		return implication{}, nil
	}
	return implication{test, true}, err
}

func (p *planner) checkTest(c *expr.Condition) error {
	err := c.CheckTest(p.kindOf)
	if err != nil && !fault.Is(err, fault.Unordered) { // of a key, it says more that the type is not the key's
		return err
	}
	if mistyped := access.CheckKeyTypes(p.keys, c, p.kindOf); mistyped != nil {
		diag.From(mistyped, diag.KeyType).Hint = p.keyTypeHint(c, mistyped)
		return mistyped
	}
	return err
}

func (p *planner) keyTypeHint(c *expr.Condition, mistyped error) string {
	at, _ := errors.AsType[*source.SpanError](mistyped)
	cause, subject, written := fault.Of(mistyped), c.Operands[0].Path, p.statement.Excerpt(at.Span)
	_, notNumber := value.ParseNumber(strings.Trim(written, "'"))
	switch {
	case cause.Want == value.KindNumber && c.Op == expr.BeginsWith:
		return "a number has no prefix; ask for a range with BETWEEN"
	case cause.Want == value.KindString && cause.Got == value.KindNumber:
		return "a string takes single quotes: '" + written + "'"
	case cause.Want == value.KindNumber && notNumber == nil:
		return "a number takes no quotes"
	case p.table.Key.Has(subject.Attribute):
		return "compare it with a " + cause.Want.String()
	case cause.Got == value.KindNull:
		return fmt.Sprintf("a key is never NULL; to find the items without one, use %s IS MISSING", subject)
	}
	return fmt.Sprintf("compare it with a %s; to find items that an index left out for their type, "+
		"add USING PRIMARY and ALLOW SCAN", cause.Want)
}

// impliedByLike turns the start of a pattern into begins_with, which a sort key can serve, and a pattern
// without a wildcard into =.
func (p *planner) impliedByLike(n *calc.Node) (implication, error) {
	subject := n.Children[0]
	var texts []value.Value
	for _, operand := range n.Children[1:] {
		if operand.Kind != calc.Fixed {
			return implication{}, nil
		}
		if operand.Value.Kind() != value.KindString {
			return implication{}, invalid(operand.Span, "LIKE takes a STRING, not a %s", operand.Value.Kind())
		}
		texts = append(texts, operand.Value)
	}
	pattern, err := calc.ParsePattern(nil, texts)
	prefix, rest := pattern.Prefix()
	if err != nil || prefix == "" || subject.Kind != calc.Attribute {
		return implication{}, source.At(n.Children[1].Span, err)
	}
	op := expr.BeginsWith
	if len(rest) == 0 {
		op = expr.Equal
	}
	test := expr.NewTest(op, storedAt(subject),
		p.slot(&calc.Node{Kind: calc.Fixed, Value: value.String(prefix), Span: n.Children[1].Span}))
	return implication{test, len(rest) == 0 || rest.MatchesAll()}, p.checkTest(test)
}
