package dynamo

import (
	"context"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/value"
)

const (
	waveRows = backend.Workers * backend.MaxBatchWrites
	// maxKeyBytes bounds the memory for the keys that a load has met.
	maxKeyBytes = 32 << 20
)

// loader sends rows in waves. A batch can carry no condition, so it serves only where
// rows may overwrite. Elsewhere each row is a conditional put.
type loader struct {
	*client
	*backend.Load
	usage *capacity.Usage

	wave     []backend.Row
	places   map[value.Item]int // with Replace, each key's position in the wave
	lines    map[value.Item]int // where each key was first met
	keyBytes int
	rewrites int // the rows of the wave that replace an item of an earlier wave
	stored   atomic.Int64
}

func (c *client) Load(ctx context.Context, request *backend.Load, usage *capacity.Usage) (int, error) {
	l := &loader{client: c, Load: request, usage: usage, places: map[value.Item]int{}, lines: map[value.Item]int{}}
	err := l.run(ctx)
	return int(l.stored.Load()), err
}

func (l *loader) run(ctx context.Context) error {
	for row, err := range l.Rows {
		if err == nil {
			err = backend.AboutItem(row.Line, l.add(row))
		}
		if err == nil && len(l.wave) == waveRows {
			err = l.flush(ctx)
		}
		if err != nil {
			return err
		}
	}
	return l.flush(ctx)
}

func (l *loader) add(row backend.Row) error {
	if err := l.Table.CheckItemAndPromises("", row.Item); err != nil {
		return err
	}
	key := l.Table.Key.Of(row.Item)
	if place, waiting := l.places[key]; waiting {
		l.wave[place] = row
		return nil
	}
	switch line, met := l.lines[key]; {
	case met && l.Replace:
		l.rewrites++
	case met && l.PassOver:
		return nil
	case met:
		return l.KeyTaken(row.Item, line)
	case l.keyBytes < maxKeyBytes: // beyond that, only the server tells that a key repeats
		l.lines[key] = row.Line
		l.keyBytes += len(key)
	}
	if l.Replace {
		l.places[key] = len(l.wave)
	}
	l.wave = append(l.wave, row)
	return nil
}

func (l *loader) flush(ctx context.Context) (err error) {
	if l.Replace {
		batches := batchesOf(l.wave)
		err = backend.Together(len(batches), l.usage, func(i int, usage *capacity.Usage) error { return l.putAll(ctx, batches[i], usage) })
	} else {
		err = backend.Together(len(l.wave), l.usage, func(i int, usage *capacity.Usage) error { return l.insert(ctx, l.wave[i], usage) })
	}
	if err == nil {
		l.stored.Add(-int64(l.rewrites))
	}
	l.wave = l.wave[:0]
	l.rewrites = 0
	clear(l.places)
	return err
}

func (l *loader) insert(ctx context.Context, row backend.Row, usage *capacity.Usage) error {
	_, err := l.send(ctx, &backend.Write{Verb: backend.Put, Table: l.Table, Item: row.Item, Condition: backend.ItemExists(l.Table).Negated()}, backend.NoImage, usage)
	switch {
	case err == nil:
		l.stored.Add(1)
	case exception(err) == conditionFailed && l.PassOver:
		return nil
	case exception(err) == conditionFailed:
		err = reworded(l.KeyTaken(row.Item, 0), err)
	case ctx.Err() != nil:
		return err
	}
	return backend.AboutItem(row.Line, err)
}

func (l *loader) putAll(ctx context.Context, rows []backend.Row, usage *capacity.Usage) error {
	left := make([]types.WriteRequest, len(rows))
	for i, row := range rows {
		left[i].PutRequest = &types.PutRequest{Item: encodeItem(row.Item)}
	}
	payer := account{usage: usage, table: l.Table.Name}
	return drain(ctx, len(left), payer, func() (int, error) {
		input := &dynamodb.BatchWriteItemInput{RequestItems: map[string][]types.WriteRequest{payer.table: left}, ReturnConsumedCapacity: byIndex}
		output, err := call(ctx, l.client, l.api.BatchWriteItem, input, payer)
		if err != nil {
			return 0, err
		}
		payer.wrote(pointers(output.ConsumedCapacity)...)
		unprocessed := entryFor(output.UnprocessedItems, payer.table, input.RequestItems)
		l.stored.Add(int64(len(left) - len(unprocessed)))
		left = unprocessed
		return len(left), nil
	})
}
