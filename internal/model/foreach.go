package model

import (
	"slices"
	"strings"
)

const (
	loopPrefix = "Fn::ForEach::"
	// Limits on what all the loops of a template make, since nested loops multiply.
	maxLoopValues = 200_000
	maxLoopBytes  = maxFileBytes
)

// loopBudget counts what loops have made.
type loopBudget struct{ values, bytes int }

func (b *loopBudget) spent() bool { return b.values > maxLoopValues || b.bytes > maxLoopBytes }

// expandLoops replaces each Fn::ForEach among an object's members with the members that it makes.
func (r *reader) expandLoops(n *node) {
	if n == nil || !slices.ContainsFunc(n.children, isLoop) {
		return
	}
	members := n.children
	n.children, n.byName = nil, nil
	r.addExpanded(n, members)
	markRepeats(n)
	for _, member := range n.children {
		r.fail(member.repeated)
	}
}

func isLoop(n *node) bool { return strings.HasPrefix(n.name, loopPrefix) }

func (r *reader) addExpanded(to *node, members []*node) {
	for _, member := range members {
		if isLoop(member) {
			r.runLoop(to, member)
		} else {
			to.add(member.name, member)
		}
	}
}

func (r *reader) runLoop(to, loop *node) {
	if loop.shape != list || len(loop.children) != 3 || loop.children[0].shape != scalar ||
		loop.children[2].shape != object {
		r.fail(faultAt(loop.line, "%s must list an identifier, a collection and an object to repeat", loop.label()))
		return
	}
	var texts []string
	elements, err := r.template.elements(loop.children[1])
	if err == nil {
		texts, err = r.template.texts(elements)
	}
	if err != nil {
		r.doWithout(loop, "the collection of "+loop.label(), err, "what it makes is left out")
		return
	}
	for _, text := range texts {
		made := binding{loop.children[0].text, text, &r.loops}.copy(loop.children[2])
		if r.loops.spent() {
			r.fail(faultAt(loop.line, "Fn::ForEach makes more than %d values or %d MB", maxLoopValues,
				maxLoopBytes>>20))
		}
		if r.fault != nil {
			return
		}
		for _, member := range made.children {
			member.looped = true
		}
		r.addExpanded(to, made.children)
	}
}

// binding is a loop's identifier with one of its values.
type binding struct {
	identifier, text string
	budget           *loopBudget
}

// copy puts the value into names, into Ref and into the patterns of Fn::Sub.
func (b binding) copy(n *node) *node {
	b.budget.values++
	if len(n.children) == 1 && n.member("Ref").textOrEmpty() == b.identifier {
		return n.computed(b.text)
	}
	made := &node{shape: n.shape, text: n.text, line: n.line}
	if isSubPattern(n) {
		made.text = b.fill(n.text)
	}
	for _, child := range n.children {
		if b.budget.spent() {
			break
		}
		made.add(b.fill(child.name), b.copy(child))
	}
	return made
}

func isSubPattern(n *node) bool {
	return n.shape == scalar && (n.name == "Fn::Sub" || n.parent.name == "Fn::Sub" && n.parent.children[0] == n)
}

// fill replaces ${Name} with the value, and &{Name} with only its letters and digits.
func (b binding) fill(pattern string) string {
	braced := "{" + b.identifier + "}"
	uses := strings.Count(pattern, braced)
	b.budget.bytes += len(pattern) + uses*len(b.text)
	if uses == 0 || b.budget.spent() {
		return pattern
	}
	bare := strings.Join(strings.FieldsFunc(b.text, func(r rune) bool { return !isAlphanumeric(r) }), "")
	return strings.NewReplacer("$"+braced, b.text, "&"+braced, bare).Replace(pattern)
}
