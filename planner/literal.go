package planner

import (
	"slices"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/value"
)

// computes reports whether a literal has an expression in it, at any depth.
func computes(tree *grammar.Literal) bool {
	if tree.Computed != nil {
		return true
	}
	for i := range tree.Elements {
		if computes(&tree.Elements[i]) {
			return true
		}
	}
	return false
}

var containers = map[byte]*calc.Function{'[': calc.MakeList, '{': calc.MakeMap, '<': calc.MakeSet}

func (p *planner) literal(tree *grammar.Literal, where place) (*calc.Node, error) {
	if tree.Computed != nil {
		return p.expression(tree.Computed, where)
	}
	if !computes(tree) {
		v, err := plan.Evaluate(tree, p.statement.Values)
		built := &calc.Node{Kind: calc.Fixed, Value: v, Span: tree.Span}
		if p.written == nil {
			p.written = map[*calc.Node]*grammar.Literal{}
		}
		p.written[built] = tree
		return built, err
	}
	var parts []*calc.Node
	keys := map[string]bool{}
	for i := range tree.Elements {
		element := &tree.Elements[i]
		if tree.Open == '{' {
			key := plan.MapKey(element, p.statement.Values)
			if keys[key] {
				return nil, plan.RepeatedKey(element, key)
			}
			keys[key] = true
			parts = append(parts, &calc.Node{Kind: calc.Fixed, Value: value.String(key)})
		}
		part, err := p.literal(element, where)
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return p.apply(containers[tree.Open], tree.Span, where, parts...)
}

// slot returns the operand for a value that DynamoDB is sent.
func (p *planner) slot(fixed *calc.Node) expr.Operand {
	p.slots = append(p.slots, plan.Slot{Literal: p.written[fixed], Fixed: fixed.Value, Tree: fixed})
	p.oneOff = p.oneOff || p.written[fixed] == nil
	return expr.Operand{Form: expr.Literal, Slot: len(p.slots) - 1, Span: fixed.Span}
}

// kindOf returns the type of a literal operand, which is part of the statement's shape.
func (p *planner) kindOf(literal *expr.Operand) value.Kind { return p.slots[literal.Slot].Fixed.Kind() }

// finalSlots returns the slots without the values of those that each statement of the shape fills for itself.
func (p *planner) finalSlots() []plan.Slot {
	slots := slices.Clone(p.slots)
	for i := range slots {
		if slots[i].Literal != nil {
			slots[i].Fixed = value.Value{}
		}
	}
	return slots
}
