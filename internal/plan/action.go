package plan

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// ActionOf returns what a read or a write does to its table, as a pattern holds it.
func ActionOf(planned Plan) workload.Action {
	switch p := planned.(type) {
	case *Insert:
		return workload.Action{Verb: p.Verb.inPatterns(), Table: p.Table.Name}
	case *Change:
		return workload.Action{
			Verb: p.Verb.inPatterns(), Table: p.Table.Name, Find: p.Pattern, Update: p.Update,
			ReadsFirst: len(p.Uses) > 0 || p.Filter != nil,
		}
	}
	action := workload.Action{Verb: workload.Read}
	if a := AccessOf(planned); a != nil {
		action.Table, action.Find, action.Copies = a.Table.Name, a.Pattern, a.Current
	}
	if export, ok := planned.(*Export); ok {
		planned = export.Rows
	}
	if outer, ok := planned.(*Select); ok && action.Find != nil {
		p := outer.Innermost()
		action.ReadsAll = p.Grouping != nil || p.Distinct != nil || len(p.Order) > len(action.Find.Order)
		action.OneRow = outer.Grouping != nil && len(outer.Grouping.Keys) == 0
	}
	return action
}

func (v Verb) inPatterns() workload.Verb { return workload.Verb(strings.ToUpper(string(v))) }

// Innermost returns the SELECT, of this one and those in its FROM, that has no other inside.
func (s *Select) Innermost() *Select {
	if inner := s.InnerSelect(); inner != nil {
		return inner.Innermost()
	}
	return s
}

// MostRows returns how many rows of the innermost SELECT are wanted, or 0 for all.
func (s *Select) MostRows(tokens []value.Value) (int, error) {
	most := NoLimit
	for p := s; p != nil; p = p.InnerSelect() {
		size := p.Limit
		if p.Page != nil {
			size = &p.Page.Size
		}
		limit, err := LimitOf(size, tokens)
		if err != nil {
			return 0, err
		}
		most = min(most, limit)
		if p.InnerSelect() != nil && (!p.Streams() || p.Filter != nil) {
			most = NoLimit
		}
	}
	if most == NoLimit {
		return 0, nil
	}
	return max(1, most), nil
}

// Attributes yields the expression of each attribute of the item that an INSERT stores, if it stores one by VALUES.
func (p *Insert) Attributes(tokens []value.Value) iter.Seq2[string, *calc.Node] {
	return func(yield func(string, *calc.Node) bool) {
		if len(p.Rows) != 1 {
			return
		}
		computed := map[string]*calc.Node{}
		for i := range p.Rows[0].Values {
			computed[p.Columns[i]] = p.Computed[&p.Rows[0].Values[i]]
		}
		if whole := p.Computed[p.Rows[0].Item]; whole != nil && whole.Folded != nil {
			for pair := range slices.Chunk(whole.Folded.Children, 2) {
				computed[pair[0].Value.Text()] = pair[1]
			}
		}
		item, _ := p.Item(0, tokens) // the caller has had its error
		for name, v := range item.All() {
			if !yield(name, cmp.Or(computed[name], &calc.Node{Kind: calc.Fixed, Value: v})) {
				return
			}
		}
	}
}
