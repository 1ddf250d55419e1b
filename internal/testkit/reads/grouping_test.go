package reads

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/value"
)

// someKeys returns up to two things to group by, named a and b. Those that are keys let the groups stream.
func (w *world) someKeys(least int) (keys []expression, columns, names []string) {
	parity := call("$ % 2", numbers, func(v []value.Value) (value.Value, bool) { return whole(int(ratOf(v[0]).Num().Bit(0))), true }, attribute("sk"))
	for _, name := range []string{"a", "b"}[:least+w.IntN(3-least)] {
		key := pick(w, attribute("pk"), attribute("team"), attribute("age"), attribute("sk"), attribute("s"), attribute("x"), parity)
		keys, columns, names = append(keys, key), append(columns, key.sql+" AS "+name), append(names, name)
	}
	return keys, columns, names
}

func cellsOf(keys []expression, item value.Item) (cells []value.Value) {
	for _, key := range keys {
		v, _ := key.eval(item)
		cells = append(cells, v)
	}
	return cells
}

func groupsOf(keys []expression, items []value.Item) (groups [][]value.Item) {
	if len(keys) == 0 {
		return [][]value.Item{items}
	}
	for _, item := range items {
		i := slices.IndexFunc(groups, func(group []value.Item) bool { return slices.Equal(cellsOf(keys, group[0]), cellsOf(keys, item)) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

type aggregate struct{ function, attribute string }

func (a aggregate) of(items []value.Item) (result value.Value) {
	var known []value.Value
	var amounts []*big.Rat
	total := new(big.Rat)
	for _, item := range items {
		v := item.Get(a.attribute)
		if !v.Missing() && v != value.Null() {
			known = append(known, v)
		}
		if v.Kind() == value.KindNumber {
			amounts = append(amounts, ratOf(v))
			total.Add(total, ratOf(v))
		}
	}
	switch {
	case a.function == "COUNT(":
		result = whole(len(known))
	case a.function == "COUNT(DISTINCT ":
		result = whole(len(slices.Compact(slices.SortedFunc(slices.Values(known), value.Compare))))
	case len(amounts) == 0:
	case a.function == "SUM(":
		result, _ = valueOf(total)
	case a.function == "AVG(":
		result, _ = valueOf(quotient(total, big.NewRat(int64(len(amounts)), 1)))
	case a.function == "MIN(":
		result, _ = valueOf(slices.MinFunc(amounts, (*big.Rat).Cmp))
	case a.function == "MAX(":
		result, _ = valueOf(slices.MaxFunc(amounts, (*big.Rat).Cmp))
	}
	return result
}

func (w *world) aggregate() aggregate {
	return pick(w,
		aggregate{pick(w, "COUNT(", "COUNT(DISTINCT ", "SUM(", "AVG("), pick(w, "n", "x", "age")},
		aggregate{pick(w, "MIN(", "MAX("), pick(w, "n", "sk", "age", "pk")})
}

// order is an ORDER BY. Missing values come last in both directions.
type order struct {
	names []string
	signs []int
}

func (w *world) orderBy(names ...string) order {
	o := order{names: names}
	for range names {
		o.signs = append(o.signs, pick(w, 1, -1))
	}
	return o
}

func (o order) String() string {
	terms := slices.Clone(o.names)
	for i, sign := range o.signs {
		if sign < 0 {
			terms[i] += " DESC"
		}
	}
	return " ORDER BY " + strings.Join(terms, ", ")
}

func (o order) compare(a, b value.Item) (result int) {
	for i, name := range o.names {
		switch x, y := a.Get(name), b.Get(name); {
		case x == y:
		case x.Missing():
			result = cmp.Or(result, 1)
		case y.Missing():
			result = cmp.Or(result, -1)
		default:
			result = cmp.Or(result, o.signs[i]*value.Compare(x, y))
		}
	}
	return result
}

// checkRows tries a statement as it is, with a limit, and with a total order too.
func (w *world) checkRows(statement string, o order, want []value.Item) {
	w.Helper()
	all := w.must(statement + " ALLOW SCAN").rows
	w.wantRows(statement, sorted(all), sorted(want))
	limit := 1 + w.IntN(6)
	tail := fmt.Sprintf(" LIMIT %d ALLOW SCAN", limit)
	w.wantRows(statement+tail, w.must(statement+tail).rows, all[:min(limit, len(all))])
	slices.SortFunc(want, o.compare)
	w.wantRows(statement+o.String()+tail, w.must(statement+o.String()+tail).rows, want[:min(limit, len(want))])
}

func TestAggregatesEqualAnIndependentEvaluation(t *testing.T) {
	forEachWorld(t, func(w *world) {
		for range 60 {
			r, first, second := pick(w, routes...), w.aggregate(), w.aggregate()
			c := w.filtered(w.keyCondition(r))
			keys, columns, names := w.someKeys(0)
			columns = append(columns, first.function+first.attribute+") AS p", second.function+second.attribute+") AS q")
			clauses, least := "", pick(w, 0, 0, 2)
			if len(keys) > 0 {
				clauses = " GROUP BY " + strings.Join(pick(w, names, []string{"1", "2"}[:len(keys)]), ", ")
			}
			if least > 0 {
				clauses += fmt.Sprint(" HAVING COUNT(*) >= ", least)
			}
			o := w.orderBy(append([]string{"p"}, names...)...)
			for k := range 2 { // the second run has the first one's plan, if that could be kept
				var want []value.Item
				for _, group := range groupsOf(keys, w.matching(r, c, k)) {
					cells := []value.Value{first.of(group), second.of(group)}
					if len(keys) > 0 {
						cells = append(cells, cellsOf(keys, group[0])...)
					}
					if len(group) >= least {
						want = append(want, rowOf([]string{"p", "q", "a", "b"}, cells...))
					}
				}
				w.checkRows("SELECT "+strings.Join(columns, ", ")+r.where(c, k)+clauses, o, want)
			}
		}
	})
}

func TestDistinctKeepsTheFirstRowOfEachKey(t *testing.T) {
	forEachWorld(t, func(w *world) {
		for range 40 {
			r := pick(w, routes...)
			c := w.filtered(w.keyCondition(r))
			keys, columns, names := w.someKeys(1)
			list := strings.Join(columns, ", ")
			o := pick(w, w.orderBy("pk", "sk"), w.orderBy("age", "sk", "pk"), w.orderBy("n", "pk", "sk"))
			for k := range 2 {
				var distinct, firsts []value.Item
				for _, group := range groupsOf(keys, slices.SortedFunc(slices.Values(w.matching(r, c, k)), o.compare)) {
					distinct = append(distinct, rowOf(names, cellsOf(keys, group[0])...))
					firsts = append(firsts, rowOf(append([]string{"pk", "sk"}, names...),
						append([]value.Value{group[0].Get("pk"), group[0].Get("sk")}, cellsOf(keys, group[0])...)...))
				}
				w.checkRows("SELECT DISTINCT "+list+r.where(c, k), w.orderBy(names...), distinct)
				limit := pick(w, 1, 3, 100)
				statement := fmt.Sprintf("SELECT DISTINCT ON (%s) pk, sk, %s%s%s LIMIT %d ALLOW SCAN", strings.Join(names, ", "), list, r.where(c, k), o, limit)
				w.wantRows(statement, w.must(statement).rows, firsts[:min(limit, len(firsts))])
			}
		}
	})
}
