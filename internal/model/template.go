package model

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Limits on evaluation, since functions can multiply text and conditions can be circular.
const (
	maxCalls     = 100_000 // in a whole template; each entry of a list that one reads or makes counts too
	maxCallDepth = 100
	maxTextBytes = 4096
)

// dynamicReference starts text that CloudFormation replaces, wherever it stands.
const dynamicReference = "{{resolve:"

// template evaluates CloudFormation's intrinsic functions as they would be in a
// stack with the given or default parameters. Its errors say what could not be known.
type template struct {
	nesting
	parameters, mappings, conditions, resources *node
	given                                       *givenValues
	includes                                    *includes
	variables                                   *variables // nil if the file cannot be part of a Serverless service
	calls, mostCalls, depth                     int
	symbolic                                    bool // whether a symbol may stand for what only AWS knows
}

func (r *reader) newTemplate() *template {
	t := &template{given: r.given, includes: &r.includes, mostCalls: maxCalls}
	if r.comparing {
		t.mostCalls *= maxCompared / maxTables
	}
	return t
}

// evaluate returns what n stands for. The children of the result may still be calls.
func (t *template) evaluate(n *node) (*node, error) {
	n, err := t.variables.resolve(n)
	if err != nil {
		return nil, err
	}
	if n.shape == object && len(n.children) == 1 {
		if function := n.children[0].name; function == "Ref" || function == "Condition" ||
			strings.HasPrefix(function, "Fn::") && !isLoop(n.children[0]) {
			return t.call(n, function, n.children[0])
		}
	}
	if n.shape == scalar && strings.Contains(n.text, dynamicReference) {
		return t.withoutDynamicReferences(n)
	}
	return n, nil
}

// enter counts a call, which leave must end.
func (t *template) enter() error {
	t.calls++
	t.depth++
	switch {
	case t.depth > maxCallDepth:
		return fmt.Errorf("functions call each other more than %d levels deep", maxCallDepth)
	case t.calls > t.mostCalls:
		return fmt.Errorf("the template takes more than %d calls of functions", t.mostCalls)
	}
	return nil
}

func (t *template) leave() { t.depth-- }

func (t *template) misplaced(n *node, found shape, needed string) error {
	_, line := t.includes.locate(n.line)
	return fmt.Errorf("line %d has %s where %s is needed", line, found, needed)
}

func (t *template) call(at *node, function string, argument *node) (*node, error) {
	defer t.leave()
	if err := t.enter(); err != nil {
		return nil, err
	}
	// The other functions decide by their arguments, which a symbol does not tell.
	symbolic := t.symbolic
	t.symbolic = symbolic && slices.Contains([]string{"Ref", "Fn::GetAtt", "Fn::ImportValue", "Fn::Join", "Fn::Sub"},
		function)
	result, err := t.apply(at, function, argument)
	t.symbolic = symbolic
	if err != nil {
		return nil, err
	}
	return t.evaluate(result)
}

func (t *template) apply(at *node, function string, argument *node) (*node, error) {
	arguments := argument.children
	if argument.shape != list {
		arguments = []*node{argument}
	}
	var text string
	var err error
	switch count := len(arguments); {
	case function == "Ref" && count == 1:
		return t.reference(at, arguments[0])
	case function == "Fn::ImportValue" || function == "Fn::GetAtt":
		return t.outside(at, function, arguments)
	case function == "Fn::FindInMap" && (count == 3 || count == 4):
		return t.findInMap(arguments[:3], arguments[count-1].member("DefaultValue"))
	case function == "Fn::If" && count == 3:
		return t.choose(arguments[0], arguments[1], arguments[2])
	case function == "Fn::Select" && count == 2:
		return t.pick(arguments[0], arguments[1])
	case function == "Fn::Split" && count == 2:
		return t.split(at, arguments)
	case function == "Fn::Join" && count == 2:
		text, err = t.join(arguments[0], arguments[1])
	case function == "Fn::Sub" && (count == 1 || count == 2):
		text, err = t.substitute(arguments[0], arguments[count-1])
	default:
		var holds bool
		holds, err = t.test(function, arguments)
		text = strconv.FormatBool(holds)
	}
	return at.computed(text), err
}

var errTooLong = errors.New("a function's text is over the limit of 4 KB")

