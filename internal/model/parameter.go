package model

import (
	"fmt"
	"slices"
	"strings"
)

// reference applies Ref.
func (t *template) reference(at, target *node) (*node, error) {
	name, err := t.text(target)
	if err != nil {
		return nil, err
	}
	if name == "AWS::NoValue" {
		return &node{shape: null}, nil
	}
	parameter := t.parameters.member(name)
	kind := parameter.member("Type").textOrEmpty()
	if given := t.given.node(at, name); given != nil {
		if given.shape != scalar {
			return given, nil
		}
		if err := checkAllowed(parameter, given.text); err != nil && !isListType(kind) {
			return nil, err
		}
		return t.parameterValue(at, kind, given.text), nil
	}
	fallback := parameter.member("Default")
	switch {
	case strings.HasPrefix(name, "AWS::"):
		return nil, unknown(name, "%s is known only in AWS", brief(name))
	case parameter == nil:
		return nil, unknown(name, "%s is not a parameter", brief(name))
	case strings.HasPrefix(kind, "AWS::SSM::Parameter::Value"): // its Default is a name in Parameter Store
		return nil, unknown(name, "the parameter %s is known only in AWS", brief(name))
	case fallback == nil || fallback.shape == null:
		return nil, unknown(name, "the parameter %s has no Default", brief(name))
	}
	text, err := t.text(fallback)
	return t.parameterValue(at, kind, text), err
}

func checkAllowed(parameter *node, text string) error {
	allowed := parameter.member("AllowedValues")
	if allowed == nil || slices.ContainsFunc(allowed.children, func(n *node) bool { return n.text == text }) {
		return nil
	}
	return fmt.Errorf("%s is not among the AllowedValues of %s", brief(text), parameter.label())
}

func isListType(kind string) bool {
	return strings.Contains(kind, "CommaDelimitedList") || strings.Contains(kind, "List<")
}

func (t *template) parameterValue(at *node, kind, text string) *node {
	if !isListType(kind) {
		return at.computed(text)
	}
	parts := strings.Split(text, ",")
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	return t.list(at, parts)
}

// outside applies Fn::ImportValue or Fn::GetAtt, whose values only WITH can give.
func (t *template) outside(at *node, function string, arguments []*node) (*node, error) {
	texts, err := t.texts(arguments)
	if err != nil {
		return nil, err
	}
	name := strings.Join(texts, ".")
	if given := t.given.node(at, name); given != nil {
		return given, nil
	}
	return nil, unknown(name, "%s %s is known only in AWS", function, brief(strings.Join(texts, " ")))
}

// withoutDynamicReferences replaces each {{resolve:service:key}} with what WITH gives for service:key.
func (t *template) withoutDynamicReferences(n *node) (*node, error) {
	parts := strings.Split(n.text, dynamicReference)
	for i := 1; i < len(parts); i++ {
		name, rest, _ := strings.Cut(parts[i], "}}")
		given := t.given.node(n, name)
		if given == nil || given.shape != scalar {
			return nil, unknown(name, "%s is known only in AWS", brief(n.text))
		}
		parts[i] = given.text + rest
	}
	return n.computed(strings.Join(parts, "")), nil
}
