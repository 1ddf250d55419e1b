package items

import (
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/hazard"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/value"
)

// This file has what every read and write of an item does for faults, and for SHOW HAZARDS.

// isStale reports whether a read of a table or an index is to miss the latest writes.
func isStale(c *api.Call, ix *schema.Index, consistent bool) bool {
	if consistent {
		return false
	}
	c.Encounter.Expose(staleFault(ix))
	return c.Encounter.Drew(staleFault(ix))
}

func staleFault(ix *schema.Index) backend.Faults {
	if ix != nil && !ix.Local {
		return backend.StaleIndex
	}
	return backend.StaleRead
}

// isGone reports whether an item has expired, and is kept only for the requests that draw that fault, as this has not.
func isGone(c *api.Call, table *schema.Table, item value.Item) bool {
	e := c.Encounter
	if e == nil || table.Options.TTL == "" {
		return false
	}
	if e.Expose(backend.ExpiredItem); !table.Options.HasExpired(item, c.Engine.Now()) {
		return false
	}
	if e.Drew(backend.ExpiredItem) {
		e.Strike(backend.ExpiredItem)
		return false
	}
	settings := c.Engine.Simulation()
	return settings.Lingering() > settings.TTLDelay
}

// deliver returns what the client gets of the item that a get has found.
func (g *get) deliver(c *api.Call, item value.Item) value.Item {
	if isGone(c, g.Table, item) || item == "" {
		return ""
	}
	return c.Engine.Hazards.Deliver(g.Table, item, c.Engine.Now())
}

// wantsFirstFew reports whether a search has a small limit and no filter, so that one page has all that it wants.
func (s *search) wantsFirstFew() bool {
	const pageSize = 100
	return s.Limit > 0 && s.Limit < pageSize && s.Filter == nil
}

// readPart reads a page of the search, or of one of its ranges.
func (s *search) readPart(c *api.Call, read backend.Read, page *backend.Page) error {
	read.Stale = isStale(c, read.Index, read.Consistent)
	if c.Encounter.Drew(backend.ShortPage) {
		shorten(c, &read)
	}
	if c.Encounter != nil && read.Table.Options.TTL != "" {
		c.Encounter.Expose(backend.ExpiredItem)
		passOverGone(c, &read)
	}
	if err := c.Engine.Read(c.Context, &read, page, &c.Usage); err != nil {
		return err
	}
	if e := c.Encounter; e != nil {
		if read.Stale && page.Pending > 0 {
			e.Strike(staleFault(read.Index))
		}
		if page.Read > 1 && !s.wantsFirstFew() {
			e.Expose(backend.ShortPage)
		}
		page.Items = slices.DeleteFunc(page.Items, func(item value.Item) bool { return isGone(c, read.Table, item) })
		reorder(e, &read, page)
	}

	// A query for one item is a get by another name.
	if len(page.Items) == 1 && read.Range != nil && s.selection != selectCount {
		page.Items[0] = c.Engine.Hazards.Deliver(read.Table, page.Items[0], c.Engine.Now())
	}
	return nil
}

// shorten ends a page early, as larger items would. It still examines one, and never ends just at the last.
func shorten(c *api.Call, read *backend.Read) {
	const pages = 64 // so that a large read takes a few hundred requests, and not one for each item
	whole, page := *read, backend.Page{}
	whole.Billing = backend.Free
	if err := c.Engine.Read(c.Context, &whole, &page, &capacity.Usage{}); err == nil && page.Read > 1 {
		read.Limit = max(1, page.Read/pages)
		c.Encounter.Strike(backend.ShortPage)
	}
}

// passOverGone raises a read's limit by the items that it will meet and that are gone, since those must not count.
func passOverGone(c *api.Call, read *backend.Read) {
	settings := c.Engine.Simulation()
	if read.Limit == 0 || settings.Lingering() == settings.TTLDelay || c.Encounter.Drew(backend.ExpiredItem) {
		return
	}
	whole, page := *read, backend.Page{}
	whole.Billing, whole.Limit, whole.Filter = backend.Free, 0, nil
	if err := c.Engine.Read(c.Context, &whole, &page, &capacity.Usage{}); err != nil {
		return // the read itself will say so
	}
	for i, item := range page.Items {
		if i < read.Limit && isGone(c, read.Table, item) {
			read.Limit++
		}
	}
}

