package executor_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/testkit/randomsql"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

func TestPlannedRowsEqualAFilteredScan(t *testing.T) {
	found := map[string]int{} // how often each kind of plan found something
	forEachWorld(t, func(w *world) {
		for range 4 {
			w.stir(25)
			items := w.items()
			for range 40 {
				s := w.Select()
				if rows, ok := w.read(s); ok {
					matches := w.matching(s, items)
					w.checkRows(s, rows, matches)
					if len(matches) > 0 {
						found[w.kindOfPlan(s)]++
					}
				}
			}
		}
	})
	for _, kind := range []string{"get", "scan", "query", "query index", "query index fetch",
		"scan index", "scan index fetch"} {
		if found[kind] == 0 && len(found) > 0 {
			t.Errorf("no plan of the kind %q found an item: %v", kind, found)
		}
	}
}

// An index added over items that it cannot hold must not serve a condition that they meet.
func TestItemsLeftOutOfAnIndexAreStillFound(t *testing.T) {
	forEachWorld(t, func(w *world) {
		for range 120 {
			_, _ = w.try(w.Put(1))
		}
		items := w.items()
		for range 12 {
			statement := w.ChangeIndexes()
			w.must(statement)
			if !strings.HasPrefix(statement, "CREATE") {
				continue
			}
			key := w.Indexes[len(w.Indexes)-1].Key
			for _, item := range items {
				where := equalTo(item.Pick(key.Partition))
				for _, name := range key.Attributes() {
					where.Terms = append(where.Terms, randomsql.Condition{
						Op: "attribute_exists", Operands: []randomsql.Operand{{Path: randomsql.Path{Attribute: name}}},
					})
				}
				s := randomsql.Select{Table: w.Table, Where: &where, Columns: w.Key.Attributes(), Limit: -1}
				if rows, ok := w.read(s); ok {
					w.checkRows(s, rows, w.matching(s, items))
				}
			}
		}
	})
}

// equalTo returns the condition that each of the attributes has its value.
func equalTo(attributes value.Item) randomsql.Condition {
	c := randomsql.Condition{Op: "AND"}
	for name, v := range attributes.All() {
		c.Terms = append(c.Terms, randomsql.Condition{
			Op: "=", Operands: []randomsql.Operand{{Path: randomsql.Path{Attribute: name}}, {Value: v}},
		})
	}
	return c
}

// Items this large end a page after a few of them.
func TestPagesJoinUp(t *testing.T) {
	padding := value.String(strings.Repeat("x", 190<<10))
	forEachWorld(t, func(w *world) {
		w.stir(50)
		w.must("UPDATE things SET padding = ? ALLOW SCAN", padding)
		items := w.items()
		if count := w.must("SHOW TABLES")[0].Get("items"); count != value.Int(int64(len(items))) {
			w.failf("a scan gave %d of %s items", len(items), count)
		}
		for range 15 {
			s := w.Select()
			if rows, ok := w.read(s); ok {
				w.checkRows(s, rows, w.matching(s, items))
			}
		}
	})
}

func TestWritesTouchExactlyTheMatchingItems(t *testing.T) {
	forEachWorld(t, func(w *world) {
		for i := range 30 {
			w.stir(4)
			before, where := w.items(), w.Select().Where
			if where == nil {
				continue
			}
			statement, mark := fmt.Sprint("UPDATE things SET mark = ", i), value.Int(int64(i))
			deletes := i%5 == 4
			if deletes {
				statement = "DELETE FROM things"
			}
			statement += fmt.Sprintf(" WHERE %s ALLOW SCAN RETURNING OLD", where)
			returned, err := w.try(statement)
			var touched, want []value.Item
			for _, item := range before {
				if err != nil || !holds(*where, item) {
					want = append(want, item)
					continue
				}
				touched = append(touched, item)
				if !deletes {
					want = append(want, item.With("mark", mark))
				}
			}
			w.checkRefusal(randomsql.Select{Where: where}, err)
			w.wantSame("the rows of "+statement, returned, touched)
			w.wantSame("the table after "+statement, w.items(), want)
		}
	})
}

// read runs a SELECT, and reports false if it was refused with good reason.
func (w *world) read(s randomsql.Select) ([]value.Item, bool) {
	w.Helper()
	rows, err := w.try(s.String())
	w.checkRefusal(s, err)
	return rows, err == nil
}

// checkRefusal fails if the statement has nothing in it that could cause the error.
func (w *world) checkRefusal(s randomsql.Select, err error) {
	w.Helper()
	hasLiteral := func(odd func(attribute string, v value.Value) bool) bool {
		return anyTest(s.Where, func(_ string, operands []randomsql.Operand) bool {
			return slices.ContainsFunc(operands, func(o randomsql.Operand) bool {
				return !o.Value.Missing() && odd(operands[0].Path.Attribute+operands[1].Path.Attribute, o.Value)
			})
		})
	}
	justified := err == nil
	switch {
	case errors.Is(err, diag.KeyType),
		errors.Is(err, diag.InvalidExpression) && strings.Contains(err.Error(), "is declared as"):
		justified = hasLiteral(func(attribute string, v value.Value) bool { return v.Kind() != w.Kind(attribute) })
	case errors.Is(err, diag.KeySize):
		justified = hasLiteral(func(_ string, v value.Value) bool { return v.Size() == 0 })
	case errors.Is(err, diag.InvalidExpression) && strings.Contains(err.Error(), "differs from NULL"):
		justified = hasLiteral(func(_ string, v value.Value) bool { return v == value.Null() })
	case errors.Is(err, diag.InvalidExpression) && strings.Contains(err.Error(), "no item of"):
		noItemHas := func(o randomsql.Operand) bool {
			has := func(item value.Item) bool { return !item.Get(o.Path.Attribute).Missing() }
			named := strings.Contains(err.Error(), "attribute "+quote.Name(o.Path.Attribute)+",")
			return named && !slices.ContainsFunc(w.items(), has)
		}
		justified = anyTest(s.Where, func(_ string, o []randomsql.Operand) bool { return slices.ContainsFunc(o, noItemHas) })
	case errors.Is(err, diag.InvalidExpression):
		justified = anyTest(s.Where, func(op string, o []randomsql.Operand) bool {
			return strings.HasSuffix(op, "BETWEEN") && less(o[2].Value, o[1].Value)
		})
	case errors.Is(err, diag.NotProjected):
		justified = s.Index != nil && !s.Index.Local && !s.Index.All && !s.Fetch
	}
	if !justified {
		w.failf("%s\n%v", s, err)
	}
}

func (w *world) kindOfPlan(s randomsql.Select) string {
	plan := w.must("EXPLAIN " + s.String())[0]
	kind := plan.Get("access").Text()
	if !plan.Get("index").Missing() {
		kind += " index"
	}
	if plan.Get("fetch").Bool() {
		kind += " fetch"
	}
	return kind
}
