package storage

import (
	"iter"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/value"
)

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
func (c *commit) checkCollections(fresh *itemStore) error {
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
			for _, stored := range fresh.slots.all() {
				e, _ := t.primary().entryFor(stored.item, stored.size)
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
func (t *table) mostInOneCollection(changes []itemChange, fresh *itemStore) int64 {
	var added, stored int64
	for i := range changes {
		if changes[i].table == t {
			added += capacity.Stored(1, int64(changes[i].new.size))
		}
	}
	for _, stored := range fresh.slots.all() {
		added += capacity.Stored(1, int64(stored.size))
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
