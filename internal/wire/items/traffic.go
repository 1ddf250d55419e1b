package items

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/engine/workload"
	"github.com/keyql/keyql/internal/rules/access"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/value"
)

// shapeKey starts the key under which calls that differ only in their values are recorded together.
func shapeKey(dst []byte, c *api.Call, table *schema.Table, parts ...string) []byte {
	dst = append(append(dst, c.Operation...), 0)
	dst = append(append(dst, table.Name...), 0)
	for _, part := range parts {
		dst = append(append(dst, part...), 0)
	}
	return dst
}

// shapeKeyRoom is the size of the stack buffers that most keys are built in.
const shapeKeyRoom = 256

func recorderOf(c *api.Call, key []byte, table *schema.Table, pattern func() *access.Pattern) *workload.Recorder {
	if recorder := c.Engine.Workload.Find(key); recorder != nil {
		return recorder
	}
	return c.Engine.Workload.Recorder(string(key), workload.Shape{Source: workload.API, Operation: c.Operation, Table: table.Name, Pattern: pattern()})
}

// keyCondition returns the condition that picks one item, and the args with its values appended.
func keyCondition(table *schema.Table, key value.Item, args expr.Args) (*expr.Condition, expr.Args) {
	return expr.Unchanged(key, schema.Names(table.Key.Attributes), slices.Clip(args))
}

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

// record counts the call as one like this get, which found so many items in its table.
func (g *get) record(c *api.Call, found int) {
	key := shapeKey(make([]byte, 0, shapeKeyRoom), c, g.Table, columnsOf(g.projection), consistencyOf(g.Consistent))
	recorder := recorderOf(c, key, g.Table, func() *access.Pattern {
		where, _ := keyCondition(g.Table, g.key, nil)
		return &access.Pattern{Table: g.Table.Name, Where: where, Needs: g.projection.Attributes(), NeedsAll: g.projection == nil, Consistent: g.Consistent}
	})
	recorder.Add(workload.Run{Read: found, Matched: found, Returned: found, Usage: c.Usage}, func() workload.Sample {
		where, args := keyCondition(g.Table, g.key, nil)
		text := fmt.Sprintf("SELECT %s FROM %s WHERE %s%s", columnsOf(g.projection), quote.Name(g.Table.Name), where.Format(args), consistencyOf(g.Consistent))
		return workload.Sample{Text: text, Args: args}
	})
}

// record counts the call as one like this write.
func (w *write) record(c *api.Call) {
	key := append(shapeKey(make([]byte, 0, shapeKeyRoom), c, w.Table), byte(w.Verb))
	key = w.Update.AppendShape(w.Condition.AppendShape(key))
	recorder := recorderOf(c, key, w.Table, func() *access.Pattern { return nil })
	recorder.Add(workload.Run{Usage: c.Usage}, func() workload.Sample { return workload.Sample{Text: w.sql()} })
}

// sql returns the nearest statement. SQL has no condition on a whole item but that it is new, so any other is left as a comment.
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
	case w.Condition.Op == expr.Not && w.Condition.Terms[0].Op == expr.Exists && w.Table.Key.Has(w.Condition.Attributes()[0]):
		return "INSERT INTO " + table + " VALUES " + abridgedItem(w.Item)
	}
	return "REPLACE INTO " + table + " VALUES " + abridgedItem(w.Item) + " /* if " + strings.ReplaceAll(w.Condition.Format(args), "*/", "* /") + " */"
}

// record counts one page of a query or a scan.
func (s *search) record(c *api.Call, page *backend.Page) {
	key := shapeKey(make([]byte, 0, shapeKeyRoom), c, s.Table,
		s.indexName, s.selection, columnsOf(s.projection), consistencyOf(s.Consistent), strconv.FormatBool(s.Descending))
	key = s.Filter.AppendShape(s.keyCondition.AppendShape(key))
	run := workload.Run{Index: s.indexName, Read: page.Read, Matched: len(page.Items), Returned: len(page.Items), Usage: c.Usage}
	recorderOf(c, key, s.Table, s.pattern).Add(run, s.sample)
}

func (s *search) pattern() *access.Pattern {
	pattern := &access.Pattern{
		Table: s.Table.Name, Index: s.Table.Owner(s.Index).Index, Primary: s.Index == nil, Fetch: s.Fetch, Consistent: s.Consistent,
		Where: expr.Join(expr.And, []*expr.Condition{s.keyCondition, s.Filter}),
		Needs: s.projection.Attributes(), NeedsAll: s.projection == nil && s.selection != selectCount,
		Scans: s.keyCondition == nil,
	}
	if s.Descending {
		for _, a := range s.Table.KeyOf(s.Index).Sort() {
			pattern.Order = append(pattern.Order, access.Ordering{Path: expr.Path{Attribute: a.Name}, Descending: true})
		}
	}
	return pattern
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
