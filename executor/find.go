package executor

import (
	"cmp"
	"context"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rules/access"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/rules/keyrange"
	"github.com/keyql/keyql/value"
)

// readOptions is how an EXPORT reads unlike other statements.
type readOptions struct {
	anyOrder bool
	billing  backend.Billing
}

// search is one pass over the items that meet a condition.
type search struct {
	*plan.Access
	readOptions
	reverse   bool
	wanted    int  // how many more items, or 0 for all
	satisfied bool // whether it has had them
	visit     func(value.Item) error
}

// bind gives the plan this statement's values, and works out the keys to read.
func (r *run) bind(a *plan.Access) (err error) {
	r.summary.Warnings = a.Warnings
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
	if s.reverse {
		slices.Reverse(r.ranges)
	}
	var err error
	switch {
	case s.Method == access.Get:
		err = r.getItems(ctx, s, r.lookupsOfRanges(s.Access), s.Filter)
	case s.Method == access.Scan && s.anyOrder && !s.fetchesByKey():
		err = r.engine.ScanInAnyOrder(ctx, r.readRequest(s, nil), r.usage(), func(page *backend.Page) error {
			r.notePage(page)
			r.showReading(s)
			return r.deliver(ctx, s, page.Items, nil)
		})
	case s.Method == access.Scan:
		err = r.readRange(ctx, s, nil)
	default:
		for i := 0; i < len(r.ranges) && err == nil; i++ {
			err = r.readRange(ctx, s, &r.ranges[i])
		}
	}
	if s.satisfied {
		return nil
	}
	return err
}

func (r *run) lookupsOfRanges(a *plan.Access) []backend.Lookup {
	r.lookups = r.lookups[:0]
	for _, key := range r.ranges {
		r.lookups = append(r.lookups, lookupOf(a, key.Equal))
	}
	return r.lookups
}

// deliver passes on the items that meet the filter, and stops the search when it has enough.
func (r *run) deliver(ctx context.Context, s *search, items []value.Item, filter *expr.Condition) error {
	for _, item := range items {
		if err := ctx.Err(); err != nil {
			return err
		}
		if item == "" || !filter.Holds(item, r.args) {
			continue
		}
		r.matched++
		if err := s.visit(item); err != nil {
			return err
		}
		s.satisfied = s.wanted == 1
		if s.satisfied {
			return errEnough
		}
		s.wanted = max(0, s.wanted-1)
	}
	return nil
}

// nextGet returns how many of the keys to get at once: no more than may be wanted, since each is paid for.
func (s *search) nextGet(keys int) int {
	return min(keys, backend.MaxLookups, cmp.Or(s.wanted, keys))
}

func (r *run) getItems(ctx context.Context, s *search, keys []backend.Lookup, filter *expr.Condition) error {
	for len(keys) > 0 {
		count := s.nextGet(len(keys))
		r.get = backend.Get{Lookups: keys[:count], Billing: s.billing}
		if err := r.engine.Get(ctx, &r.get, &r.fetched, r.usage()); err != nil {
			return err
		}
		if s.Method == access.Get {
			r.notePage(&r.fetched)
		}
		if err := r.deliver(ctx, s, r.fetched.Items, filter); err != nil {
			return err
		}
		keys = keys[count:]
	}
	return nil
}

func lookupOf(a *plan.Access, key []value.Value) backend.Lookup {
	return backend.Lookup{Table: a.Table, Key: key, Consistent: a.Consistent, Attributes: a.Attributes}
}

func (r *run) readRequest(s *search, keys *keyrange.Range) backend.Read {
	read := backend.Read{
		Table: s.Table, Index: s.Index, Range: keys, Descending: s.reverse, Consistent: s.Consistent,
		Fetch: s.Fetch, Attributes: s.Attributes, Filter: s.Filter, Args: r.args, Wanted: s.wanted, Billing: s.billing,
	}
	if s.fetchesByKey() {
		// The index gives the keys, less those that its own attributes rule out.
		unprojected := func(name string) bool { return !s.Table.Projects(s.Index, name) }
		tests := slices.DeleteFunc(slices.Clone(s.Filter.Split(expr.And)), func(test *expr.Condition) bool {
			return slices.ContainsFunc(test.Attributes(), unprojected)
		})
		read.Fetch, read.Filter = false, expr.Join(expr.And, tests)
		read.Attributes = slices.DeleteFunc(slices.Clone(s.Attributes), unprojected)
	}
	return read
}

// fetchesByKey reports whether each item takes a get of its own, as DynamoDB fetches only for a local index.
func (s *search) fetchesByKey() bool { return s.Fetch && !s.Index.Local }

func (r *run) readRange(ctx context.Context, s *search, keys *keyrange.Range) error {
	r.read = r.readRequest(s, keys)
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		err := r.engine.Read(ctx, &r.read, &r.page, r.usage())
		if err != nil {
			return err
		}
		r.notePage(&r.page)
		if s.fetchesByKey() {
			// An entry may be stale, so the whole condition is tested again.
			err = r.getItems(ctx, s, r.lookupsOfItems(s.Access, r.page.Items), s.Where)
			r.read.Wanted = min(2*r.read.Wanted, maxPageItems)
		} else {
			err = r.deliver(ctx, s, r.page.Items, nil)
			r.read.Wanted = s.wanted
		}
		if err != nil || !r.read.Advance(&r.page) {
			return err
		}
		r.showReading(s)
	}
}

func (r *run) showReading(s *search) {
	r.client.Progress(report.Progress{Task: "reading " + s.Table.Name, Done: int64(r.summary.Path.Read)})
}

// maxPageItems is more than any page holds.
const maxPageItems = 1 << 20

func (r *run) lookupsOfItems(a *plan.Access, items []value.Item) []backend.Lookup {
	r.lookups = r.lookups[:0]
	for _, item := range items {
		r.lookups = append(r.lookups, lookupOf(a, a.Table.Key.Values(nil, item)))
	}
	return r.lookups
}

func (r *run) notePage(page *backend.Page) {
	path := &r.summary.Path
	path.Read += page.Read
	path.Pending = max(path.Pending, page.Pending)
}
