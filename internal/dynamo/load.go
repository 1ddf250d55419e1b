package dynamo

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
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

	wave     []backend.UnfinishedRow
	places   map[value.Item]int // with Replace, each key's position in the wave
	lines    map[value.Item]int // where each key was first met
	keyBytes int
	rewrites int // the rows of the wave that replace an item of an earlier wave
	stored   int
}

func (c *client) Load(ctx context.Context, request *backend.Load, usage *capacity.Usage) (int, error) {
	l := &loader{client: c, Load: request, usage: usage, places: map[value.Item]int{}, lines: map[value.Item]int{}}
	err := l.run(ctx)
	l.Unfinished = slices.DeleteFunc(l.wave, func(row backend.UnfinishedRow) bool {
		return row.Status == backend.Made || row.Status == backend.Failed
	})
	slices.SortFunc(l.Unfinished, func(a, b backend.UnfinishedRow) int { return cmp.Compare(a.Number, b.Number) })
	return l.stored, err
}

func (l *loader) run(ctx context.Context) error {
	for row, err := range l.Rows {
		if err == nil {
			err = l.take(row)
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

func (l *loader) take(row backend.Row) error {
	l.Taken++
	taken := backend.UnfinishedRow{Row: row, Number: l.Taken}
	err := l.add(taken)
	if err != nil {
		l.wave = append(l.wave, taken) // which is never sent
	}
	return backend.AboutItem(row.Line, err)
}

func (l *loader) add(row backend.UnfinishedRow) error {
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

// flush sends the wave. If it fails, the wave stays, with what became of each row.
func (l *loader) flush(ctx context.Context) (err error) {
	if l.Replace {
		batches := batchesOf(l.wave)
		err = backend.Together(len(batches), l.usage, func(i int, usage *capacity.Usage) error {
			return l.putAll(ctx, batches[i], usage)
		})
	} else {
		err = backend.Together(len(l.wave), l.usage, func(i int, usage *capacity.Usage) error {
			return l.insert(ctx, &l.wave[i], usage)
		})
	}
	for _, row := range l.wave {
		if row.Status == backend.Made {
			l.stored++
		}
	}
	if err != nil {
		return err
	}
	l.stored -= l.rewrites
	l.wave, l.rewrites = l.wave[:0], 0
	clear(l.places)
	return nil
}

func (l *loader) insert(ctx context.Context, row *backend.UnfinishedRow, usage *capacity.Usage) error {
	isNew := backend.ItemExists(l.Table).Negated()
	put := &backend.Write{Verb: backend.Put, Table: l.Table, Item: row.Item, Condition: isNew}
	outcome, err := l.send(ctx, put, backend.NoImage, usage)
	row.Status = outcome.Status
	switch {
	case row.Status == backend.Failed && l.PassOver:
		return nil
	case row.Status == backend.Failed:
		err = reworded(l.KeyTaken(row.Item, 0), err)
	case ctx.Err() != nil:
		return err
	}
	return backend.AboutItem(row.Line, err)
}

func (l *loader) putAll(ctx context.Context, rows []backend.UnfinishedRow, usage *capacity.Usage) error {
	left := make([]types.WriteRequest, len(rows))
	for i, row := range rows {
		left[i].PutRequest = &types.PutRequest{Item: encodeItem(row.Item)}
	}
	payer := account{usage: usage, table: l.Table.Name}
	return drain(ctx, len(left), payer, func() (int, error) {
		input := &dynamodb.BatchWriteItemInput{
			RequestItems: map[string][]types.WriteRequest{payer.table: left}, ReturnConsumedCapacity: byIndex,
		}
		output, err := call(ctx, l.client, l.api.BatchWriteItem, input, payer)
		if errors.Is(err, backend.ErrInDoubt) {
			l.settle(rows, nil, err)
		}
		if err != nil {
			return 0, err
		}
		payer.wrote(pointers(output.ConsumedCapacity)...)
		left = entryFor(output.UnprocessedItems, payer.table, input.RequestItems)
		unprocessed, err := l.keysOf(left)
		l.settle(rows, unprocessed, err)
		return len(left), err
	})
}

func (l *loader) keysOf(puts []types.WriteRequest) (map[value.Item]bool, error) {
	keys := map[value.Item]bool{}
	for _, request := range puts {
		item, err := decodeItem(cmp.Or(request.PutRequest, &types.PutRequest{}).Item)
		if err != nil {
			return nil, inDoubt(diag.From(err, diag.Remote))
		}
		keys[l.Table.Key.Of(item)] = true
	}
	return keys, nil
}

// settle records that a request stored the rows that were left, or may have, but for the unprocessed.
func (l *loader) settle(rows []backend.UnfinishedRow, unprocessed map[value.Item]bool, doubt error) {
	for i := range rows {
		row := &rows[i]
		if row.Status != backend.NotMade || len(unprocessed) > 0 && unprocessed[l.Table.Key.Of(row.Item)] {
			continue
		}
		row.Status = backend.Made
		if doubt != nil {
			row.Status = backend.Unknown
		}
		l.noteWrite(&backend.Write{Verb: backend.Put, Table: l.Table, Item: row.Item}, doubt)
	}
}

// maxBatchBytes is DynamoDB's limit on the JSON of a BatchWriteItem, less room for the request's own fields.
const maxBatchBytes = 16_000_000 - 10_000

// batchesOf cuts rows into batches that are within both limits.
func batchesOf(rows []backend.UnfinishedRow) [][]backend.UnfinishedRow {
	var batches [][]backend.UnfinishedRow
	start, bytes := 0, 0
	for i, row := range rows {
		size := jsonBound(value.Map(row.Item))
		if i-start == backend.MaxBatchWrites || i > start && bytes+size > maxBatchBytes {
			batches = append(batches, rows[start:i])
			start, bytes = i, 0
		}
		bytes += size
	}
	if start < len(rows) {
		batches = append(batches, rows[start:])
	}
	return batches
}

// jsonBound is the most bytes that a value takes in a request. That can be many times its stored size.
func jsonBound(v value.Value) int {
	size := len(`{"BOOL":false},`)
	switch v.Kind() {
	case value.KindString, value.KindNumber:
		size += escapedBound(v.Text())
	case value.KindBinary:
		size += base64.StdEncoding.EncodedLen(len(v.Text()))
	case value.KindMap:
		for name, inner := range v.Item().All() {
			size += escapedBound(name) + len(`"":`) + jsonBound(inner)
		}
	case value.KindList, value.KindStringSet, value.KindNumberSet, value.KindBinarySet:
		for element := range v.Elements() {
			size += jsonBound(element)
		}
	}
	return size
}

func escapedBound(text string) int {
	size := len(text)
	for _, r := range text {
		if r < ' ' || r == '"' || r == '\\' || r == '\u2028' || r == '\u2029' {
			size += len(`\u0000`) - 1
		}
	}
	return size
}
