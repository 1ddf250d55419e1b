package storage

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/rules/fault"
	"github.com/keyql/keyql/internal/schema"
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

// intake keeps one of a load's rows for each key, up to the first that it refuses.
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

// readRows reads the rows, checks them and takes them in, on a goroutine each. The first fault in the file ends all three.
func readRows(load *backend.Load, t *table) (*intake, error) {
	const chunksAhead = 8
	in := &intake{Load: load, table: t, items: map[string]value.Item{}}
	read, checked := make(chan []backend.Row, chunksAhead), make(chan []backend.Row, chunksAhead)
	var invalid, refusal error
	taking := background.Start("taking in a file's rows", func() { refusal = in.addAll(checked) })
	checking := background.Start("checking a file's rows", func() { invalid = checkRows(load.Table, read, checked, taking.Done()) })
	unreadable := sendInChunks(load.Rows, read, checking.Done())
	checking.Wait()
	taking.Wait()
	return in, cmp.Or(refusal, invalid, unreadable) // each sees only the rows before the next one's fault
}

// checkRows passes on the rows up to the first that is invalid, while somebody takes them, and then closes the channel.
func checkRows(def *schema.Table, read <-chan []backend.Row, checked chan<- []backend.Row, stopped <-chan struct{}) error {
	defer close(checked)
	for {
		select {
		case <-stopped:
			return nil
		case chunk, more := <-read:
			valid, err := leadingValid(def, chunk)
			select {
			case checked <- valid:
			case <-stopped:
			}
			if err != nil || !more {
				return err
			}
		}
	}
}

// leadingValid returns the rows before the first that is invalid, and what is wrong with that.
func leadingValid(def *schema.Table, rows []backend.Row) ([]backend.Row, error) {
	for i, row := range rows {
		if err := def.CheckItemAndPromises("", row.Item); err != nil {
			return rows[:i], backend.AboutItem(row.Line, err)
		}
	}
	return rows, nil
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

func (in *intake) addAll(chunks <-chan []backend.Row) error {
	for chunk := range chunks {
		for _, row := range chunk {
			if err := in.add(row); err != nil {
				return backend.AboutItem(row.Line, err)
			}
		}
	}
	return nil
}

func (in *intake) add(row backend.Row) error {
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
