package model

import (
	"fmt"
	"slices"
	"strings"
)

// condition reports whether the named entry of Conditions holds.
func (t *template) condition(name string) (bool, error) {
	definition := t.conditions.member(name)
	if definition == nil {
		return false, fmt.Errorf("there is no %s in Conditions", brief(name))
	}
	return t.holds(definition)
}

func (t *template) holds(n *node) (bool, error) {
	text, err := t.text(n)
	return strings.EqualFold(text, "true"), err
}

func (t *template) choose(name, then, otherwise *node) (*node, error) {
	text, err := t.text(name)
	if err != nil {
		return nil, err
	}
	holds, err := t.condition(text)
	if holds {
		return then, err
	}
	return otherwise, err
}

// test applies a function of conditions. It is the last to be tried, so it also refuses all others.
func (t *template) test(function string, arguments []*node) (bool, error) {
	const mostOperands = 10
	switch count := len(arguments); {
	case function == "Condition" && count == 1:
		return t.condition(arguments[0].text)
	case function == "Fn::Equals" && count == 2:
		texts, err := t.texts(arguments)
		return err == nil && texts[0] == texts[1], err
	case function == "Fn::Not" && count == 1:
		holds, err := t.holds(arguments[0])
		return !holds, err
	case (function == "Fn::And" || function == "Fn::Or") && count <= mostOperands:
		return t.combine(function, arguments)
	}
	known := []string{"Ref", "Condition", "Fn::And", "Fn::Equals", "Fn::FindInMap", "Fn::If", "Fn::Join", "Fn::Not", "Fn::Or", "Fn::Select", "Fn::Split", "Fn::Sub"}
	if slices.Contains(known, function) {
		return false, fmt.Errorf("%s has the wrong number of arguments", function)
	}
	call := brief(function)
	for _, argument := range arguments[:min(len(arguments), 2)] {
		if argument.shape == scalar {
			call += " " + brief(argument.text)
		}
	}
	return false, fmt.Errorf("%s is known only in AWS", call)
}

// combine applies Fn::And or Fn::Or. One decisive operand settles
// it, even if another cannot be resolved.
func (t *template) combine(function string, operands []*node) (bool, error) {
	decisive := function == "Fn::Or"
	var unresolved error
	for _, operand := range operands {
		holds, err := t.holds(operand)
		if err != nil {
			unresolved = err
		} else if holds == decisive {
			return decisive, nil
		}
	}
	return !decisive, unresolved
}
