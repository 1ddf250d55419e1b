package executor_test

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/keyql/keyql/internal/testkit/randomsql"
	"github.com/keyql/keyql/value"
)

// This file says what statements mean, the slow and obvious way. It shares only
// package value with the product.

func holds(c randomsql.Condition, item value.Item) bool {
	v := make([]value.Value, len(c.Operands))
	for i, o := range c.Operands {
		v[i] = valueOf(o, item)
	}
	if c.Op == "IS NOT NULL" {
		return !v[0].Missing() && v[0].Kind() != value.KindNull
	}
	if strings.Contains(c.Op, "NOT ") {
		c.Op = strings.Replace(c.Op, "NOT ", "", 1)
		return !holds(c, item)
	}
	switch c.Op {
	case "AND":
		return !slices.ContainsFunc(c.Terms, func(term randomsql.Condition) bool { return !holds(term, item) })
	case "OR":
		return slices.ContainsFunc(c.Terms, func(term randomsql.Condition) bool { return holds(term, item) })
	case "NOT":
		return !holds(c.Terms[0], item)
	case "=", "IN":
		return !v[0].Missing() && slices.Contains(v[1:], v[0])
	case "<>", "!=":
		return v[0].Missing() || v[0] != v[1]
	case "<":
		return less(v[0], v[1])
	case ">":
		return less(v[1], v[0])
	case "<=":
		return atMost(v[0], v[1])
	case ">=":
		return atMost(v[1], v[0])
	case "BETWEEN":
		return atMost(v[1], v[0]) && atMost(v[0], v[2])
	case "IS MISSING", "attribute_not_exists":
		return v[0].Missing()
	case "attribute_exists":
		return !v[0].Missing()
	case "IS NULL":
		return v[0].Kind() == value.KindNull
	case "attribute_type":
		return v[0].Kind().Code() == v[1].Text()
	case "begins_with":
		return bothText(v[0], v[1]) && strings.HasPrefix(v[0].Text(), v[1].Text())
	case "contains":
		return bothText(v[0], v[1]) && strings.Contains(v[0].Text(), v[1].Text()) ||
			slices.Contains(slices.Collect(v[0].Elements()), v[1])
	}
	panic("unknown operator " + c.Op)
}

func valueOf(o randomsql.Operand, item value.Item) value.Value {
	if !o.Value.Missing() {
		return o.Value
	}
	v := item.Get(o.Path.Attribute)
	elements := slices.Collect(v.Elements())
	if o.Path.InList {
		if v.Kind() != value.KindList || o.Path.Position >= len(elements) {
			return value.Value{}
		}
		v = elements[o.Path.Position]
	} else if o.Path.Key != "" {
		v = v.Item().Get(o.Path.Key)
	}
	if o.Size {
		return sizeOf(v)
	}
	return v
}

func sizeOf(v value.Value) value.Value {
	size := len(slices.Collect(v.Elements()))
	switch v.Kind() {
	case value.KindString:
		size = len(utf16.Encode([]rune(v.Text())))
	case value.KindBinary:
		size = len(v.Text())
	case value.KindMap:
		for range v.Item().All() {
			size++
		}
	case value.KindMissing, value.KindNumber, value.KindBool, value.KindNull:
		return value.Value{}
	}
	return value.Int(int64(size))
}

func bothText(a, b value.Value) bool {
	return a.Kind() == b.Kind() && (a.Kind() == value.KindString || a.Kind() == value.KindBinary)
}

func less(a, b value.Value) bool {
	if a.Kind() == value.KindNumber && b.Kind() == value.KindNumber {
		x, _ := new(big.Rat).SetString(a.Text())
		y, _ := new(big.Rat).SetString(b.Text())
		return x.Cmp(y) < 0
	}
	return bothText(a, b) && a.Text() < b.Text()
}

func atMost(a, b value.Value) bool { return less(a, b) || a == b && a.Kind().Ordered() }

// compareBy is the order of ORDER BY, where missing values are last in both directions.
func compareBy(order []randomsql.Ordering) func(a, b value.Item) int {
	return func(a, b value.Item) (sign int) {
		for _, o := range order {
			x, y := a.Get(o.Attribute), b.Get(o.Attribute)
			if o.Descending || x.Missing() || y.Missing() { // Compare puts a missing value first
				x, y = y, x
			}
			sign = cmp.Or(sign, value.Compare(x, y))
		}
		return sign
	}
}

// inIndex returns the items that the index has an entry for.
func (w *world) inIndex(ix *randomsql.Index, items []value.Item) []value.Item {
	return keep(items, func(item value.Item) bool {
		return ix == nil || !slices.ContainsFunc(ix.Key.Attributes(), func(name string) bool {
			return item.Get(name).Kind() != w.Kind(name) || item.Get(name).Text() == ""
		})
	})
}

// entryOf returns what the index projects of an item.
func (w *world) entryOf(ix *randomsql.Index, item value.Item) value.Item {
	if ix == nil || ix.All {
		return item
	}
	return item.Pick(slices.Concat(w.Key.Attributes(), ix.Key.Attributes(), ix.Include))
}

// matching returns the items that a SELECT finds, whatever its order and limit.
func (w *world) matching(s randomsql.Select, items []value.Item) []value.Item {
	return keep(w.inIndex(s.Index, items), func(item value.Item) bool {
		return s.Where == nil || holds(*s.Where, item)
	})
}

// checkRows fails unless the rows are a right answer, given the items that match. Rows that
// tie may come in any order, and a limit may fall anywhere among them.
func (w *world) checkRows(s randomsql.Select, rows, matches []value.Item) {
	w.Helper()
	rowOf := func(item value.Item) value.Item {
		if s.Columns != nil {
			return item.Pick(s.Columns)
		}
		if s.Fetch || s.Count {
			return item
		}
		return w.entryOf(s.Index, item)
	}
	if s.Count {
		matches = []value.Item{value.NewItem(value.Attribute{Name: "count", Value: value.Int(int64(len(matches)))})}
	}
	compare := compareBy(s.Order)
	left := slices.SortedFunc(slices.Values(matches), compare)
	var want []value.Item
	for i := 0; len(left) > 0 && i != s.Limit; i++ {
		next := max(0, slices.IndexFunc(left, func(item value.Item) bool {
			return i < len(rows) && rowOf(item) == rows[i] && compare(item, left[0]) == 0
		}))
		want, left = append(want, rowOf(left[next])), slices.Delete(left, next, next+1)
	}
	if !slices.Equal(rows, want) {
		w.failf("%s\n%s\ngot:%s\nwant:%s", s, w.must("EXPLAIN "+s.String()), lines(rows), lines(want))
	}
}

// anyTest reports whether f is true of a test anywhere in the condition.
func anyTest(c *randomsql.Condition, f func(op string, operands []randomsql.Operand) bool) bool {
	return c != nil && (f(c.Op, c.Operands) || slices.ContainsFunc(c.Terms, func(term randomsql.Condition) bool {
		return anyTest(&term, f)
	}))
}
