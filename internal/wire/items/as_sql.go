package items

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

func columnsOf(projection *expr.Projection) string {
	return cmp.Or(quote.Names(projection.Attributes()), "*")
}

func consistencyOf(consistent bool) string {
	if consistent {
		return " CONSISTENT"
	}
	return ""
}

// abridged stands in for a value that is longer than any key. An expression may use a huge one a thousand times.
func abridged(v value.Value) value.Value {
	const longest = 2048
	if v.Size() > longest {
		return value.String("…")
	}
	return v
}

func abridgedArgs(args expr.Args) expr.Args {
	shown := make(expr.Args, len(args))
	for i, v := range args {
		shown[i] = abridged(v)
	}
	return shown
}

func abridgedItem(item value.Item) string {
	var shown []value.Attribute
	for name, v := range item.All() {
		shown = append(shown, value.Attribute{Name: name, Value: abridged(v)})
	}
	return value.NewItem(shown...).String()
}

func (g *get) sql() string {
	where, args := keyCondition(g.Table, g.key, nil)
	return "SELECT " + columnsOf(g.projection) + " FROM " + quote.Name(g.Table.Name) +
		" WHERE " + where.Format(args) + consistencyOf(g.Consistent)
}

// sql returns the nearest statement.
// SQL has no condition on a whole item but that it is new, so any other is left as a comment.
func (w *write) sql() string {
	table := quote.Name(w.Table.Name)
	byKey, args := keyCondition(w.Table, w.Item, abridgedArgs(w.Args))
	where := expr.Join(expr.And, []*expr.Condition{byKey, w.Condition}).Format(args)
	switch {
	case w.Verb == backend.Delete:
		return "DELETE FROM " + table + " WHERE " + where
	case w.Verb == backend.Check:
		return "EXISTS (SELECT * FROM " + table + " WHERE " + where + ")"
	case w.Verb == backend.Update && len(w.Update) > 0 && w.Condition == nil:
		return "UPSERT " + table + " " + w.Update.Format(args) + " WHERE " + where
	case w.Verb == backend.Update && len(w.Update) > 0:
		return "UPDATE " + table + " " + w.Update.Format(args) + " WHERE " + where
	case w.Verb == backend.Update:
		return "INSERT INTO " + table + " VALUES " + abridgedItem(w.Item) + " ON CONFLICT DO NOTHING"
	case w.Condition == nil:
		return "REPLACE INTO " + table + " VALUES " + abridgedItem(w.Item)
	case w.Condition.Op == expr.Not && w.Condition.Terms[0].Op == expr.Exists &&
		w.Table.Key.Has(w.Condition.Attributes()[0]):
		return "INSERT INTO " + table + " VALUES " + abridgedItem(w.Item)
	}
	comment := "/* if " + strings.ReplaceAll(w.Condition.Format(args), "*/", "* /") + " */"
	return "REPLACE INTO " + table + " VALUES " + abridgedItem(w.Item) + " " + comment
}

func (s *search) sample() workload.Sample {
	pattern, columns := s.pattern(), columnsOf(s.projection)
	if s.selection == selectCount {
		columns = "COUNT(*)"
	}
	text := "SELECT " + columns + " FROM " + quote.Name(s.Table.Name)
	switch {
	case s.Index == nil && s.Filter != nil:
		text += " USING PRIMARY"
	case s.Fetch:
		text += " USING INDEX " + quote.Name(s.indexName) + " FETCH"
	case s.Index != nil:
		text += " USING INDEX " + quote.Name(s.indexName)
	}
	if pattern.Where != nil {
		text += " WHERE " + pattern.Where.Format(abridgedArgs(s.Args))
	}
	separator := " ORDER BY "
	for _, ordering := range pattern.Order {
		text += separator + ordering.Path.String() + " DESC"
		separator = ", "
	}
	sample := workload.Sample{Args: s.Args}
	if s.Limit > 0 {
		text += " LIMIT " + strconv.Itoa(s.Limit)
		sample.Limit = s.Limit
	}
	text += consistencyOf(s.Consistent)
	if pattern.Scans && (s.Filter != nil || s.Index != nil) {
		text += " ALLOW SCAN"
	}
	sample.Text = text
	return sample
}
