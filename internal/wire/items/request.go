package items

import (
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/hazard"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
)

// formOf returns a shape's key without its table's name.
func formOf(c *api.Call, table *schema.Table, key []byte) []byte {
	start := len(c.Operation) + 1
	return slices.Delete(key, start, start+len(table.Name))
}

func (g *get) request(c *api.Call) hazard.Request {
	return hazard.Request{
		Operation: c.Operation, Table: g.Table.Name, Statement: g.sql,
		ID:      c.Engine.Hazards.IDOf(g.Table, formOf(c, g.Table, g.appendShape(nil, c))),
		Targets: []hazard.Target{hazard.TargetOf(g.Table, g.key, false)},
	}
}

func (w *write) request(c *api.Call) hazard.Request {
	return hazard.Request{
		Operation: c.Operation, Table: w.Table.Name, Writes: true, Statement: w.sql,
		ID:      c.Engine.Hazards.IDOf(w.Table, formOf(c, w.Table, w.appendShape(nil, c))),
		Targets: []hazard.Target{hazard.TargetOf(w.Table, w.Item, true)},
	}
}

func (s *search) Request(c *api.Call) hazard.Request {
	form := strconv.AppendBool(formOf(c, s.Table, s.appendShape(nil, c)), s.wantsFirstFew())
	return hazard.Request{
		Operation: c.Operation, Table: s.Table.Name, Index: s.indexName, Continues: s.Start != "",
		Statement: func() string { return s.sample().Text },
		ID:        c.Engine.Hazards.IDOf(s.Table, form),
		Targets:   []hazard.Target{hazard.TargetOf(s.Table, s.Start, false)},
	}
}

func (s *selector) Request(c *api.Call) hazard.Request {
	request := s.search.Request(c)
	request.Continues = s.from != position{}
	return request
}

// requestOfAll describes a call of so many actions by the first, with the targets of all.
func requestOfAll(count int, nth func(int) hazard.Request) hazard.Request {
	whole := nth(0)
	for i := 1; i < count; i++ {
		part := nth(i)
		whole.Targets = append(whole.Targets, part.Targets...)
		whole.OtherTables = append(whole.OtherTables, part.Table)
	}
	return whole
}

func (t *getTask) Request(c *api.Call) hazard.Request   { return t.request(c) }
func (t *writeTask) Request(c *api.Call) hazard.Request { return t.request(c) }

func (t *batchGetTask) Request(c *api.Call) hazard.Request {
	return requestOfAll(len(t.gets), func(i int) hazard.Request { return t.gets[i].request(c) })
}

func (t *batchWriteTask) Request(c *api.Call) hazard.Request {
	return requestOfAll(len(t.writes), func(i int) hazard.Request { return t.writes[i].request(c) })
}

func (t *transactGetTask) Request(c *api.Call) hazard.Request {
	return requestOfAll(len(t.gets), func(i int) hazard.Request { return t.gets[i].request(c) })
}

// Request tells apart the transactions that begin alike, and those with a token from those without.
func (t *transactWriteTask) Request(c *api.Call) hazard.Request {
	parts := []string{strconv.FormatBool(t.token.isGiven())}
	whole := requestOfAll(len(t.writes), func(i int) hazard.Request {
		part := t.writes[i].request(c)
		parts = append(parts, part.ID)
		return part
	})
	slices.Sort(parts)
	whole.ID = c.Engine.Hazards.IDOf(t.tables[0], []byte(strings.Join(slices.Compact(parts), ",")))
	return whole
}

func (t *batchStatementTask) Request(c *api.Call) hazard.Request {
	return requestOfAll(len(t.statements), func(i int) hazard.Request {
		if b := t.statements[i]; b.reads() {
			return b.get.request(c)
		}
		return t.statements[i].write.request(c)
	})
}
