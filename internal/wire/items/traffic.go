package items

import (
	"slices"
	"strconv"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/workload"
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

func recorderOf(c *api.Call, key []byte, action func() workload.Action) *workload.Recorder {
	if recorder := c.Engine.Workload.Find(key); recorder != nil {
		return recorder
	}
	return c.Engine.Workload.Recorder(
		string(key),
		workload.Shape{Source: workload.API, Operation: c.Operation, Action: action()},
	)
}

// keyCondition returns the condition that picks one item, and the args with its values appended.
func keyCondition(table *schema.Table, key value.Item, args expr.Args) (*expr.Condition, expr.Args) {
	return expr.Unchanged(key, schema.Names(table.Key.Attributes), slices.Clip(args))
}

// record counts the call as one like this get, which found so many items in its table.
func (g *get) record(c *api.Call, found int) *workload.Recorder {
	recorder := recorderOf(c, g.appendShape(make([]byte, 0, shapeKeyRoom), c), g.action)
	recorder.Add(workload.Run{Read: found, Matched: found, Returned: found, Usage: c.Usage}, func() workload.Sample {
		_, args := keyCondition(g.Table, g.key, nil)
		return workload.Sample{Text: g.sql(), Args: args}
	})
	return recorder
}

func (g *get) appendShape(dst []byte, c *api.Call) []byte {
	return shapeKey(dst, c, g.Table, columnsOf(g.projection), consistencyOf(g.Consistent))
}

func (g *get) action() workload.Action {
	where, _ := keyCondition(g.Table, g.key, nil)
	find := &access.Pattern{
		Table:      g.Table.Name,
		Where:      where,
		Needs:      g.projection.Attributes(),
		NeedsAll:   g.projection == nil,
		Consistent: g.Consistent,
	}
	return workload.Action{Verb: workload.Read, Table: g.Table.Name, Find: find}
}

// record counts the call as one like this write.
func (w *write) record(c *api.Call) *workload.Recorder {
	recorder := recorderOf(c, w.appendShape(make([]byte, 0, shapeKeyRoom), c), w.action)
	recorder.Add(workload.Run{Usage: c.Usage}, func() workload.Sample {
		if w.Verb == backend.Put {
			return workload.Sample{Text: w.sql(), Item: w.Item}
		}
		_, args := keyCondition(w.Table, w.Item, w.Args)
		return workload.Sample{Text: w.sql(), Args: args}
	})
	return recorder
}

func (w *write) appendShape(dst []byte, c *api.Call) []byte {
	return w.Update.AppendShape(w.Condition.AppendShape(append(shapeKey(dst, c, w.Table), byte(w.Verb))))
}

func (w *write) action() workload.Action {
	action := workload.Action{Table: w.Table.Name, Update: w.Update}
	makesItem := w.Condition.Holds("", w.Args)
	switch {
	case w.Verb == backend.Put && makesItem && w.Condition != nil:
		action.Verb = workload.Insert
	case w.Verb == backend.Put:
		action.Verb = workload.Replace
	case w.Verb == backend.Delete:
		action.Verb = workload.Delete
	case w.Verb == backend.Check:
		action.Verb = workload.Check
	case makesItem:
		action.Verb = workload.Upsert
	default:
		action.Verb = workload.Update
	}
	if w.Verb != backend.Put {
		byKey, _ := keyCondition(w.Table, w.Item, w.Args)
		action.Find = &access.Pattern{
			Table:  w.Table.Name,
			Where:  expr.Join(expr.And, []*expr.Condition{byKey, w.Condition}),
			Writes: true,
		}
	}
	return action
}

// record counts one page of a query or a scan.
func (s *search) record(c *api.Call, page *backend.Page) *workload.Recorder {
	run := workload.Run{
		Index:    s.indexName,
		Read:     page.Read,
		Matched:  len(page.Items),
		Returned: len(page.Items),
		Usage:    c.Usage,
	}
	recorder := recorderOf(c, s.appendShape(make([]byte, 0, shapeKeyRoom), c), s.action)
	recorder.Add(run, s.sample)
	return recorder
}

func (s *search) appendShape(dst []byte, c *api.Call) []byte {
	dst = shapeKey(dst, c, s.Table, s.indexName, s.selection,
		columnsOf(s.projection), consistencyOf(s.Consistent), strconv.FormatBool(s.Descending))
	return s.Filter.AppendShape(s.keyCondition.AppendShape(dst))
}

func (s *search) action() workload.Action {
	return workload.Action{
		Verb:   workload.Read,
		Table:  s.Table.Name,
		Find:   s.pattern(),
		OneRow: s.selection == selectCount,
	}
}

func (s *search) pattern() *access.Pattern {
	pattern := &access.Pattern{
		Table: s.Table.Name, Index: schema.NameOf(s.Index), Primary: s.Index == nil,
		Fetch: s.Fetch, Consistent: s.Consistent,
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
