package storage

import (
	"context"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/value"
)

// scannedPage is one page of a scan of a whole table. It is kept until the next write, so
// that later scans need not walk the tree or size its items again. It is never changed.
type scannedPage struct {
	items   []value.Item
	bytes   int
	lastKey string
}

// scansAll reports whether the read wants whole pages of the table, in key order.
func (r *pageReader) scansAll() bool {
	return r.Range == nil && r.Index == nil && r.Segment.Total == 0 && !r.Descending && r.Limit == 0 && r.Wanted == 0 && !r.ForWrite
}

// readScanned fills the page from a scannedPage, and reports whether there could be one.
func (r *pageReader) readScanned(ctx context.Context, s *store) (bool, error) {
	scanned, err := r.findScanned(ctx, s)
	if scanned == nil {
		return false, err
	}
	r.bytes, r.page.Read = scanned.bytes, len(scanned.items)
	if scanned.bytes >= backend.PageBytes {
		r.page.Last = r.Table.Position(nil, scanned.items[len(scanned.items)-1])
	}
	r.page.Items = r.filterOnTwoCores(ctx, r.page.Items, scanned.items)
	return true, ctx.Err()
}

func (r *pageReader) findScanned(ctx context.Context, s *store) (*scannedPage, error) {
	t, tr, err := r.lock(ctx, s)
	if err != nil {
		return nil, err
	}
	defer t.mu.Unlock()
	if len(tr.lag.keys) > 0 {
		return nil, nil
	}
	return tr.pageAfter(r.after.key), nil
}

// pageAfter returns nil unless the key is empty or ends a page that is kept, so that no item is listed twice.
func (tr *tree) pageAfter(key string) *scannedPage {
	c := tr.settled()
	next, keys := 0, allKeys
	if key != "" {
		at, found := slices.BinarySearchFunc(c.scanned, key, func(p *scannedPage, key string) int { return strings.Compare(p.lastKey, key) })
		if !found {
			return nil
		}
		next, keys = at+1, allKeys.after(key, ascending)
	}
	if next < len(c.scanned) {
		return c.scanned[next]
	}
	page := &scannedPage{}
	group := make([]value.Item, 0, prefetchItems)
	tr.eachSettled(keys, ascending, func(item value.Item) bool {
		group = append(group, item)
		if len(group) == prefetchItems {
			page.add(group)
			group = group[:0]
		}
		return page.bytes < backend.PageBytes
	})
	page.add(group)
	if len(page.items) > 0 {
		page.lastKey = tr.keyOf(page.items[len(page.items)-1])
		page.pack()
		c.scanned = append(c.scanned, page)
	}
	return page
}

// add takes items until the page is full.
func (p *scannedPage) add(items []value.Item) {
	prefetch(items)
	for _, item := range items {
		if p.bytes >= backend.PageBytes {
			return
		}
		p.items = append(p.items, item)
		p.bytes += item.Size()
	}
}

// pack copies small items side by side. Scattered in memory, fetching each takes longer than testing it.
func (p *scannedPage) pack() {
	const largestWorthIt = 256
	encoded := 0
	for _, item := range p.items {
		encoded += len(item)
	}
	if encoded > largestWorthIt*len(p.items) {
		return
	}
	var packed strings.Builder
	packed.Grow(encoded)
	for i, item := range p.items {
		packed.WriteString(string(item))
		p.items[i] = value.Item(packed.String()[packed.Len()-len(item):])
	}
}

// filterOnTwoCores appends the items that pass the filter, in their order.
func (r *pageReader) filterOnTwoCores(ctx context.Context, passed, items []value.Item) []value.Item {
	const fewestToShare = 2048
	filter, args := r.Filter, r.Args
	switch {
	case filter == nil:
		return append(passed, items...)
	case len(items) < fewestToShare:
		return appendPassing(ctx, passed, items, filter, args)
	}
	half := len(items) / 2
	room := slices.Grow(passed, len(items))
	second := room[len(room)+half : len(room)+half] // each half has room for all its items
	job := background.Start("filtering a scan", func() { second = appendPassing(ctx, second, items[half:], filter, args) })
	first := appendPassing(ctx, room, items[:half], filter, args)
	job.Wait()
	return append(first, second...)
}

// appendPassing stops early if ctx ends.
func appendPassing(ctx context.Context, passed, items []value.Item, filter *expr.Condition, args expr.Args) []value.Item {
	const itemsBetweenChecks = 32
	for some := range slices.Chunk(items, itemsBetweenChecks) {
		if ctx.Err() != nil {
			break
		}
		for _, item := range some {
			if filter.Holds(item, args) {
				passed = append(passed, item)
			}
		}
	}
	return passed
}
