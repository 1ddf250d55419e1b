package storage

import (
	"context"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/value"
)

// countRead adds units to the partition of a key that begins with these values.
func (tr *tree) countRead(values []value.Value, units float64) {
	key := appendKey(make([]byte, 0, keyRoom), values[:tr.def.KeyOf(tr.index).Partitions]...)
	if p := tr.settled().partitions[string(key)]; p != nil {
		p.read += units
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
	partitions := make([]backend.Partition, 0, len(tr.settled().partitions))
	for encoded, p := range tr.settled().partitions {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if p.size.Items == 0 {
			continue
		}
		found := backend.Partition{Key: tr.partitionKey(encoded), Size: p.size}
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

// partitionKey returns the values that a partition with entries stands for.
func (tr *tree) partitionKey(encoded string) (values []value.Value) {
	key := tr.def.KeyOf(tr.index)
	tr.view(capacity.Strong).each(span{encoded, allKeys.high}, ascending, func(item value.Item) bool {
		values = key.Values(nil, item)[:key.Partitions]
		return false
	})
	return values
}

func (s *store) ResetUnits() {
	s.eachTable(func(t *table) {
		for _, tr := range t.trees {
			for _, p := range tr.settled().partitions {
				p.read, p.write = 0, 0
			}
		}
	})
}