// reorder reverses what DynamoDB gives in no order: the partitions of a scan, and items with equal index keys.
// The last item stays if more follow, since a client may go on from it.
func reorder(e *hazard.Encounter, read *backend.Read, page *backend.Page) {
	items := page.Items
	if page.Last != "" && len(items) > 0 {
		items = items[:len(items)-1]
	}
	key, reordered := read.Table.KeyOf(read.Index), slices.Clone(items)
	if read.Range == nil {
		slices.Reverse(reordered)
		reverseRuns(reordered, key.PartitionOf)
	}
	reverseRuns(reordered, key.Of)
	if slices.Equal(items, reordered) {
		return
	}
	if e.Expose(backend.Unordered); e.Drew(backend.Unordered) {
		e.Strike(backend.Unordered)
		copy(items, reordered)
	}
}

// reverseRuns reverses each run of items that agree in some part.
func reverseRuns(items []value.Item, part func(value.Item) value.Item) {
	for start, end := 0, 0; start < len(items); start = end {
		for shared := part(items[start]); end < len(items) && part(items[end]) == shared; {
			end++
		}
		slices.Reverse(items[start:end])
	}
}

// reorder reverses each table's items, if that fault has been drawn.
func (reply *batchGetReply) reorder(e *hazard.Encounter) {
	for _, items := range reply.Responses {
		if len(items) < 2 {
			continue
		}
		if e.Expose(backend.Unordered); e.Drew(backend.Unordered) {
			e.Strike(backend.Unordered)
			slices.Reverse(items)
		}
	}
}

// clearExpired comes before a write that rests on its item. It deletes one that is gone, as far as this request knows.
func (w *write) clearExpired(c *api.Call) {
	if c.Encounter == nil || w.Table.Options.TTL == "" || w.Condition == nil && w.Verb != backend.Update {
		return
	}
	lookup := backend.Lookup{Table: w.Table, Key: w.Table.Key.Values(nil, w.Item), Consistent: true}
	var page backend.Page
	var free capacity.Usage
	err := c.Engine.Get(c.Context, &backend.Get{Lookups: []backend.Lookup{lookup}, Billing: backend.Free}, &page, &free)
	if err != nil || !isGone(c, w.Table, page.Items[0]) {
		return
	}
	deletion := backend.Write{Verb: backend.Delete, Table: w.Table, Item: w.Item}
	deletion.Condition, deletion.Args = expr.Unchanged(page.Items[0], []string{w.Table.Options.TTL}, nil)
	// If it fails, the item lingers, as it may.
	_, _ = c.Engine.Write(c.Context, &backend.Batch{Writes: []backend.Write{deletion}}, &free)
}

// judge comes after a write that has been made, with the other actions of its transaction if it has any.
func (w *write) judge(c *api.Call, outcome *backend.Outcome, transaction []write) {
	made := hazard.Written{Write: &w.Write, Old: outcome.Old, New: outcome.New}
	for i := range transaction {
		made.Accompanied = made.Accompanied || &transaction[i] != w && transaction[i].Condition != nil
	}
	c.Engine.Hazards.Judge(made, c.Engine.Now, func() hazard.Request { return w.request(c) })
}

// exposeToRetry notes a write that has been made, and that would fail or do more if it came again.
func (w *write) exposeToRetry(e *hazard.Encounter, outcome *backend.Outcome) {
	if e == nil || w.Verb == backend.Check {
		return
	}
	again := outcome.New
	if w.Verb == backend.Update {
		again, _ = w.Update.Apply(outcome.New, w.Args) // an error leaves no item, which differs
	}
	if again != outcome.New || !w.Condition.Holds(outcome.New, w.Args) {
		e.Expose(backend.LostReply)
	}
}
