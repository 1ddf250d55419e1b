package storage

import (
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/storage/internal/keys"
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
