package storage

import (
	"cmp"
	"iter"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
)

// How many rows, or bytes of them, pass between goroutines at once.
const (
	chunkRows  = 512
	chunkBytes = 1 << 20
)

// intake keeps one of a load's rows for each key, up to the first that it refuses.
type intake struct {
	*backend.Load
	table *table // where a key may be taken already; nil for a new one
	keys  slab

	items  shelf
	lines  chunked[int] // by slot
	bytes  int64        // of the items
	stored int          // how many of them the load stores
}

// readRows reads the rows, checks them and takes them in, on a goroutine each. The first fault in the file ends all three.
func readRows(load *backend.Load, t *table) (*intake, error) {
	const chunksAhead = 8
	in := &intake{Load: load, table: t, items: newShelf(load.Table.Key)}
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
	e, _ := layout{def: in.Table}.entryIn(&in.keys, row.Item, 0)
	place, repeats := in.items.find(e.key)
	switch {
	case in.PassOver && (repeats || in.isStored(e.key)):
		return nil
	case repeats && !in.Replace:
		return in.KeyTaken(row.Item, *in.lines.at(place))
	case repeats:
		in.bytes -= int64(len(in.items.at(place)))
		in.items.set(e.key, row.Item)
	case !in.Replace && in.isStored(e.key):
		return in.KeyTaken(row.Item, 0)
	default:
		in.items.add(e.key, row.Item)
		in.lines = in.lines.with(row.Line)
		in.stored++
	}
	in.bytes += int64(len(row.Item))
	if in.MaxBytes > 0 && in.bytes > in.MaxBytes {
		return fault.Cause{Reason: fault.ImportTooLarge, Limit: in.MaxBytes}.Err()
	}
	return nil
}

func (in *intake) isStored(key string) bool { return in.table != nil && in.table.latest(key) != "" }
