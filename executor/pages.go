package executor

import (
	"cmp"
	"context"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/report"
)

func (r *run) readRequest(s *search, keys *keyrange.Range) backend.Read {
	read := backend.Read{
		Table: s.Table, Index: s.Index, Range: keys, Descending: s.reverse, Consistent: s.Consistent, Current: s.Current,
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
		return r.turnPageOnTwoCores(ctx, s)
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

func (r *run) turnPageOnTwoCores(ctx context.Context, s *search) error {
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
