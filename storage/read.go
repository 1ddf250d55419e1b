package storage

import (
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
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
	units := 0.0
	for _, key := range request.Keys {
		item := s.data.get(string(appendKey(append(make([]byte, 0, keyRoom), tr.prefix...), key...)))
		units += capacity.ReadUnits(item.Size(), request.Consistent)
		if item != "" {
			page.Items = append(page.Items, item)
		}
	}
	page.Read = len(page.Items)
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
	keys := tr.span(request.Range)
	if request.After != "" {
		keys = keys.after(request.After, request.Descending)
	}
	fetch := request.Fetch && tr.index != nil && tr.index.Local && !tr.index.Projection.All
	bytes, fetchedBlocks := 0, 0
	s.data.each(keys, request.Descending, func(key string, item value.Item) bool {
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
	usage.Add(capacity.Units{Table: def.Name, Index: tr.name(), Read: capacity.ReadUnits(bytes, request.Consistent)})
	if fetchedBlocks > 0 {
		usage.Add(capacity.Units{Table: def.Name, Read: capacity.ReadUnits(fetchedBlocks*capacity.ReadBlock, request.Consistent)})
	}
	return nil
}
