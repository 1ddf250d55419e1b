package model

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// variableStart tells a Serverless variable from the ${Name} and ${AWS::Region} of Fn::Sub.
var variableStart = regexp.MustCompile(`\$\{\s*[a-z][A-Za-z0-9.-]*(\(|:[^:])`)

// resolve replaces the variables in a scalar. One that stands alone may give a list or an object.
func (v *variables) resolve(n *node) (*node, error) {
	if v == nil || n.shape != scalar || !variableStart.MatchString(n.text) {
		return n, nil
	}
	if len(n.text) > maxTextBytes {
		return nil, errTooLong
	}
	var result strings.Builder
	for rest := n.text; result.Len() <= maxTextBytes; {
		start := variableStart.FindStringIndex(rest)
		if start == nil {
			return n.computed(result.String() + rest), nil
		}
		choices, after, closed := cutChoices(rest[start[0]+len("${"):])
		if !closed {
			return nil, fmt.Errorf("%s has no closing brace", brief(rest[start[0]:]))
		}
		found, err := v.firstOf(n, choices)
		switch alone := rest == n.text && start[0] == 0 && after == ""; {
		case err != nil:
			return nil, err
		case found.shape != scalar && alone:
			return found, nil
		case found.shape != scalar:
			return nil, fmt.Errorf("${%s} is %s, where text is needed", brief(choices[0]), found.shape)
		}
		result.WriteString(rest[:start[0]] + found.text)
		rest = after
	}
	return nil, errTooLong
}

// cutChoices splits a variable at its own commas, up to its closing brace.
func cutChoices(text string) (choices []string, after string, closed bool) {
	var quote rune
	depth, start := 0, 0
	for i, r := range text {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '\'' || r == '"':
			quote = r
		case depth == 0 && (r == ',' || r == '}'):
			choices = append(choices, strings.TrimSpace(text[start:i]))
			start = i + 1
			if r == '}' {
				return choices, text[start:], true
			}
		case r == '{' || r == '(':
			depth++
		case r == '}' || r == ')':
			depth--
		}
	}
	return nil, "", false
}

// firstOf returns the first of a variable's choices that has a value. If none has, the error is the first one's.
func (v *variables) firstOf(at *node, choices []string) (*node, error) {
	defer v.leave()
	if err := v.enter(); err != nil {
		return nil, fmt.Errorf("${%s} refers to itself, or %w", brief(choices[0]), err)
	}
	var first, doubt error
	for _, choice := range choices {
		found, err := v.choice(at, choice)
		if err == nil {
			if doubt != nil {
				v.warn(at, "%v, so its default is used%s", doubt, advice(doubt))
			}
			return found, nil
		}
		if remedy(err) == "" {
			return nil, err
		}
		if first == nil {
			first = err
		}
		if _, certain := errors.AsType[absentError](err); !certain && doubt == nil {
			doubt = err
		}
	}
	return nil, first
}

func (v *variables) choice(at *node, text string) (*node, error) {
	if last := len(text) - 1; last > 0 && (text[0] == '\'' || text[0] == '"') && text[last] == text[0] {
		return v.resolve(at.computed(text[1:last]))
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil || text == "true" || text == "false" {
		return at.computed(text), nil
	}
	if text == "null" {
		return &node{shape: null}, nil
	}
	inner, err := v.resolve(at.computed(text))
	if err != nil || strings.HasPrefix(text, "${") {
		return inner, err
	}
	return v.lookUp(at, inner.text)
}