func (t *template) text(n *node) (string, error) {
	found, err := t.evaluate(n)
	switch {
	case err != nil:
		return "", err
	case found.shape != scalar:
		return "", t.misplaced(n, found.shape, "text")
	case len(found.text) > maxTextBytes:
		return "", errTooLong
	}
	return found.text, nil
}

func (t *template) texts(nodes []*node) ([]string, error) {
	texts := make([]string, len(nodes))
	for i, n := range nodes {
		var err error
		texts[i], err = t.text(n)
		if err != nil {
			return nil, err
		}
	}
	return texts, nil
}

func (t *template) elements(n *node) ([]*node, error) {
	found, err := t.evaluate(n)
	if err != nil {
		return nil, err
	}
	if found.shape != list {
		return nil, t.misplaced(n, found.shape, "a list")
	}
	return found.children, nil
}

func (t *template) list(at *node, texts []string) *node {
	t.calls += len(texts)
	n := at.computed("")
	n.shape = list
	for _, text := range texts {
		n.add("", at.computed(text))
	}
	return n
}

func (t *template) findInMap(path []*node, fallback *node) (*node, error) {
	keys, err := t.texts(path)
	if err != nil {
		return nil, err
	}
	found := t.mappings.member(keys[0]).member(keys[1]).member(keys[2])
	name := brief(strings.Join(keys, "."))
	switch {
	case found == nil && fallback == nil:
		return nil, fmt.Errorf("there is no %s in Mappings", name)
	case found == nil:
		return fallback, nil
	case found.shape == object || slices.ContainsFunc(found.children, func(n *node) bool { return n.shape != scalar }):
		return nil, fmt.Errorf("%s in Mappings is neither text nor a list of texts", name)
	}
	t.calls += len(found.children)
	return found, nil
}

func (t *template) pick(index, from *node) (*node, error) {
	text, err := t.text(index)
	if err != nil {
		return nil, err
	}
	elements, err := t.elements(from)
	if err != nil {
		return nil, err
	}
	i, err := strconv.Atoi(text)
	if err != nil || i < 0 || i >= len(elements) {
		return nil, fmt.Errorf("a list of %d has no entry %s to select", len(elements), brief(text))
	}
	return elements[i], nil
}

func (t *template) split(at *node, arguments []*node) (*node, error) {
	texts, err := t.texts(arguments)
	if err != nil {
		return nil, err
	}
	return t.list(at, strings.Split(texts[1], texts[0])), nil
}

func (t *template) join(separator, parts *node) (string, error) {
	between, err := t.text(separator)
	if err != nil {
		return "", err
	}
	elements, err := t.elements(parts)
	if err != nil {
		return "", err
	}
	t.calls += len(elements)
	var joined []string
	size := 0
	for _, element := range elements {
		found, err := t.evaluate(element)
		if err != nil {
			return "", err
		}
		if found.shape == null {
			continue
		}
		text, err := t.text(found)
		if err != nil {
			return "", err
		}
		size += len(between) + len(text)
		if size > maxTextBytes {
			return "", errTooLong
		}
		joined = append(joined, text)
	}
	return strings.Join(joined, between), nil
}

// substitute replaces each ${Name} with a variable or a parameter; ${!Name} stands for itself.
func (t *template) substitute(pattern, variables *node) (string, error) {
	rest, err := t.text(pattern)
	var result strings.Builder
	for err == nil {
		before, after, opened := strings.Cut(rest, "${")
		name, after, closed := strings.Cut(after, "}")
		if !opened || !closed {
			return result.String() + rest, nil
		}
		var text string
		if literal, escaped := strings.CutPrefix(name, "!"); escaped {
			text = "${" + literal + "}"
		} else if variable := variables.member(name); variable != nil {
			t.calls++
			text, err = t.text(variable)
		} else {
			call, function := &node{shape: object, line: pattern.line}, "Ref"
			if strings.Contains(name, ".") && t.parameters.member(name) == nil {
				function = "Fn::GetAtt"
			}
			call.add(function, pattern.computed(name))
			text, err = t.text(call)
		}
		result.WriteString(before + text)
		rest = after
		if result.Len() > maxTextBytes {
			err = errTooLong
		}
	}
	return "", err
}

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
	known := []string{
		"Ref", "Condition", "Fn::And", "Fn::Equals", "Fn::FindInMap", "Fn::If", "Fn::Join", "Fn::Not", "Fn::Or",
		"Fn::Select", "Fn::Split", "Fn::Sub",
	}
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
