package storage

import (
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/value"
)

// pageBytes ends a page: the item that reaches it is the last.
const pageBytes = 1 << 20

func (s *store) Get(_ context.Context, request *backend.Get, page *backend.Page, usage *capacity.Usage) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	page.Reset()
	tr, err := s.tree(request.Table, nil)
	if err != nil {
		return err
	}
	seen, units := s.viewOf(tr, request.Consistent), 0.0
	costs := make([]float64, 0, 8)
	for _, key := range request.Keys {
		item := seen.get(string(appendKey(make([]byte, 0, keyRoom), key...)))
		costs = append(costs, capacity.ReadUnits(item.Size(), request.Consistent))
		if units += costs[len(costs)-1]; item != "" {
			page.Items = append(page.Items, item)
		}
	}
	if err := s.spendRead(tr, units, request.Billing, usage); err != nil {
		page.Reset()
		return err
	}
	for i, key := range request.Keys {
		tr.countRead(key, costs[i])
	}
	page.Read, page.Pending = len(page.Items), seen.pending
	usage.Add(capacity.Units{Table: request.Table.Name, Read: units})
	return nil
}

func (s *store) Read(_ context.Context, request *backend.Read, page *backend.Page, usage *capacity.Usage) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	page.Reset()
	tr, err := s.tree(request.Table, request.Index)
	if err != nil {
		return err
	}
	def := tr.table.def
	if err := def.CheckReadable(tr.index, request.Consistent); err != nil {
		return err
	}
	keys := spanOf(request.Range)
	if request.After != "" {
		keys = keys.after(request.After, request.Descending)
	}
	fetch := request.Fetch && tr.index != nil && tr.index.Local && !tr.index.Projection.All
	bytes, fetchedBlocks := 0, 0
	seen := s.viewOf(tr, request.Consistent)
	seen.each(keys, request.Descending, func(key string, item value.Item) bool {
		visible := item
		if tr.index != nil {
			visible = def.Entry(tr.index, item)
		}
		page.Read++
		bytes += visible.Size()
		filled := bytes
		if fetch {
			visible = item
			fetchedBlocks += int(capacity.ReadUnits(item.Size(), true))
			filled = (int(capacity.ReadUnits(bytes, true)) + fetchedBlocks) * capacity.ReadBlock
		}
		if request.Filter.Holds(visible, request.Args) {
			page.Items = append(page.Items, visible)
		}
		if filled >= pageBytes || request.Limit > 0 && len(page.Items) == request.Limit {
			page.Next = key
		}
		return page.Next == ""
	})
	if request.Billing == backend.Free {
		return nil
	}
	units, fetches := capacity.ReadUnits(bytes, request.Consistent), 0.0
	if fetchedBlocks > 0 {
		fetches = capacity.ReadUnits(fetchedBlocks*capacity.ReadBlock, request.Consistent)
	}
	if err := s.spendRead(tr, units+fetches, request.Billing, usage); err != nil {
		page.Reset()
		return err
	}
	if page.Pending = seen.pending; request.Range != nil {
		tr.countRead(request.Range.Equal, units+fetches)
	}
	if usage.Add(capacity.Units{Table: def.Name, Index: tr.name(), Read: units}); fetches > 0 {
		usage.Add(capacity.Units{Table: def.Name, Read: fetches})
	}
	return nil
}
