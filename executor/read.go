package executor

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/keyql/keyql/executor/internal/rows"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

// readOptions is how an EXPORT, a copy or an inner SELECT reads unlike other statements.
type readOptions struct {
	inSegments bool // whether DynamoDB may be scanned in several parts at once
	billing    backend.Billing
	outer      demand // of the statement that reads this one's rows
}

// demand is how many rows a SELECT will take of its source.
type demand struct {
	wanted int // how many more will probably do, or 0 for all
	// guessing means that more than that may be needed, so each further request asks for twice as many.
	guessing bool
}

// search is one pass over the items that meet a condition. Its visitor ends it with rows.ErrEnough.
type search struct {
	*plan.Access
	readOptions
	reverse bool
	after   value.Item // the position to go on after, if any
	demand
	// each, if not 0, is how many items to visit of each range of keys.
	each int
	// gathering means that the visitor takes every item and passes nothing on, so the next page may be read meanwhile.
	gathering bool
	unordered bool // whether the result is the same whatever order the items come in
	visit     func(value.Item) error
	last      value.Item // the item, or the index's entry, that was visited last
}

// bind gives the plan this statement's values, and works out the keys to read.
func (r *run) bind(a *plan.Access) (err error) {
	r.summary.Path = report.Path{
		Access: string(a.Method), Table: a.Table.Name, Index: a.IndexName(),
		Local: a.Index != nil && a.Index.Local, Fetch: a.Fetch, Consistent: a.Consistent,
	}
	r.args, err = a.Bind(r.args[:0], r.statement.Values)
	if err != nil {
		return err
	}
	r.ranges, err = a.Ranges(r.ranges[:0], r.args)
	r.bound = err == nil
	return err
}

