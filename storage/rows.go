package storage

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/rules/fault"
	"github.com/keyql/keyql/value"
)

// How many rows, or bytes of them, pass between goroutines or are allocated at once.
const (
	chunkRows  = 512
	chunkBytes = 1 << 20
)

// chunked gathers very many values. One growing slice would be copied again and again.
type chunked[T any] [][]T

func (c chunked[T]) with(v T) chunked[T] {
	if len(c) == 0 {
		return chunked[T]{{v}} // most stay small
	}
	if last := &c[len(c)-1]; len(*last) < chunkRows {
		*last = append(*last, v)
		return c
	}
	return append(c, append(make([]T, 0, chunkRows), v))
}

func (c chunked[T]) at(i int) T { return c[i/chunkRows][i%chunkRows] }

// intake checks a load's rows and keeps one for each key, up to the first that it refuses.
type intake struct {
	*backend.Load
	table *table // where a key may be taken already; nil for a new one
	keys  slab

	entries  chunked[entry]
	lines    chunked[int] // of each entry
	items    map[string]value.Item
	bytes    int64 // of those
	rows     int
	replaced bool // whether items has a later version of some entry
}

// readRows takes the rows in on a second goroutine, while this one reads on. The first fault in the file ends both.
func readRows(load *backend.Load, t *table) (*intake, error) {
	in := &intake{Load: load, table: t, items: map[string]value.Item{}}
	chunks := make(chan []backend.Row, 16)
	var refusal error
	taking := background.Start("checking a file's rows", func() {
		for chunk := range chunks {
			refusal = in.addAll(chunk)
			if refusal != nil {
				return
			}
		}
	})
	unreadable := sendInChunks(load.Rows, chunks, taking.Done())
	taking.Wait()
	return in, cmp.Or(refusal, unreadable)
}

// sendInChunks closes the channel when the rows end, one cannot be read, or nobody takes them any more.
func sendInChunks(rows iter.Seq2[backend.Row, error], chunks chan<- []backend.Row, stopped <-chan struct{}) error {
	defer close(chunks)
	chunk, bytes := make([]backend.Row, 0, chunkRows), 0
	send := func() bool {
		select {
		case chunks <- chunk:
			chunk, bytes = make([]backend.Row, 0, chunkRows), 0
			return true
		case <-stopped:
			return false
		}
	}
	for row, err := range rows {
		if err != nil {
			send()
			return err
		}
		chunk = append(chunk, row)
		bytes += len(row.Item)
		if (len(chunk) == chunkRows || bytes >= chunkBytes) && !send() {
			return nil
		}
	}
	send()
	return nil
}

func (in *intake) addAll(rows []backend.Row) error {
	for _, row := range rows {
		if err := in.add(row); err != nil {
			return backend.AboutItem(row.Line, err)
		}
	}
	return nil
}

func (in *intake) add(row backend.Row) error {
	if err := in.Table.CheckItemAndPromises("", row.Item); err != nil {
		return err
	}
	e, _ := layout{def: in.Table}.entryIn(&in.keys, row.Item, int32(row.Item.Size()))
	earlier, repeats := in.items[e.key]
	switch {
	case in.PassOver && (repeats || in.table != nil && in.table.latest(e.key) != ""):
		return nil
	case repeats && !in.Replace:
		first := slices.IndexFunc(slices.Concat(in.entries...), func(other entry) bool { return other.key == e.key })
		return in.KeyTaken(row.Item, in.lines.at(first))
	case repeats:
		in.replaced = true
		e.key = strings.Clone(e.key) // lest the map keep a slab alive for it
	case !in.Replace && in.table != nil && in.table.latest(e.key) != "":
		return in.KeyTaken(row.Item, 0)
	default:
		in.entries = in.entries.with(e)
		in.lines = in.lines.with(row.Line)
	}
	in.items[e.key] = row.Item
	in.rows++
	in.bytes += int64(len(row.Item) - len(earlier))
	if in.MaxBytes > 0 && in.bytes > in.MaxBytes {
		return fault.Cause{Reason: fault.ImportTooLarge, Limit: in.MaxBytes}.Err()
	}
	return nil
}

// arrivals returns the last row of each key.
func (in *intake) arrivals() arrivals {
	entries := slices.Concat(in.entries...)
	in.entries = nil
	for i := 0; in.replaced && i < len(entries); i++ {
		entries[i] = entries[i].holding(in.items[entries[i].key])
	}
	return arrivals{entries, in.items}
}
