package items

import (
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/expression"
	"github.com/keyql/keyql/internal/wire/partiql"
	"github.com/keyql/keyql/value"
)

var getMembers = expression.Members{Legacy: []string{"AttributesToGet"}, Expressions: []string{"ProjectionExpression"}}

// get is the read of one item, alone or among others.
type get struct {
	tableName  string
	key        value.Item
	projection *expr.Projection
	statement  *partiql.Statement // if that is how it was asked for
	backend.Lookup
}

// readProjection reads what a get returns of its item.
func readProjection(request api.Object, unusedRule expression.UnusedRule) *expr.Projection {
	binder := expression.NewBinder(request, &getMembers, unusedRule)
	projection := binder.Projection()
	binder.Finish()
	return projection
}

func readGet(request api.Object, unusedRule expression.UnusedRule) get {
	request.Require("Key")
	g := get{tableName: request.TableName(), key: request.Item("Key"), projection: readProjection(request, unusedRule)}
	g.Consistent = request.Bool("ConsistentRead")
	return g
}

// resolve finds the table, and checks the key against it.
func (g *get) resolve(c *api.Call) (err error) {
	g.Table, err = c.Describe(g.tableName)
	if err != nil {
		return err
	}
	g.Key = g.Table.Key.Values(nil, g.key)
	return checkKey(g.Table, g.key)
}

// fetch reads the item by itself. It is empty if there is none.
func (g *get) fetch(c *api.Call) (value.Item, error) {
	var page backend.Page
	g.Stale = isStale(c, nil, g.Consistent)
	if err := c.Engine.Get(c.Context, &backend.Get{Lookups: []backend.Lookup{g.Lookup}}, &page, &c.Usage); err != nil {
		return "", err
	}
	if g.Stale && page.Pending > 0 {
		c.Encounter.Strike(backend.StaleRead)
	}
	return g.deliver(c, page.Items[0]), nil
}

// projected returns nil for no item, which differs from an item that has none of the attributes.
func (g *get) projected(item value.Item) *api.Item {
	switch s := g.statement; {
	case item == "" || s != nil && !s.Where.Holds(item, s.Args):
		return nil
	case s != nil:
		return new(api.Item(s.Row(item)))
	}
	return new(api.Item(g.projection.Of(item)))
}

// getTask is a GetItem.
type getTask struct {
	get
	report reporting
	item   value.Item // what it found
	reply  api.Reply
}

func getItem(c *api.Call) (api.Task, error) {
	t := &getTask{report: readReporting(c.Body), get: readGet(c.Body, expression.RefuseUnused)}
	if err := c.Body.Err(); err != nil {
		return nil, err
	}
	return t, t.resolve(c)
}

func (t *getTask) Scope() api.Scope { return api.Scope{Table: t.Table, Actions: 1} }

func (t *getTask) Run(c *api.Call, _ api.Allowance) (_ any, err error) {
	t.item, err = t.fetch(c)
	if item := t.projected(t.item); item != nil {
		t.reply.AddItem("Item", value.Item(*item))
	}
	t.report.addConsumed(c, t.Table, &t.reply)
	return &t.reply, err
}

func (t *getTask) RecordTraffic(c *api.Call) { t.observe(c, t.record(c, min(1, len(t.item)))) }
