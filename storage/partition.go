package storage

import (
	"context"
	"iter"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/storage/internal/slots"
	"github.com/keyql/keyql/value"
)

// countRead adds units to the partition of a key that begins with these values.
func (tr *tree) countRead(values []value.Value, units float64) {
	key := keys.Append(make([]byte, 0, keys.BufferSize), values[:tr.def.KeyOf(tr.index).Partitions]...)
	if p := tr.keys.Settled().Partitions[string(key)]; p != nil {
		p.Read += units
	}
}

// Partitions counts a local index's units toward the table's partitions too, since it lives in them.
func (s *store) Partitions(ctx context.Context, name, index string, _ *capacity.Usage) ([]backend.Partition, error) {
	s.expire(ctx, name)
	t, err := s.lockData(name)
	if err != nil {
		return nil, err
	}
	defer t.mu.Unlock()
	tr := t.tree(index)
	if tr == nil {
		_, err := t.def.FindIndex(index)
		return nil, err
	}
	spenders := []*tree{tr}
	if index == "" {
		spenders = t.trees[:1+len(t.def.LocalIndexes())]
	}
	partitions := make([]backend.Partition, 0, len(tr.keys.Settled().Partitions))
	for encoded, p := range tr.keys.Settled().Partitions {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if p.Size.Items == 0 {
			continue
		}
		found := backend.Partition{Key: tr.partitionKey(encoded), Size: p.Size}
		if !tr.global() {
			found.Collection = t.collection(encoded)
		}
		for _, spender := range spenders {
			if spent := spender.keys.Settled().Partitions[encoded]; spent != nil {
				found.Read += spent.Read
				found.Write += spent.Write
			}
		}
		partitions = append(partitions, found)
	}
	return partitions, nil
}

// partitionKey returns the values that a partition with entries stands for.
func (tr *tree) partitionKey(encoded string) (values []value.Value) {
	key := tr.def.KeyOf(tr.index)
	tr.view(capacity.Strong).each(keys.OfPartition(encoded), keys.Ascending, func(item value.Item) bool {
		values = key.Values(nil, item)[:key.Partitions]
		return false
	})
	return values
}

func (s *store) ResetUnits() {
	s.eachTable(func(t *table) {
		for _, tr := range t.trees {
			for _, p := range tr.keys.Settled().Partitions {
				p.Read, p.Write = 0, 0
			}
		}
	})
}

// collectionTrees returns the trees that count toward the item collection limit: none without a local index.
func (t *table) collectionTrees() []*tree {
	if locals := len(t.def.LocalIndexes()); locals > 0 {
		return t.trees[:1+locals]
	}
	return nil
}

// collection returns the stored bytes of one item collection.
func (t *table) collection(partition string) (bytes int64) {
	for _, tr := range t.collectionTrees() {
		if p := tr.keys.Settled().Partitions[partition]; p != nil {
			bytes += p.Size.Stored()
		}
	}
	return bytes
}

// checkCollections refuses a commit that, taken together, grows an item collection past the limit.
// fresh holds the new items of a bulk load, which has one table and keeps them out of its changes.
func (c *commit) checkCollections(fresh *slots.Store) error {
	limit := c.store.simulation.Load().CollectionLimit
	for _, t := range c.tables {
		if t.collectionTrees() == nil || t.mostInOneCollection(c.changes, fresh) <= limit {
			continue
		}
		changes := func(yield func(itemChange) bool) {
			for _, change := range c.changes {
				if change.table == t && !yield(change) {
					return
				}
			}
			for _, stored := range fresh.All() {
				e, _ := t.primary().entryFor(stored.Item, stored.Size)
				if !yield(itemChange{table: t, new: e}) {
					return
				}
			}
		}
		if err := c.awaitPending(); err != nil {
			return err
		}
		if err := t.checkCollections(changes, limit); err != nil {
			return err
		}
	}
	return nil
}

// mostInOneCollection is a quick bound: the size of the whole table after the changes, if nothing shrank.
func (t *table) mostInOneCollection(changes []itemChange, fresh *slots.Store) int64 {
	var added, stored int64
	for i := range changes {
		if changes[i].table == t {
			added += capacity.Stored(1, int64(changes[i].new.size))
		}
	}
	for _, stored := range fresh.All() {
		added += capacity.Stored(1, int64(stored.Size))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	added += int64(len(t.pending)) * capacity.Stored(1, schema.MaxItemSize)
	for _, tr := range t.collectionTrees() {
		stored += tr.size.Stored() + added
	}
	return stored
}

func (t *table) checkCollections(changes iter.Seq[itemChange], limit int64) error {
	growths := map[string]int64{}
	for change := range changes {
		change.eachEntry(func(e *entryChange) {
			if !e.tree.global() {
				growths[e.entry().partition()] += e.growth().Stored()
			}
		})
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for change := range changes {
		partition := change.new.partition()
		if change.new.item == "" || growths[partition] <= 0 {
			continue
		}
		if bytes := t.collection(partition) + growths[partition]; bytes > limit {
			key := t.def.Key.PartitionOf(change.new.item)
			return fault.Cause{
				Reason: fault.CollectionFull, Owner: t.def.Owner(nil), Value: key, Limit: limit, Actual: bytes,
			}.Err()
		}
	}
	return nil
}

func (s *store) CollectionSize(def *schema.Table, item value.Item) int64 {
	t, err := s.lockData(def.Name)
	if err != nil {
		return 0 // it has just been dropped
	}
	defer t.mu.Unlock()
	return t.collection(string(keys.Append(nil, item.Get(def.Key.Attributes[0].Name))))
}
