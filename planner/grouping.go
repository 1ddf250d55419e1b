package planner

import (
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// planGrouping finds the keys and aggregates, and makes all that comes after them refer to those.
func (s *selection) planGrouping() error {
	having, err := s.condition(s.tree.Having, inHaving)
	if err != nil {
		return err
	}
	aggregates := slices.ContainsFunc(s.trees(), func(tree *calc.Node) bool {
		return tree.First(calc.Aggregate) != nil
	})
	if !aggregates && having == nil && s.tree.Group == nil {
		return nil
	}
	if s.Star {
		return invalid(s.tree.Outputs[0].Span(),
			"* gives the attributes of one item, and a group has many; for one item of each, use DISTINCT ON")
	}
	g := grouper{selection: s, Grouping: &plan.Grouping{}}
	for i := range s.tree.Group {
		if err := g.addKey(&s.tree.Group[i]); err != nil {
			return err
		}
	}
	if len(g.Keys) == 0 {
		s.Order = nil // there is one row
	}
	err = g.regroupAll(having)
	s.Grouping = g.Grouping
	return err
}

// grouper rewrites expressions of items as expressions of groups.
type grouper struct {
	*selection
	*plan.Grouping
	aliases []*calc.Node // the columns, once they are rewritten
}

func (g *grouper) addKey(tree *grammar.Operand) error {
	if len(g.Keys) == maxColumns {
		return tooMany(tree.Span(), "terms in GROUP BY")
	}
	column, err := g.columnNamedBy(tree)
	if err != nil {
		return err
	}
	if column >= 0 && g.Columns[column].First(calc.Aggregate) == nil {
		g.Keys = append(g.Keys, g.Columns[column])
		return nil
	}
	if column >= 0 && tree.Path == nil {
		return invalid(tree.Span(), "this column is an aggregate, so it cannot stand in GROUP BY")
	}
	key, err := g.expression(tree, inGroupBy)
	g.Keys = append(g.Keys, key)
	return err
}

func (g *grouper) regroupAll(having *calc.Node) (err error) {
	for i := range g.Columns {
		g.Columns[i], err = g.regroup(g.Columns[i])
		if err != nil {
			return err
		}
	}
	g.aliases = g.Columns
	if having != nil {
		g.Having, err = g.regroup(having)
		if err != nil {
			return err
		}
	}
	for i := range g.Order {
		g.Order[i].Value, err = g.regroup(g.Order[i].Value)
		if err != nil {
			return err
		}
	}
	for i := 0; g.Distinct != nil && i < len(g.Distinct.Keys); i++ {
		g.Distinct.Keys[i], err = g.regroup(g.Distinct.Keys[i])
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *grouper) regroup(n *calc.Node) (*calc.Node, error) {
	grouped := func(position int) *calc.Node {
		return &calc.Node{Kind: calc.Grouped, Position: position, Value: value.String(n.String()), Span: n.Span}
	}
	if key := slices.Index(g.Keys, n); key >= 0 { // two keys may be written alike, and yet be drawn apart
		return grouped(key), nil
	}
	if key := slices.IndexFunc(g.Keys, n.Equal); key >= 0 {
		return grouped(key), nil
	}
	switch n.Kind {
	case calc.Aggregate:
		known := slices.IndexFunc(g.Aggregates, n.Equal)
		if known < 0 || n.IsRandom() {
			known = len(g.Aggregates)
			g.Aggregates = append(g.Aggregates, n)
		}
		return grouped(len(g.Keys) + known), nil
	case calc.Attribute:
		if column := slices.Index(g.Names, n.Name()); column >= 0 && g.aliases != nil {
			return g.aliases[column], nil
		}
		return nil, source.At(n.Span, diag.New(diag.InvalidExpression, "%s can differ between the items of a group", n).
			WithHint("add it to GROUP BY, or take an aggregate of it, such as MAX(%s)", n))
	}
	rewritten := *n
	rewritten.Children = make([]*calc.Node, len(n.Children))
	for i, child := range n.Children {
		var err error
		rewritten.Children[i], err = g.regroup(child)
		if err != nil {
			return nil, err
		}
	}
	return &rewritten, nil
}

// endOf is where in a partition an aggregate of its sort key is found.
var endOf = map[*calc.Aggregator]plan.End{calc.Min: plan.LowEnd, calc.Max: plan.HighEnd}

// useKeyOrder lets a grouping or a DISTINCT along the key hold one group at a time, and MIN and MAX of the key
// read one item.
func (s *selection) useKeyOrder() {
	clusters := func(keys []*calc.Node) bool {
		names := make([]string, len(keys))
		for i, key := range keys {
			names[i] = key.Name()
		}
		return len(keys) > 0 && s.Access.Clusters(names)
	}
	switch g := s.Grouping; {
	case g != nil && len(g.Keys) == 0:
		g.Ends = s.endsFor(g.Aggregates)
	case g != nil:
		g.Adjacent = clusters(g.Keys)
	case s.Distinct != nil && s.Distinct.Keys != nil:
		s.Distinct.Adjacent = clusters(s.Distinct.Keys)
	case s.Distinct != nil && !s.Star:
		s.Distinct.Adjacent = clusters(s.Columns)
	}
}

// endsFor returns the ends to read if all the aggregates are MIN or MAX of what the route sorts by, and else nil.
func (s *selection) endsFor(aggregates []*calc.Node) (ends []plan.End) {
	for _, aggregate := range aggregates {
		end, extreme := endOf[aggregate.Aggregator]
		if !extreme || aggregate.Children[0].Name() == "" || !s.Access.SortsBy(aggregate.Children[0].Name()) {
			return nil
		}
		if !slices.Contains(ends, end) {
			ends = append(ends, end)
		}
	}
	return ends
}
