package calc

import (
	"cmp"
	"slices"
	"strings"
)

// String writes the tree as a statement would. A Grouped or a Cell has what it stands for as its Value's text.
func (n *Node) String() string {
	if n == nil {
		return ""
	}
	parts := make([]string, len(n.Children))
	for i, child := range n.Children {
		parts[i] = child.String()
		if n.needsParentheses(child) {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	switch n.Kind {
	case Fixed:
		return n.Value.String()
	case Attribute:
		return n.Path.String()
	case Grouped, Cell:
		return n.Value.Text()
	case Call:
		return n.formatCall(parts)
	case Case:
		return "CASE" + formatBranches(parts)
	case Switch:
		return "CASE " + parts[0] + formatBranches(parts[1:])
	case Aggregate:
		if n.Distinct {
			return n.Aggregator.Name + "(DISTINCT " + parts[0] + ")"
		}
		return n.Aggregator.Name + "(" + cmp.Or(strings.Join(parts, ""), "*") + ")"
	case And:
		return strings.Join(parts, " AND ")
	case Or:
		return strings.Join(parts, " OR ")
	case Not:
		return "NOT " + parts[0]
	case Test:
	}
	if n.Op == Like && len(parts) > 2 {
		return parts[0] + " LIKE " + parts[1] + " ESCAPE " + parts[2]
	}
	return n.Op.Format(parts)
}

// Binding returns how tightly an operator holds its operands.
func Binding(operator string) int {
	switch operator {
	case "||":
		return 1
	case "+", "-":
		return 2
	}
	return 3
}

// binding is Binding for any node: lowest for the logical operators, and highest for what has brackets of its own.
func (n *Node) binding() int {
	switch {
	case n.Kind >= And:
		return [...]int{Or: -3, And: -2, Not: -1, Test: 0}[n.Kind]
	case n.Kind == Call && n.Function == Negate:
		return 4
	case n.Kind == Call && Operators[n.Function.Name] != nil:
		return Binding(n.Function.Name)
	}
	return 5
}

func (n *Node) needsParentheses(child *Node) bool {
	inner, outer := child.binding(), n.binding()
	if outer == 5 {
		return inner <= 0 && n.Kind != Case
	}
	return inner < outer || inner == outer && (child != n.Children[0] || len(n.Children) == 1 || n.Kind == Test)
}

func (n *Node) formatCall(parts []string) string {
	list := strings.Join(parts, ", ")
	switch f := n.Function; f {
	case Negate:
		return "-" + list
	case CastToString, CastToNumber:
		return "CAST(" + list + " AS " + f.Name + ")"
	case MakeList:
		return "[" + list + "]"
	case MakeSet:
		return "<<" + list + ">>"
	case MakeMap:
		var entries []string
		for pair := range slices.Chunk(parts, 2) {
			entries = append(entries, pair[0]+": "+pair[1])
		}
		return "{" + strings.Join(entries, ", ") + "}"
	case Operators[f.Name]:
		return parts[0] + " " + f.Name + " " + parts[1]
	default:
		return f.Name + "(" + list + ")"
	}
}

func formatBranches(parts []string) (text string) {
	for ; len(parts) > 1; parts = parts[2:] {
		text += " WHEN " + parts[0] + " THEN " + parts[1]
	}
	if len(parts) > 0 {
		text += " ELSE " + parts[0]
	}
	return text + " END"
}