// find visits the matching items of a plan that has been bound.
func (r *run) find(ctx context.Context, s *search) error {
	switch {
	case s.Method == access.Get:
		return r.getItems(ctx, s, r.lookupsOfRanges(s), nil)
	case s.Method == access.Scan:
		return r.scan(ctx, s)
	case s.each > 0:
		return r.readStarts(ctx, s)
	}
	for i := range r.ranges {
		if err := r.readRange(ctx, s, r.nthRange(s, i)); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) scan(ctx context.Context, s *search) error {
	scanning := *s // so that only a scan's search is put on the heap
	visit := func(page *backend.Page) error {
		r.notePage(page)
		r.showReading(&scanning)
		return r.deliverAll(ctx, &scanning, page.Items)
	}
	switch {
	case s.unordered && s.Index == nil && !r.engine.IsRemote():
		return r.engine.ScanUnordered(ctx, new(r.readRequest(s, nil)), r.usage(), visit)
	case s.inSegments && !s.FetchesByKey():
		return r.engine.ScanInSegments(ctx, r.readRequest(s, nil), r.usage(), visit)
	}
	return r.readRange(ctx, s, nil)
}

// readStarts visits the first few matches of each range.
func (r *run) readStarts(ctx context.Context, s *search) error {
	each, visit := s.each, s.visit // a closure over s would put every search on the heap
	for i := range r.ranges {
		start, visited := *s, 0
		start.wanted = min(s.each, maxPageItems)
		start.visit = func(item value.Item) error {
			if visited++; visited == each {
				return cmp.Or(visit(item), rows.ErrEnough)
			}
			return visit(item)
		}
		if err := r.readRange(ctx, &start, &r.ranges[i]); err != nil && !errors.Is(err, rows.ErrEnough) {
			return err
		}
	}
	return nil
}

// nthRange counts in the direction of the search.
func (r *run) nthRange(s *search, n int) *keyrange.Range {
	if s.reverse {
		n = len(r.ranges) - 1 - n
	}
	return &r.ranges[n]
}

func (r *run) lookupsOfRanges(s *search) []backend.Lookup {
	r.lookups = r.lookups[:0]
	for i := range r.ranges {
		r.lookups = append(r.lookups, lookupOf(s.Access, r.nthRange(s, i).Equal))
	}
	return r.lookups
}

func (r *run) lookupsOfItems(a *plan.Access, items []value.Item) []backend.Lookup {
	r.lookups = r.lookups[:0]
	for _, item := range items {
		r.lookups = append(r.lookups, lookupOf(a, a.Table.Key.Values(nil, item)))
	}
	return r.lookups
}

func lookupOf(a *plan.Access, key []value.Value) backend.Lookup {
	return backend.Lookup{Table: a.Table, Key: key, Consistent: a.Consistent || a.Current, Attributes: a.Attributes}
}

// deliver visits an item that has matched, which was found as an entry.
func (r *run) deliver(s *search, entry, item value.Item) error {
	r.matched++
	s.last = entry
	if s.wanted > 1 && !s.guessing {
		s.wanted--
	}
	return s.visit(item)
}

func (r *run) deliverAll(ctx context.Context, s *search, items []value.Item) error {
	for _, item := range items {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := r.deliver(s, item, item); err != nil {
			return err
		}
	}
	return nil
}

// nextGet returns how many of the keys to get at once: no more than may be wanted, since each is paid for.
func (s *search) nextGet(keys int) int { return min(keys, backend.MaxLookups, cmp.Or(s.wanted, keys)) }

// getItems visits the items that match, of those with some keys. Entries, if set, are what gave the keys.
func (r *run) getItems(ctx context.Context, s *search, lookups []backend.Lookup, entries []value.Item) error {
	condition := s.Filter
	if entries != nil {
		condition = s.Where // an entry may be stale, so the whole condition is tested again
	}
	for done := 0; done < len(lookups); done += len(r.get.Lookups) {
		r.get = backend.Get{Lookups: lookups[done:][:s.nextGet(len(lookups)-done)], Billing: s.billing}
		if err := r.engine.Get(ctx, &r.get, &r.fetched, r.usage()); err != nil {
			return err
		}
		if entries == nil {
			r.notePage(&r.fetched)
		}
		for i, item := range r.fetched.Items {
			if err := ctx.Err(); err != nil {
				return err
			}
			if item == "" || !condition.Holds(item, r.args) {
				continue
			}
			entry := item
			if entries != nil {
				entry = entries[done+i]
			}
			if err := r.deliver(s, entry, item); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *run) readRequest(s *search, keys *keyrange.Range) backend.Read {
	read := backend.Read{
		Table: s.Table, Index: s.Index, Range: keys, Descending: s.reverse,
		Consistent: s.Consistent, Current: s.Current,
		Fetch: s.Fetch, Attributes: s.Attributes, Filter: s.Filter, Args: r.args, Wanted: s.wanted, Billing: s.billing,
	}
	if s.after != "" && (keys == nil || keys.Place(s.Table.KeyOf(s.Index).Values(nil, s.after)) == 0) {
		read.Start = s.after
	}
	if s.FetchesByKey() {
		// The index gives the keys, less those that its own attributes rule out.
		unprojected := func(name string) bool { return !s.Table.Projects(s.Index, name) }
		read.Fetch, read.Filter = false, s.EntryFilter()
		read.Attributes = slices.DeleteFunc(slices.Clone(s.Attributes), unprojected)
	}
	return read
}

// maxPageItems is more than any page holds.
const maxPageItems = 1 << 20

// readRange visits the matching items of a range of keys, or of all if that is nil.
func (r *run) readRange(ctx context.Context, s *search, keys *keyrange.Range) error {
	r.read = r.readRequest(s, keys)
	if err := r.readPage(ctx, &r.page); err != nil {
		return err
	}
	for r.read.Advance(&r.page) {
		if err := r.turnPage(ctx, s); err != nil {
			return err
		}
	}
	return r.deliverPage(ctx, s)
}

func (r *run) readPage(ctx context.Context, page *backend.Page) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := r.engine.Read(ctx, &r.read, page, r.usage()); err != nil {
		return err
	}
	r.notePage(page)
	return nil
}

func (r *run) deliverPage(ctx context.Context, s *search) error {
	if s.FetchesByKey() {
		return r.getItems(ctx, s, r.lookupsOfItems(s.Access, r.page.Items), r.page.Items)
	}
	return r.deliverAll(ctx, s, r.page.Items)
}

// turnPage delivers a page, and reads the next.
func (r *run) turnPage(ctx context.Context, s *search) error {
	if s.gathering && !s.FetchesByKey() {
		return r.prefetchPage(ctx, s)
	}
	if err := r.deliverPage(ctx, s); err != nil {
		return err
	}
	if s.guessing || s.FetchesByKey() {
		r.read.Wanted = min(2*r.read.Wanted, maxPageItems)
	} else {
		r.read.Wanted = s.wanted
	}
	r.showReading(s)
	return r.readPage(ctx, &r.page)
}

func (r *run) prefetchPage(ctx context.Context, s *search) error {
	r.showReading(s)
	var unread error
	reading := background.Start("reading the next page", func() { unread = r.readPage(ctx, &r.nextPage) })
	undelivered := r.deliverPage(ctx, s)
	reading.Wait()
	r.page, r.nextPage = r.nextPage, r.page
	return cmp.Or(undelivered, unread)
}

func (r *run) showReading(s *search) {
	r.client.Progress(report.Progress{Task: "reading " + s.Table.Name, Done: int64(r.summary.Path.Read)})
}

func (r *run) notePage(page *backend.Page) {
	path := &r.summary.Path
	path.Read += page.Read
	path.Pending = max(path.Pending, page.Pending)
}
