package planner

import (
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// maxOperations limits the operators and calls of one statement.
const maxOperations = 10_000

// place is where an expression stands, which decides what it may hold.
type place struct {
	name       string // for messages
	aggregates bool
	drawsOnce  bool // whether a random function is worked out once for the statement, and not for each row
}

var (
	inWhere     = place{name: "WHERE", drawsOnce: true}
	inSet       = place{name: "SET"}
	inValues    = place{name: "VALUES", drawsOnce: true}
	inSeries    = place{name: "generate_series", drawsOnce: true}
	inGroupBy   = place{name: "GROUP BY"}
	inAggregate = place{name: "another aggregate"}
	inOutput    = place{name: "SELECT", aggregates: true}
	inHaving    = place{name: "HAVING", aggregates: true, drawsOnce: true}
)

func invalid(span source.Span, format string, args ...any) error {
	return source.At(span, diag.New(diag.InvalidExpression, format, args...))
}

// expression builds an operand's tree, and works out the parts of it that are the same for every row.
func (p *planner) expression(tree *grammar.Operand, where place) (*calc.Node, error) {
	first, err := p.term(&tree.First, where)
	if err != nil {
		return nil, err
	}
	built, _, err := p.applyOperators(first, tree.Rest, 0, where)
	return built, err
}

// applyOperators joins to left the operations that bind more tightly than a level, and returns those that remain.
func (p *planner) applyOperators(
	left *calc.Node, rest []grammar.Operation, level int, where place,
) (*calc.Node, []grammar.Operation, error) {
	for len(rest) > 0 && calc.Binding(rest[0].Operator) > level {
		operator := rest[0].Operator
		right, err := p.term(&rest[0].Term, where)
		if err != nil {
			return nil, nil, err
		}
		right, rest, err = p.applyOperators(right, rest[1:], calc.Binding(operator), where)
		if err != nil {
			return nil, nil, err
		}
		span := source.Span{First: left.Span.First, End: right.Span.End}
		left, err = p.apply(calc.Operators[operator], span, where, left, right)
		if err != nil {
			return nil, nil, err
		}
	}
	return left, rest, nil
}

// apply returns a call, or its value if that is known already.
// A call that fails is left for when, and if, it is needed.
func (p *planner) apply(f *calc.Function, span source.Span, where place, arguments ...*calc.Node) (*calc.Node, error) {
	p.operations++
	if p.operations > maxOperations {
		return nil, source.At(span, diag.New(diag.TooComplex, "a statement has at most %d operators and functions",
			maxOperations))
	}
	call := &calc.Node{Kind: calc.Call, Function: f, Children: arguments, Span: span}
	if f.Random && !where.drawsOnce ||
		slices.ContainsFunc(arguments, func(n *calc.Node) bool { return n.Kind != calc.Fixed }) {
		return call, nil
	}
	return p.folded(call)
}

func (p *planner) folded(constant *calc.Node) (*calc.Node, error) {
	p.oneOff = true
	v, err := p.Calc.Eval(constant, &calc.Row{}, calc.Strict)
	if err != nil {
		return constant, p.Calc.Context.Err()
	}
	p.foldedBytes += len(v.Text())
	if p.foldedBytes > maxFoldedBytes {
		return nil, source.At(constant.Span, diag.New(diag.TooComplex,
			"the values that a statement works out once take at most %d MB", maxFoldedBytes>>20))
	}
	return &calc.Node{Kind: calc.Fixed, Value: v, Span: constant.Span, Folded: constant}, nil
}

// maxFoldedBytes is several times what the longest statement could spell out.
const maxFoldedBytes = 64 << 20

func (p *planner) term(tree *grammar.Term, where place) (built *calc.Node, err error) {
	switch {
	case tree.Literal != nil:
		built, err = p.literal(tree.Literal, where)
	case tree.Path != nil:
		built, err = p.attribute(tree.Path)
	case tree.Call != nil:
		built, err = p.call(tree.Call, tree.Span(), where)
	case tree.Case != nil:
		built, err = p.choice(tree.Case, tree.Span(), where)
	case tree.Cast != nil:
		built, err = p.cast(tree.Cast, tree.Span(), where)
	case loneOperand(tree.Group) != nil:
		built, err = p.expression(loneOperand(tree.Group), where)
	default:
		built, err = p.condition(tree.Group, where)
	}
	if err != nil || !tree.Negated {
		return built, err
	}
	return p.apply(calc.Negate, tree.Span(), where, built)
}

// loneOperand returns the operand that is all there is to a condition, or nil.
func loneOperand(tree *grammar.Condition) *grammar.Operand {
	if len(tree.Or) > 1 || len(tree.Or[0].And) > 1 {
		return nil
	}
	switch only := tree.Or[0].And[0]; {
	case only.Group != nil:
		return loneOperand(only.Group)
	case only.Test != nil && isBare(only.Test):
		return &only.Test.Left
	}
	return nil
}

func (p *planner) attribute(tree *grammar.Path) (*calc.Node, error) {
	p.noteName(tree)
	path, err := pathOf(tree)
	return &calc.Node{Kind: calc.Attribute, Path: path, Span: tree.Span()}, err
}

func pathOf(tree *grammar.Path) (expr.Path, error) {
	path := expr.Path{Attribute: tree.Attribute.Text}
	if path.Attribute == "" {
		return path, invalid(tree.Span(), "an attribute's name cannot be empty; the empty string is ''")
	}
	for _, written := range tree.Steps {
		var step expr.Step
		switch {
		case written.Key != nil:
			step.Key = written.Key.Text
		case written.Quoted != "":
			step.Key, _ = grammar.Unquote(written.Quoted) // the statement has been read
		default:
			position, err := strconv.ParseInt(written.Position, 10, 32)
			if err != nil {
				return path, invalid(tree.Span(), "a position in a list is a whole number from 0, not %s",
					written.Position)
			}
			step = expr.Step{Position: int(position), InList: true}
		}
		path.Steps = append(path.Steps, step)
	}
	return path, source.At(tree.Span(), path.Check())
}

func (p *planner) choice(tree *grammar.Case, span source.Span, where place) (*calc.Node, error) {
	built := &calc.Node{Kind: calc.Case, Span: span}
	for i := range tree.Branches {
		when, err := p.when(tree.Subject, &tree.Branches[i].Condition, where)
		if err != nil {
			return nil, err
		}
		then, err := p.expression(&tree.Branches[i].Then, where)
		if err != nil {
			return nil, err
		}
		built.Children = append(built.Children, when, then)
	}
	if tree.Else != nil {
		otherwise, err := p.expression(tree.Else, where)
		if err != nil {
			return nil, err
		}
		built.Children = append(built.Children, otherwise)
	}
	if tree.Subject != nil {
		return p.caseOfSubject(built, tree.Subject, where)
	}
	if built.IsConstant() {
		return p.folded(built)
	}
	return built, nil
}

// when returns a branch's condition or, in a CASE with a subject, the value to compare that with.
func (p *planner) when(subject *grammar.Operand, tree *grammar.Condition, where place) (*calc.Node, error) {
	if subject == nil {
		return p.condition(tree, where)
	}
	if loneOperand(tree) == nil {
		return nil, invalid(tree.Span(), "after CASE and a value, WHEN takes a value; for a condition, write CASE WHEN")
	}
	return p.expression(loneOperand(tree), where)
}

func (p *planner) caseOfSubject(built *calc.Node, tree *grammar.Operand, where place) (*calc.Node, error) {
	subject, err := p.expression(tree, where)
	if err != nil {
		return nil, err
	}
	built.Kind, built.Children = calc.Switch, slices.Insert(built.Children, 0, subject)
	if built.IsConstant() {
		return p.folded(built)
	}
	return built, nil
}

func (p *planner) cast(tree *grammar.Cast, span source.Span, where place) (*calc.Node, error) {
	operand, err := p.expression(&tree.Value, where)
	if err != nil {
		return nil, err
	}
	switch kind, _ := kindOfType(&tree.Type); {
	case kind == value.KindString:
		return p.apply(calc.CastToString, span, where, operand)
	case kind == value.KindNumber && strings.Contains(strings.ToUpper(tree.Type.Name), "INT"):
		return nil, source.At(tree.Type.Span(),
			diag.New(diag.InvalidExpression, "there is one type of number, so a CAST does not round").
				WithHint("use round(CAST(x AS NUMBER)), or floor"))
	case kind == value.KindNumber:
		return p.apply(calc.CastToNumber, span, where, operand)
	}
	return nil, invalid(tree.Type.Span(), "CAST makes a STRING or a NUMBER")
}

// keep notes that the plan will hold some trees, and so the values in them.
func (p *planner) keep(trees ...*calc.Node) {
	for _, tree := range trees {
		p.oneOff = p.oneOff || tree.First(calc.Fixed) != nil
	}
}

// constant returns the value of an expression that may name no attribute.
func (p *planner) constant(tree *calc.Node, where place) (value.Value, error) {
	if named := tree.First(calc.Attribute); named != nil {
		return value.Value{}, source.At(named.Span,
			diag.New(diag.Syntax, "%s names an attribute, and %s has no item to take it from", named, where.name).
				WithHint("a string takes single quotes: %s", quote.String(named.Path.Attribute)))
	}
	p.oneOff = true
	return p.Calc.Eval(tree, &calc.Row{}, calc.Strict)
}
