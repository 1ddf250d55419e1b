package randomsql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Select is a SELECT as a tree. It always says ALLOW SCAN.
type Select struct {
	Table      string
	Count      bool
	Columns    []string // none for * and COUNT(*)
	Index      *Index   // after USING INDEX
	Fetch      bool
	Primary    bool
	Where      *Condition
	Order      []Ordering
	Limit      int // none if negative
	Consistent bool
}

// Ordering is one term of ORDER BY.
type Ordering struct {
	Attribute  string
	Descending bool
}

func (o Ordering) String() string { return quote.Name(o.Attribute) + textIf(o.Descending, " DESC") }

func (s Select) String() string {
	text := "SELECT " + quote.Names(s.Columns) + textIf(s.Count, "COUNT(*)") +
		textIf(!s.Count && len(s.Columns) == 0, "*") +
		" FROM " + quote.Name(s.Table) + textIf(s.Primary, " USING PRIMARY")
	if s.Index != nil {
		text += " USING INDEX " + s.Index.Name + textIf(s.Fetch, " FETCH")
	}
	if s.Where != nil {
		text += " WHERE " + s.Where.String()
	}
	return text + textIf(len(s.Order) > 0, " ORDER BY "+join(s.Order, ", ")) +
		textIf(s.Limit >= 0, fmt.Sprint(" LIMIT ", s.Limit)) +
		textIf(s.Consistent, " CONSISTENT") + " ALLOW SCAN"
}

func textIf(wanted bool, text string) string {
	if wanted {
		return text
	}
	return ""
}

// Select returns a read aimed at the key of the table or of an index, which it may name.
func (g *Generator) Select() Select {
	s := Select{Table: g.Table, Limit: -1, Primary: g.chance(5)}
	ix, key := g.target()
	if ix != nil && !s.Primary && g.chance(40) {
		s.Index = ix
		s.Fetch = g.chance(50)
	}
	s.Consistent = g.chance(20) && (s.Index == nil || s.Index.Local)
	switch g.IntN(6) {
	case 0:
		s.Count = true
	case 1, 2:
		s.Columns = slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.Key.Attributes(), key.Attributes()))))
	case 3:
		s.Columns = append(g.Key.Attributes(), some(g, 2, nonKeys)...)
	}
	if g.chance(92) {
		where := g.Condition(key)
		s.Where = &where
	}
	if g.chance(55) {
		s.Order = g.order(key)
	}
	if g.chance(35) {
		s.Limit = g.IntN(6)
	}
	return s
}

// target returns an index and its key, or nil and the table's.
func (g *Generator) target() (*Index, Key) {
	if i := g.IntN(len(g.Indexes) + 1); i < len(g.Indexes) {
		ix := g.Indexes[i]
		return &ix, ix.Key
	}
	return nil, g.Key
}

// order mostly follows the key, as a read could without sorting.
func (g *Generator) order(key Key) []Ordering {
	names := key.Attributes()
	names = names[g.IntN(len(names)):]
	names = names[:1+g.IntN(len(names))]
	if g.chance(25) {
		names = some(g, 1+g.IntN(2), slices.Concat(g.Key.Attributes(), scalars))
	}
	descending := g.chance(50)
	order := make([]Ordering, len(names))
	for i, name := range names {
		order[i] = Ordering{Attribute: name, Descending: descending != g.chance(10)}
	}
	return order
}

// Write returns one statement that changes items, or a transaction from BEGIN to its end.
// A write that is not by full key says ALLOW SCAN.
func (g *Generator) Write() []string {
	switch n := g.IntN(20); {
	case n < 9:
		return []string{g.Put(1 + g.IntN(3))}
	case n < 13:
		return []string{g.change(g.fullKey(), "") + g.returning()}
	case n < 18:
		ix, key := g.target()
		using := ""
		if ix != nil && g.chance(30) {
			using = " USING INDEX " + ix.Name + textIf(g.chance(70), " FETCH")
		}
		return []string{g.change(g.Condition(key), using) + " ALLOW SCAN" + g.returning()}
	}
	statements := []string{"BEGIN", g.Put(1)}
	for range g.IntN(3) {
		statements = append(statements, pick(g, g.Put(1), g.change(g.fullKey(), "")))
	}
	return append(statements, pick(g, "COMMIT", "COMMIT", "COMMIT", "ROLLBACK"))
}

// Put returns an INSERT or a REPLACE of that many items.
func (g *Generator) Put(count int) string {
	head := pick(g, "INSERT", "REPLACE", "REPLACE") + " INTO " + quote.Name(g.Table)
	items := make([]value.Item, count)
	for i := range items {
		items[i] = g.Item()
	}
	if count > 1 || g.chance(50) {
		return head + " VALUES " + join(items, ", ")
	}
	var names []string
	var values []value.Value
	for name, v := range items[0].All() {
		names = append(names, name)
		values = append(values, v)
	}
	return fmt.Sprintf("%s (%s) VALUES (%s)", head, quote.Names(names), join(values, ", "))
}

func (g *Generator) fullKey() Condition {
	var terms []Condition
	for _, name := range g.Key.Attributes() {
		terms = append(terms, test("=", Path{Attribute: name}, g.valueFor(name)))
	}
	if g.chance(25) {
		terms = append(terms, g.filter(1))
	}
	return g.combine("AND", terms)
}

func (g *Generator) returning() string { return textIf(g.chance(20), " RETURNING OLD") }

// change returns an UPDATE or a DELETE.
func (g *Generator) change(where Condition, using string) string {
	source := quote.Name(g.Table) + using
	if g.chance(20) {
		return fmt.Sprintf("DELETE FROM %s WHERE %s", source, where)
	}
	actions := map[string][]string{}
	for _, name := range some(g, 1+g.IntN(3), slices.Concat(nonKeys, scalars)) {
		path := g.into(name)
		verb, action := g.action(path)
		actions[verb] = append(actions[verb], path.String()+action)
	}
	text := "UPDATE " + source
	for _, verb := range some(g, 4, []string{"SET", "REMOVE", "ADD", "DELETE"}) {
		text += textIf(actions[verb] != nil, " "+verb+" "+strings.Join(actions[verb], ", "))
	}
	return text + " WHERE " + where.String()
}

// action returns a clause of UPDATE, and what follows the path in it.
func (g *Generator) action(path Path) (verb, rest string) {
	v := g.valueAt(path)
	kind := v.Kind()
	switch n := g.IntN(10); {
	case n < 2:
		return "REMOVE", ""
	case n < 3:
		return "SET", fmt.Sprintf(" = if_not_exists(%s, %s)", path, v)
	case n < 7 && kind.Member() != value.KindMissing:
		return pick(g, "ADD", "DELETE"), " " + v.String()
	case n < 7 && kind == value.KindList:
		format := pick(g, " = list_append(if_not_exists(%s, []), %s)", " = list_append(%[2]s, %[1]s)")
		return "SET", fmt.Sprintf(format, path, v)
	case n < 5 && kind == value.KindNumber:
		return "ADD", " " + v.String()
	case n < 7 && kind == value.KindNumber:
		return "SET", fmt.Sprintf(pick(g, " = %s + %s", " = if_not_exists(%s, 0) - %s"), path, v)
	case n == 9 && g.chance(30):
		return "SET", " = " + g.path().String()
	}
	return "SET", " = " + v.String()
}
