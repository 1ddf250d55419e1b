package storage

import (
	"context"
	"runtime"
	"sync"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/storage/internal/slots"
	"github.com/keyql/keyql/value"
)

// scanPage is a run of a snapshot's slots that holds a page's worth of items.
type scanPage struct {
	backend.Page
	pageSize
	first, end keys.Slot
	filtering  *background.Job
}

// scanPages keeps pages for their lists of items, which are long.
var scanPages = sync.Pool{New: func() any { return &scanPage{} }}

// ScanUnordered reads a snapshot of the items where they lie in memory, which is several times quicker than
// following the keys. Later pages are filtered on other cores while one is visited.
func (s *store) ScanUnordered(
	ctx context.Context, request *backend.Read, usage *capacity.Usage, visit func(*backend.Page) error,
) error {
	s.expire(ctx, request.Table.Name)
	items, pending, err := s.itemsSeenBy(request)
	if err != nil {
		return err
	}
	var ahead []*scanPage
	defer func() {
		for _, page := range ahead {
			page.release()
		}
	}()

	for next, more := keys.Slot(0), true; more || len(ahead) > 0; ahead = ahead[1:] {
		for more && len(ahead) <= runtime.GOMAXPROCS(0) {
			page := scanPages.Get().(*scanPage)
			more = page.cut(&items, next)
			page.Pending, next = pending, page.end
			page.filtering = background.Start("filtering a page", func() { page.filter(ctx, &items, request) })
			ahead = append(ahead, page)
		}
		page := ahead[0]
		page.filtering.Wait()
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.payForPage(ctx, request, page.pageSize, usage); err != nil {
			return err
		}
		if err := visit(&page.Page); err != nil {
			return err
		}
		page.release()
	}
	return nil
}

// itemsSeenBy returns a snapshot of the items as the read sees them, and how many writes it does not see yet.
func (s *store) itemsSeenBy(request *backend.Read) (items slots.Array, pending int, err error) {
	t, tr, err := s.lockTree(request)
	if err != nil {
		return slots.Array{}, 0, err
	}
	defer t.mu.Unlock()
	seen := s.simulation.Load().viewOf(tr, request.Consistent || request.Current, request.Stale)
	items = t.items.Snapshot()
	if !seen.eventual {
		return items, 0, nil
	}
	// An item with writes on their way gives place, in the snapshot alone, to what it was before them.
	for key := range tr.lag.keys {
		if slot, found := t.items.Find(key); found {
			items.Set(slot, slots.Item{})
		}
	}
	tr.lag.seen.Each(keys.All, keys.Ascending, func(_ string, item value.Item) bool {
		items.Add(slots.Measure(item))
		return true
	})
	return items, seen.pending(), nil
}

// cut gives the page the slots from first on, until it is full or they end. Another page follows a full one.
func (p *scanPage) cut(items *slots.Array, first keys.Slot) (full bool) {
	end, last, bytes := first, keys.Slot(items.Len()), 0
	for ; end < last && !capacity.PageIsFull(bytes, 0); end++ {
		bytes += int(items.At(end).Size)
	}
	p.first, p.end, p.bytes = first, end, bytes
	return capacity.PageIsFull(bytes, 0)
}

func (p *scanPage) filter(ctx context.Context, items *slots.Array, request *backend.Read) {
	const slotsBetweenChecks = 16 // of whether the scan has been stopped
	passes := request.Filter.Compile(request.Args)
	passed, read := p.Items, 0
	for slot := p.first; slot < p.end; slot++ {
		if slot%slotsBetweenChecks == 0 && ctx.Err() != nil {
			break
		}
		item := items.At(slot).Item
		if item == "" {
			continue
		}
		read++
		if passes(item) {
			passed = append(passed, item)
		}
	}
	p.Items, p.Read = passed, read
}

// release waits for the page's filter, and returns the page to the pool.
func (p *scanPage) release() {
	_ = p.filtering.Finish() // a panic matters only if the page is used
	clear(p.Items)
	*p = scanPage{Page: backend.Page{Items: p.Items[:0]}}
	scanPages.Put(p)
}
