package storage

import (
	"context"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/value"
)

// partition is the running totals of the entries that share a partition key in one tree.
type partition struct {
	size        backend.Size
	read, write float64
}

// partitionOf returns the encoded partition key, which is the same in a table and its local indexes.
func (e *edit) partitionOf() string {
	return e.key()[:max(e.old.partition, e.new.partition)]
}

// countRead adds units to the partition of a key that begins with these values.
func (tr *tree) countRead(values []value.Value, units float64) {
	key := appendKey(make([]byte, 0, keyRoom), values[:tr.table.def.KeyOf(tr.index).Partitions]...)
	if p := tr.settled().partitions[string(key)]; p != nil {
		p.read += units
	}
}

// collectionTrees returns the trees that count toward the item collection limit: none without a local index.
func (t *table) collectionTrees() []*tree {
	if locals := len(t.def.LocalIndexes()); locals > 0 {
		return t.trees[:1+locals]
	}
	return nil
}

// collection returns the stored bytes of one item collection.
func (t *table) collection(key string) (bytes int64) {
	for _, tr := range t.collectionTrees() {
		if p := tr.settled().partitions[key]; p != nil {
			bytes += p.size.Stored()
		}
	}
	return bytes
}

// hasRoom reports whether so many more bytes are within the limit even if the table is one collection.
func (s *store) hasRoom(t *table, bytes int64) bool {
	trees := t.collectionTrees()
	for _, tr := range trees {
		bytes += tr.size.Stored()
	}
	return trees == nil || bytes <= s.settings.CollectionLimit
}

// checkCollections refuses edits that, taken together, grow an item collection past the limit.
func (s *store) checkCollections(edits []edit) error {
	type collection struct {
		table *table
		key   string
	}
	var most int64
	for i := range edits {
		most += capacity.Stored(1, int64(edits[i].new.size))
	}
	var growths map[collection]int64
	for i := range edits {
		if e := &edits[i]; !e.tree.global() && e.key() != "" && !s.hasRoom(e.tree.table, most) {
			if growths == nil {
				growths = map[collection]int64{}
			}
			growths[collection{e.tree.table, e.partitionOf()}] += e.growth().Stored()
		}
	}
	for i := 0; growths != nil && i < len(edits); i++ {
		e := &edits[i]
		if e.tree.index != nil || e.new.item == "" {
			continue
		}
		t, key := e.tree.table, e.partitionOf()
		if growth := growths[collection{t, key}]; growth > 0 && t.collection(key)+growth > s.settings.CollectionLimit {
			return s.collectionFull(t, e.new.item, t.collection(key)+growth)
		}
	}
	return nil
}

// checkLoad is checkCollections for the staged edits and many new items, which it stages only near the limit.
func (s *store) checkLoad(t *table, fresh []entry) error {
	most := int64(len(s.batch.edits)+len(fresh)) * capacity.StorageOverhead
	for i := range s.batch.edits {
		most += int64(s.batch.edits[i].new.size)
	}
	for _, e := range fresh {
		most += int64(e.size)
	}
	if s.hasRoom(t, most*int64(len(t.collectionTrees()))) {
		return nil
	}
	trial := batch{edits: s.batch.edits[:len(s.batch.edits):len(s.batch.edits)]}
	for _, e := range fresh {
		trial.add(t, entry{}, e, false)
	}
	return s.checkCollections(trial.edits)
}

func (s *store) collectionFull(t *table, item value.Item, bytes int64) error {
	key := t.def.Key.Attributes[0].Name
	return diag.New(diag.CollectionLimit, "the partition %.200s of %s would hold %d bytes, but with a local index the limit is %s",
		item.Pick([]string{key}), t.def.Owner(nil), bytes, capacity.FormatSize(s.settings.CollectionLimit)).
		WithHint("delete or shrink items of that partition; a table with only global indexes has no such limit")
}

// Partitions counts a local index's units toward the table's partitions too, since it lives in them.
func (s *store) Partitions(_ context.Context, name, index string, _ *capacity.Usage) ([]backend.Partition, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t, err := s.table(name)
	if err != nil {
		return nil, err
	}
	tr := t.tree(index)
	if tr == nil {
		_, err := t.def.FindIndex(index)
		return nil, err
	}
	spenders := []*tree{tr}
	if index == "" {
		spenders = t.trees[:1+len(t.def.LocalIndexes())]
	}
	key := t.def.KeyOf(tr.index)
	held := tr.settled()
	partitions := make([]backend.Partition, 0, len(held.partitions))
	for encoded, p := range held.partitions {
		if p.size.Items == 0 {
			continue
		}
		_, item := held.entries.first(span{encoded, allKeys.high}, false)
		found := backend.Partition{Key: key.Values(nil, item)[:key.Partitions], Size: p.size}
		if !tr.global() {
			found.Collection = t.collection(encoded)
		}
		for _, spender := range spenders {
			if spent := spender.settled().partitions[encoded]; spent != nil {
				found.Read += spent.read
				found.Write += spent.write
			}
		}
		partitions = append(partitions, found)
	}
	return partitions, nil
}

func (s *store) ResetUnits() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.tables {
		for _, tr := range t.trees {
			for _, p := range tr.settled().partitions {
				p.read, p.write = 0, 0
			}
		}
	}
}
