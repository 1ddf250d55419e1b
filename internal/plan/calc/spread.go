package calc

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// Spread returns how the values of a constant expression differ from call to call.
// It reports false where only drawing it many times can tell, as with the time or with random_int(1, 9) % 4.
func (n *Node) Spread() (workload.Spread, bool) {
	if n.isAlwaysAlike() {
		return workload.Spread{Template: n.Value.String()}, n.Kind == Fixed
	}
	call := cmp.Or(n.Folded, n)
	if call.Kind != Call {
		return workload.Spread{}, false
	}
	varying := 0
	for _, argument := range call.Children {
		if !argument.isAlwaysAlike() {
			varying++
		}
	}

	switch name := call.Function.Name; {
	case call.Function.Random && varying == 0:
		return spreadOfDraw(call)
	case name == "||", varying == 1 && slices.Contains([]string{"+", "-", "*", "lpad", "from_epoch", "STRING", "NUMBER"}, name):
		// These keep different arguments apart.
		parts := []workload.Spread{{Template: name}}
		for _, argument := range call.Children {
			part, known := argument.Spread()
			if !known {
				return part, false
			}
			parts = append(parts, part)
		}
		return workload.Join(parts...), true
	}
	return workload.Spread{}, false
}

// isAlwaysAlike reports whether an expression, with those that it was folded from, uses neither chance nor the time.
func (n *Node) isAlwaysAlike() bool {
	n = cmp.Or(n.Folded, n)
	varies := n.Kind == Call && (n.Function.Random || n.Function.Name == "now")
	return !varies && !slices.ContainsFunc(n.Children, func(child *Node) bool { return !child.isAlwaysAlike() })
}

func spreadOfDraw(call *Node) (workload.Spread, bool) {
	argument := func(i int) int64 {
		n, _ := integerOf(call.Children[i].Value)
		return n
	}
	spread := workload.Spread{Template: "#"}
	switch call.Function.Name {
	case "random_int":
		spread.Axes = []workload.Axis{{Low: argument(0), High: argument(1)}}
	case "zipf":
		spread.Axes = []workload.Axis{{Low: 1, High: argument(0), Zipf: true}}
	case "pick_together": // its values are not drawn apart from others
		return spread, false
	case "pick":
		choices := map[value.Value]bool{}
		for _, choice := range call.Children {
			choices[choice.Value] = true
			spread.Template += choice.Value.String()
		}
		spread.Axes = []workload.Axis{{Low: 1, High: int64(len(call.Children))}}
		return spread, len(choices) == len(call.Children)
	default:
		spread.Fresh, spread.Unique = true, call.Function.Name == "uuid"
	}
	return spread, true
}
