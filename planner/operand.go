package planner

import (
	"strconv"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/suggest"
)

// place is where an operand stands, which decides the functions it may call.
type place uint8

const (
	inCondition place = iota + 1
	inUpdate
)

func lookUp(call *grammar.Call) (expr.Function, error) {
	var names []string
	for _, f := range expr.Functions {
		names = append(names, f.Name)
		if !strings.EqualFold(f.Name, call.Function.Text) {
			continue
		}
		if len(call.Arguments) != f.Arguments {
			return f, invalid(call.Function.Span(), "%s takes %s, not %d", f.Name, [...]string{1: "one argument", 2: "two arguments"}[f.Arguments], len(call.Arguments))
		}
		return f, nil
	}
	err := diag.New(diag.InvalidExpression, "there is no function %s", call.Function.Text).WithHint("the functions are %s", strings.Join(names, ", "))
	if closest, ok := suggest.Closest(call.Function.Text, names); ok {
		err.Hint = "did you mean " + closest + "?"
	}
	return expr.Function{}, source.At(call.Function.Span(), err)
}

func (p *planner) operand(tree *grammar.Operand, where place) (expr.Operand, error) {
	switch {
	case tree.Literal != nil:
		return p.literal(tree.Literal)
	case tree.Path != nil:
		p.noteQualified(tree.Path)
		path, err := pathOf(tree.Path)
		return expr.Operand{Form: expr.Stored, Path: path, Span: tree.Span()}, err
	}
	f, err := lookUp(tree.Call)
	if err != nil {
		return expr.Operand{}, err
	}
	switch {
	case f.Op != "":
		return expr.Operand{}, invalid(tree.Span(), "%s is a condition by itself, and gives no value", f.Name)
	case f.InUpdates() != (where == inUpdate):
		return expr.Operand{}, invalid(tree.Span(), "%s works only in %s", f.Name, [...]string{inCondition: "SET", inUpdate: "WHERE"}[where])
	}
	arguments := make([]expr.Operand, len(tree.Call.Arguments))
	for i := range arguments {
		arguments[i], err = p.operand(&tree.Call.Arguments[i], where)
		if err != nil {
			return expr.Operand{}, err
		}
	}
	return expr.NewCall(f.Form, tree.Span(), p.kindOf, arguments...)
}

func (p *planner) literal(tree *grammar.Literal) (expr.Operand, error) {
	_, err := plan.Evaluate(tree, p.statement.Values)
	p.literals = append(p.literals, tree)
	return expr.Operand{Form: expr.Literal, Slot: len(p.literals) - 1, Span: tree.Span}, err
}

func pathOf(tree *grammar.Path) (expr.Path, error) {
	path := expr.Path{Attribute: tree.Attribute.Text}
	if path.Attribute == "" {
		return path, invalid(tree.Span(), "an attribute's name cannot be empty; the empty string is ''")
	}
	for _, step := range tree.Steps {
		if step.Key != nil {
			path.Steps = append(path.Steps, expr.Step{Key: step.Key.Text})
			continue
		}
		position, err := strconv.ParseInt(step.Position, 10, 32)
		if err != nil {
			return path, invalid(tree.Span(), "a position in a list is a whole number from 0, not %s", step.Position)
		}
		path.Steps = append(path.Steps, expr.Step{Position: int(position), InList: true})
	}
	return path, source.At(tree.Span(), path.Check())
}
