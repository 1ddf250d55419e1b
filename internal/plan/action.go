package plan

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// ActionOf returns what a read or a write does to its table, as a pattern holds it.
func ActionOf(planned Plan) workload.Action {
	switch p := planned.(type) {
	case *Insert:
		return workload.Action{Verb: p.Verb.inPatterns(), Table: p.Table.Name, PassesOver: p.PassOver}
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
		computed := p.expressions()
		item, _ := p.Item(0, tokens) // the caller has had its error
		for name, v := range item.All() {
			if !yield(name, cmp.Or(computed[name], &calc.Node{Kind: calc.Fixed, Value: v})) {
				return
			}
		}
	}
}

// expressions returns what computes each attribute of the first row. A literal has nil, or no entry.
func (p *Insert) expressions() map[string]*calc.Node {
	computed := map[string]*calc.Node{}
	for i := range p.Rows[0].Values {
		computed[p.Columns[i]] = p.Computed[&p.Rows[0].Values[i]]
	}
	if whole := p.Computed[p.Rows[0].Item]; whole != nil && whole.Folded != nil {
		for pair := range slices.Chunk(whole.Folded.Children, 2) {
			computed[pair[0].Value.Text()] = pair[1]
		}
	}
	return computed
}

// VaryingOf returns the attributes that an update, or an INSERT of one row, need not give the same value each time.
func VaryingOf(planned Plan) (names []string) {
	switch p := planned.(type) {
	case *Insert:
		if len(p.Rows) != 1 {
			return nil
		}
		for name, tree := range p.expressions() {
			if varies(tree) {
				names = append(names, name)
			}
		}
	case *Change:
		for _, c := range p.Computed {
			names = append(names, c.Action.Path.Attribute)
		}
		for _, a := range p.Update {
			sets := a.Verb == expr.Set && a.Value.Form == expr.Literal && !varies(p.Slots[a.Value.Slot].Tree)
			if len(a.Path.Steps) > 0 || !sets && a.Verb != expr.Remove {
				names = append(names, a.Path.Attribute)
			}
		}
	}
	return names
}

func varies(tree *calc.Node) bool {
	if tree == nil {
		return false
	}
	spread, known := tree.Spread()
	return !known || spread.Fresh || len(spread.Axes) > 0
}
