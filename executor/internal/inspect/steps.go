package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/text/quote"
)

// steps lists a plan's operators for EXPLAIN, each marked with who does it.
type steps struct {
	lines []string
	// informative is whether they say more than EXPLAIN's other columns. Only then are they shown.
	informative bool
}

func (s *steps) byService(format string, args ...any) {
	s.lines = append(s.lines, "DynamoDB: "+fmt.Sprintf(format, args...))
}

func (s *steps) byKeyql(format string, args ...any) {
	s.lines = append(s.lines, "keyql: "+fmt.Sprintf(format, args...))
}

func stepsOf(planned plan.Plan) []string {
	var s steps
	switch p := planned.(type) {
	case *plan.Select:
		s.addSelect(p)
	case *plan.Change:
		s.addChange(p)
	case *plan.Insert:
		if p.Select != nil {
			s.addSelect(p.Select)
			s.byService("put each row into %s", p.Table.Owner(nil))
			s.informative = true
		}
	}
	if !s.informative {
		return nil
	}
	return s.lines
}

func (s *steps) addAccess(a *plan.Access, filter *calc.Node) {
	if a != nil {
		s.byService("%s on %s", a.Method, a.Table.Owner(a.Index))
	}
	if filter != nil {
		s.byKeyql("filter %s", filter)
		s.informative = true
	}
}

func (s *steps) addSelect(p *plan.Select) {
	switch {
	case p.Series != nil:
		s.byKeyql("count %s from %d to %d", quote.Name(p.Series.Name), p.Series.First, p.Series.Last)
	case p.InnerSelect() != nil:
		s.addSelect(p.InnerSelect())
	case p.Inner != nil:
		s.byKeyql("take the rows of the statement in parentheses")
	}
	s.addAccess(p.Access, p.Filter)
	s.addGrouping(p.Grouping)
	computed := slices.DeleteFunc(slices.Clone(p.Columns), func(n *calc.Node) bool {
		return n.Kind == calc.Attribute || n.Kind == calc.Grouped
	})
	if len(computed) > 0 {
		s.byKeyql("compute %s", formatAll(computed))
	}
	if d := p.Distinct; d != nil {
		s.byKeyql("keep one row for each %s, %s", cmp.Or(formatAll(d.Keys), "set of columns"), holding(d.Adjacent))
	}
	if !p.Sorted {
		s.byKeyql("sort by %s", cmp.Or(formatOrder(p.Order), "the groups' keys"))
	}
	switch {
	case p.Page != nil:
		s.byKeyql("stop at the end of the page")
	case p.Limit != nil && p.Sorted:
		s.byKeyql("stop at the limit")
	case p.Merged:
		s.byKeyql("stop each partition at the limit, and keep only the rows within it, while sorting")
	case p.Limit != nil:
		s.byKeyql("keep only the rows within the limit, while sorting")
	}
	sortsByAttributes := !slices.ContainsFunc(p.Order, func(o plan.Ordering) bool {
		return o.Value.Kind != calc.Attribute
	})
	s.informative = s.informative || p.Access == nil || len(computed) > 0 || p.Distinct != nil ||
		p.Page != nil || !sortsByAttributes
}

func (s *steps) addGrouping(g *plan.Grouping) {
	if g == nil {
		return
	}
	aggregates := formatAll(g.Aggregates)
	switch {
	case len(g.Ends) == 1:
		s.byKeyql("take %s from the first match at one end of the partition", aggregates)
	case len(g.Ends) == 2:
		s.byKeyql("take %s from the first match at each end of the partition", aggregates)
	case len(g.Keys) == 0:
		s.byKeyql("work out %s", aggregates)
	default:
		groups := formatAll(g.Keys)
		if aggregates != "" {
			groups += " for " + aggregates
		}
		s.byKeyql("group by %s, %s", groups, holding(g.Adjacent))
	}
	if g.Having != nil {
		s.byKeyql("filter %s", g.Having)
	}
	s.informative = s.informative || len(g.Keys) > 0 || g.Having != nil || aggregates != "COUNT(*)"
}

func (s *steps) addChange(p *plan.Change) {
	if p.Method != access.Get || len(p.Uses) > 0 || p.Filter != nil {
		s.addAccess(&p.Access, p.Filter)
	}
	for _, c := range p.Computed {
		s.byKeyql("compute %s for %s", c.Value, c.Action.Path)
		s.informative = true
	}
	guard := ""
	if len(p.Uses) > 0 {
		guard = " on condition of no change in " + quote.Names(p.Uses)
	}
	s.byService("%s each item%s", strings.ToLower(string(p.Verb)), guard)
}

func holding(adjacent bool) string {
	if adjacent {
		return "one at a time along the key"
	}
	return "holding one for each"
}

func formatAll(trees []*calc.Node) string {
	parts := make([]string, len(trees))
	for i, tree := range trees {
		parts[i] = tree.String()
	}
	return strings.Join(parts, ", ")
}

func formatOrder(order []plan.Ordering) string {
	terms := make([]string, len(order))
	for i, ordering := range order {
		terms[i] = ordering.Value.String()
		if ordering.Descending {
			terms[i] += " DESC"
		}
	}
	return strings.Join(terms, ", ")
}
