// Package calc computes what DynamoDB cannot: SQL's operators, functions and aggregates.
// Its trees are a type apart from package expr's, so that none can be sent to the service by mistake.
package calc

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// Kind is what sort of thing a Node is.
type Kind uint8

// The kinds. The last four are true or false.
const (
	Fixed     Kind = iota // Value
	Attribute             // the value at Path
	Call                  // Function of the Children
	Case                  // pairs of a condition and a result, and perhaps one more result
	Switch                // a subject, and then as a Case with values in place of conditions
	Aggregate             // Aggregator of Children[0], or of whole rows; a plan has it only in its grouping
	Grouped               // the group's key or aggregate at Position
	Cell                  // the row's column at Position
	And
	Or
	Not
	Test // Op of the Children
)

// Like is the one Op that DynamoDB lacks. Its operands are a text, a pattern and perhaps an escape character.
const Like expr.Op = "LIKE"

// Node is an expression.
type Node struct {
	Kind       Kind
	Value      value.Value
	Path       expr.Path
	Function   *Function
	Aggregator *Aggregator
	Distinct   bool // of an Aggregate
	Position   int
	Op         expr.Op
	Children   []*Node
	Span       source.Span
	Folded     *Node // the expression whose value a Fixed is, if it is not a literal

	test *expr.Condition // Op, with a slot for each child
}

// Unfolded returns the tree as it was written, with its expression in place of each value that has been worked out.
func (n *Node) Unfolded() *Node {
	written := *cmp.Or(n.Folded, n)
	written.Children = slices.Clone(written.Children)
	for i, child := range written.Children {
		written.Children[i] = child.Unfolded()
	}
	return &written
}

// NewTest returns the node that tests its operands.
func NewTest(op expr.Op, span source.Span, operands ...*Node) *Node {
	slots := make([]expr.Operand, len(operands))
	for i := range slots {
		slots[i].Slot = i
	}
	return &Node{Kind: Test, Op: op, Children: operands, Span: span, test: &expr.Condition{Op: op, Operands: slots}}
}

// Join returns the And or the Or of the terms, flattened. Of no terms it is nil.
func Join(kind Kind, terms []*Node) *Node {
	var flat []*Node
	for _, term := range terms {
		flat = append(flat, term.Split(kind)...)
	}
	switch len(flat) {
	case 0:
		return nil
	case 1:
		return flat[0]
	}
	return &Node{
		Kind: kind, Children: flat,
		Span: source.Span{First: flat[0].Span.First, End: flat[len(flat)-1].Span.End},
	}
}

// Split undoes Join.
func (n *Node) Split(kind Kind) []*Node {
	switch {
	case n == nil:
		return nil
	case n.Kind == kind:
		return n.Children
	}
	return []*Node{n}
}

// Negated returns the opposite of a condition.
func (n *Node) Negated() *Node {
	if n.Kind == Not {
		return n.Children[0]
	}
	return &Node{Kind: Not, Children: []*Node{n}, Span: n.Span}
}

// Find returns the first node of the tree, which may be nil, that matches.
func (n *Node) Find(matches func(*Node) bool) *Node {
	if n == nil || matches(n) {
		return n
	}
	for _, child := range n.Children {
		if found := child.Find(matches); found != nil {
			return found
		}
	}
	return nil
}

// First returns the first node of a kind in the tree, or nil.
func (n *Node) First(kind Kind) *Node { return n.Find(func(n *Node) bool { return n.Kind == kind }) }

// IsConstant reports whether the tree has one value, whatever the row and however often it is evaluated.
func (n *Node) IsConstant() bool {
	return n.Find(func(n *Node) bool {
		return n.Kind == Attribute || n.Kind == Aggregate || n.Kind == Grouped ||
			n.Kind == Cell || n.Kind == Call && n.Function.Random
	}) == nil
}

// IsRandom reports whether the tree draws a value each time that it is evaluated.
func (n *Node) IsRandom() bool {
	return n.Find(func(n *Node) bool { return n.Kind == Call && n.Function.Random }) != nil
}

// Name returns the top-level attribute that the node is, or "".
func (n *Node) Name() string {
	if n.Kind != Attribute || len(n.Path.Steps) > 0 {
		return ""
	}
	return n.Path.Attribute
}

// Attributes returns the top-level attributes that some trees read, sorted.
func Attributes(trees ...*Node) []string {
	var names []string
	for _, tree := range trees {
		tree.Find(func(n *Node) bool {
			if n.Kind == Attribute {
				names = append(names, n.Path.Attribute)
			}
			return false
		})
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Equal reports whether two trees are the same expression.
func (n *Node) Equal(other *Node) bool {
	return n.Kind == other.Kind && n.Value == other.Value && n.Path.Equal(other.Path) && n.Function == other.Function &&
		n.Aggregator == other.Aggregator && n.Distinct == other.Distinct &&
		n.Position == other.Position && n.Op == other.Op &&
		slices.EqualFunc(n.Children, other.Children, (*Node).Equal)
}
