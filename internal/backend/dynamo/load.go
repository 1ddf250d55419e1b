package dynamo

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/rules/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

const (
	maxBatchWrites = 25 // DynamoDB's limit
	waveRows       = backend.Workers * maxBatchWrites
	// maxKeyBytes bounds the memory for the keys that a load has met.
	maxKeyBytes = 32 << 20
)

// loader sends rows in waves. A batch can carry no condition, so it serves only where
// rows may overwrite, or have nothing to overwrite. Elsewhere each row is a conditional put.
type loader struct {
	*client
	*backend.Load
	usage   *capacity.Usage
	batched bool

	wave     []backend.Row
	places   map[value.Item]int // with Replace, each key's position in the wave; without, its line
	keyBytes int
	outdone  int // the rows that a later one of the wave replaced
	stored   atomic.Int64
}

func (c *client) Load(ctx context.Context, request *backend.Load, usage *capacity.Usage) (int, error) {
	l := &loader{client: c, Load: request, usage: usage, batched: true, places: map[value.Item]int{}}
	err := l.run(ctx)
	return int(l.stored.Load()), err
}

func (l *loader) run(ctx context.Context) error {
	if !l.Replace {
		var page backend.Page
		probe := &backend.Read{Table: l.Table, Consistent: true, Wanted: 1, Attributes: schema.Names(l.Table.Key.Attributes)}
		err := l.Read(ctx, probe, &page, l.usage)
		if err != nil && !errors.Is(err, fault.ErrDenied) { // one may be allowed to write and not to scan
			return err
		}
		l.batched = err == nil && page.Read == 0 && page.Last == ""
	}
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
	place, met := l.places[key]
	switch {
	case met && l.Replace:
		l.wave[place] = row
		l.outdone++
		return nil
	case met && l.PassOver:
		return nil
	case met:
		return l.KeyTaken(row.Item, place)
	case l.Replace:
		l.places[key] = len(l.wave)
	case l.keyBytes < maxKeyBytes:
		l.places[key] = row.Line
		l.keyBytes += len(key)
	default:
		l.batched = false // from here on only the server can tell that a key repeats
	}
	l.wave = append(l.wave, row)
	return nil
}

func (l *loader) flush(ctx context.Context) (err error) {
	if l.batched {
		batches := slices.Collect(slices.Chunk(l.wave, maxBatchWrites))
		err = backend.Together(len(batches), l.usage, func(i int, usage *capacity.Usage) error { return l.putAll(ctx, batches[i], usage) })
	} else {
		err = backend.Together(len(l.wave), l.usage, func(i int, usage *capacity.Usage) error { return l.insert(ctx, l.wave[i], usage) })
	}
	if err == nil {
		l.stored.Add(int64(l.outdone))
	}
	l.wave = l.wave[:0]
	l.outdone = 0
	if l.Replace {
		clear(l.places)
	}
	return err
}

func (l *loader) insert(ctx context.Context, row backend.Row, usage *capacity.Usage) error {
	isNew := expr.Has(l.Table.Key.Attributes[0].Name).Negated()
	_, err := l.send(ctx, &backend.Write{Verb: backend.Put, Table: l.Table, Item: row.Item, Condition: isNew}, backend.NoImage, usage)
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
		l.stored.Add(int64(len(left) - len(output.UnprocessedItems[payer.table])))
		left = output.UnprocessedItems[payer.table]
		return len(left), nil
	})
}
