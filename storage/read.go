package storage

import (
	"context"
	"math"
	"runtime"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/value"
)

// smallestChunk is how many entries are collected at once when it is unknown how many the page will take.
const smallestChunk = 256

// pageReader fills one page. It collects entries under the table's lock, which copies
// only their addresses, and measures and filters them after it has let go of that.
type pageReader struct {
	*backend.Read
	page   *backend.Page
	layout layout
	sim    *simulation
	after  entry // the last one examined, or the start

	pageSize
	full bool
}

// pageSize is what a page is paid by.
type pageSize struct {
	bytes         int // of the entries examined
	fetchedBlocks int
}

func (s *store) Read(ctx context.Context, request *backend.Read, page *backend.Page, usage *capacity.Usage) error {
	page.Reset()
	s.expire(ctx, request.Table.Name)
	r := pageReader{Read: request, page: page, layout: layout{request.Table, request.Index}, sim: s.simulation.Load()}
	if err := r.start(); err != nil {
		return err
	}
	if err := r.fill(ctx, s); err != nil {
		return err
	}
	err := s.payForPage(ctx, request, r.pageSize, usage)
	if err != nil {
		page.Reset()
	}
	return err
}

func (r *pageReader) fill(ctx context.Context, s *store) (err error) {
	for more := true; more && !r.full; {
		passed := len(r.page.Items)
		more, err = r.collect(ctx, s)
		if err != nil {
			return err
		}
		if err := r.examine(ctx, passed); err != nil {
			return err
		}
	}
	return nil
}

// start places the start key, and refuses one that the read could never have returned.
func (r *pageReader) start() error {
	if r.Start == "" {
		return nil
	}
	if err := r.Table.CheckPosition(r.Index, r.Start); err != nil {
		return err
	}
	r.after, _ = r.layout.entryFor(r.Start, 0)
	reason := fault.StartKeyOutside
	switch {
	case r.Range != nil && !strings.HasPrefix(keys.OfRange(r.Range).Low, r.after.partition()):
	case r.Range != nil && !keys.OfRange(r.Range).Contains(r.after.key):
		reason = fault.StartKeyOutsideRange
	case r.Segment.Total > 0 && !keys.InSegment(r.after.partition(), r.Segment):
	default:
		return nil
	}
	return fault.Cause{Reason: reason, Owner: r.layout.owner(), Value: r.Start}.Err()
}

// lockTree returns the table, with its data locked, and the tree to read.
func (s *store) lockTree(request *backend.Read) (*table, *tree, error) {
	t, err := s.lockData(request.Table.Name)
	if err != nil {
		return nil, nil, err
	}
	tr, err := t.treeFor(request.Table, request.Index)
	if err != nil {
		t.mu.Unlock()
		return nil, nil, err
	}
	return t, tr, nil
}

// collect appends to the page about as many entries as it may still take, and reports whether more follow.
func (r *pageReader) collect(ctx context.Context, s *store) (more bool, err error) {
	t, tr, err := s.lockTree(r.Read)
	if err != nil {
		return false, err
	}
	defer t.mu.Unlock()
	if err := tr.keys.Settle(ctx); err != nil {
		return false, err
	}
	described := t.described.Load()
	if r.Index != nil {
		if err := described.CheckReadable(described.Index(r.Index.Name), r.Consistency()); err != nil {
			return false, err
		}
	}
	count, most, room := 0, r.mostToCollect(), capacity.PageBytes-r.bytes
	take := func(item value.Item) bool {
		r.page.Items = append(r.page.Items, item)
		count++
		room -= len(item)
		more = count == most || room <= 0 && count >= smallestChunk
		return !more
	}
	seen := r.sim.viewOf(tr, r.Consistent || r.Current, r.Stale)
	span, dir := keys.OfRange(r.Range), keys.Direction(r.Descending)
	r.page.Pending = seen.pending()
	switch {
	case r.Segment.Total > 0:
		seen.eachInSegment(r.Segment, r.after, take)
	case r.after.key != "":
		seen.each(span.After(r.after.key, dir), dir, take)
	default:
		seen.each(span, dir, take)
	}
	return more, nil
}

func (r *pageReader) mostToCollect() int {
	most := math.MaxInt
	if r.Wanted > 0 {
		most = r.Wanted - len(r.page.Items)
		if r.Filter != nil {
			most = max(most, 16, 2*r.page.Read) // so the waste is at most what was of use
		}
	}
	if r.Limit > 0 {
		most = min(most, r.Limit-r.page.Read)
	}
	return most
}

// examine measures and filters the entries just collected, which follow the page's first passed items.
func (r *pageReader) examine(ctx context.Context, passed int) error {
	page := r.page
	collected := page.Items[passed:]
	page.Items = page.Items[:passed]
	for i, item := range collected {
		if i%prefetchItems == 0 {
			prefetch(collected[i:min(i+prefetchItems, len(collected))])
		}
		page.Read++
		visible := r.measure(item)
		if r.Filter != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		if r.Filter.Holds(visible, r.Args) {
			page.Items = append(page.Items, visible)
		}
		r.full = capacity.PageIsFull(r.bytes, r.fetchedBlocks) ||
			page.Read == r.Limit || r.Wanted > 0 && len(page.Items) == r.Wanted
		if r.full {
			page.Last = r.Table.Position(r.Index, item)
			break
		}
		if i == len(collected)-1 {
			r.after, _ = r.layout.entryFor(item, 0)
		}
	}
	return nil
}

const prefetchItems = 32

// prefetch touches both ends of each item, so that the processor waits for their memory together, not one by one.
func prefetch(items []value.Item) {
	var touched byte
	for _, item := range items {
		touched += item[0] + item[len(item)-1]
	}
	runtime.KeepAlive(touched)
}

// measure counts an entry. It returns what the read sees of its item.
func (r *pageReader) measure(item value.Item) value.Item {
	visible := item
	if r.Index != nil {
		visible = r.Table.Entry(r.Index, item)
	}
	r.bytes += visible.Size()
	if !r.Fetch || r.Index == nil || !r.Index.Local || r.Index.Projection.All {
		return visible
	}
	r.fetchedBlocks += capacity.ReadBlocks(item.Size())
	return item
}

func (s *store) payForPage(ctx context.Context, r *backend.Read, size pageSize, usage *capacity.Usage) error {
	if r.Billing == backend.Free {
		return nil
	}
	t, tr, err := s.lockTree(r)
	if err != nil {
		return err
	}
	defer t.mu.Unlock()
	if r.Range != nil { // for the partition's totals
		if err := tr.keys.Settle(ctx); err != nil {
			return err
		}
	}
	units := capacity.ReadUnits(size.bytes, r.Consistency())
	fetches := float64(size.fetchedBlocks) * r.Consistency().BlockUnits()
	due := bill{sim: s.simulation.Load()}
	if r.Billing == backend.Throttled && due.sim.limits(t) {
		payer := budget{table: t, payer: t.payerFor(tr)}
		if r.Range != nil {
			payer.partition = string(keys.Append(nil, r.Range.Equal[:tr.def.KeyOf(tr.index).Partitions]...))
		}
		due.add(payer, units+fetches)
	}
	if err := due.payForPage(usage); err != nil {
		return err
	}
	if r.Range != nil {
		tr.countRead(r.Range.Equal, units+fetches)
	}
	usage.Add(capacity.Units{Table: t.name, Index: tr.name(), Read: units})
	if fetches > 0 {
		usage.Add(capacity.Units{Table: t.name, Read: fetches})
	}
	return nil
}
