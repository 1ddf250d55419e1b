package storage

import (
	"cmp"
	"context"
	"iter"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/background"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/format"
	"github.com/keyql/keyql/storage/internal/keys"
	"github.com/keyql/keyql/storage/internal/slots"
)

// Load reads all the rows before it takes the table's write lock, and then stores all or none.
func (s *store) Load(ctx context.Context, request *backend.Load, usage *capacity.Usage) (int, error) {
	s.expire(ctx, request.Table.Name)
	target, err := s.table(request.Table.Name)
	if err != nil {
		return 0, err
	}
	in, err := readRows(request, target)
	err = cmp.Or(err, ctx.Err())
	if err != nil {
		return 0, err
	}
	c, t, err := s.beginExclusive(ctx, target.name)
	if err != nil {
		return 0, err
	}
	defer c.end()
	if t != target {
		return 0, fault.Cause{Reason: fault.TableReplaced, Owner: request.Table.Owner(nil)}.Err()
	}
	if err := c.stageLoad(t, in); err != nil {
		return 0, err
	}
	fresh := &in.items
	c.distinct = true
	if err := c.checkCollections(fresh); err != nil {
		return 0, err
	}
	c.publishInserts(t.def, fresh)
	record := func(p *format.Payload) {
		recordChanges(p, c.changes)
		recordInserts(p, t.name, fresh)
	}
	err = c.logAndApply(record, func(at *commitTime) {
		c.applyChanges(at, usage)
		t.fill(fresh, at, usage)
	})
	if err != nil {
		return 0, err
	}
	return in.stored, nil
}

// stageLoad checks the rows against what others have done while they were read.
// It stages those that overwrite an item, and leaves only the others in the buffer.
func (c *commit) stageLoad(t *table, in *loadBuffer) error {
	if _, err := t.treeFor(in.Table, nil); err != nil {
		return err
	}
	redefined := in.Table != t.described.Load()
	if !redefined && t.items.Len() == 0 {
		return nil
	}
	for slot, stored := range in.items.All() {
		var err error
		if redefined {
			err = t.def.CheckItemAndPromises("", stored.Item)
		}
		if err == nil {
			err = c.stageOverwrite(t, in, stored)
		}
		if err != nil {
			return backend.AboutItem(int(in.lines[slot]), err)
		}
	}
	return nil
}

// stageOverwrite does nothing for an item whose key is new to the table.
func (c *commit) stageOverwrite(t *table, in *loadBuffer, row slots.Item) error {
	given, _ := t.primary().entryFor(row.Item, row.Size)
	stored, _ := t.items.LookUp(given.key, "")
	old := given.with(stored)
	switch {
	case old.item == "":
		return nil
	case in.PassOver:
		in.stored--
	case in.Replace:
		units := capacity.WriteUnits(int(max(old.size, given.size)))
		c.changes = append(c.changes, itemChange{table: t, old: old, new: given, units: units})
	default:
		return in.KeyTaken(row.Item, 0)
	}
	in.items.Set(given.key, slots.Item{})
	return nil
}

// How many rows, or bytes of them, pass between goroutines at once.
const (
	chunkRows  = 512
	chunkBytes = 1 << 20
)

// loadBuffer keeps one of a load's rows for each key, up to the first that it refuses.
type loadBuffer struct {
	*backend.Load
	table *table // where a key may be taken already; nil for a new one
	arena keys.Arena

	items  slots.Store
	lines  []int32 // by slot
	bytes  int64   // of the items
	stored int     // how many of them the load stores
}

// readRows reads the rows, checks them and takes them in, on a goroutine each.
// The first fault in the file ends all three.
func readRows(load *backend.Load, t *table) (*loadBuffer, error) {
	const chunksAhead = 8
	in := &loadBuffer{Load: load, table: t, items: slots.NewStore(load.Table.Key)}
	read, checked := make(chan []backend.Row, chunksAhead), make(chan []backend.Row, chunksAhead)
	var invalid, refusal error
	taking := background.Start("taking in a file's rows", func() { refusal = in.addAll(checked) })
	checking := background.Start("checking a file's rows", func() {
		invalid = checkRows(load.Table, read, checked, taking.Done())
	})
	unreadable := sendInChunks(load.Rows, read, checking.Done())
	checking.Wait()
	taking.Wait()
	return in, cmp.Or(refusal, invalid, unreadable) // the fault of a later stage is on an earlier row
}

// checkRows passes on the rows up to the first that is invalid, while somebody takes them, and then closes the channel.
func checkRows(
	def *schema.Table, read <-chan []backend.Row, checked chan<- []backend.Row, stopped <-chan struct{},
) error {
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

func (in *loadBuffer) addAll(chunks <-chan []backend.Row) error {
	for chunk := range chunks {
		for _, row := range chunk {
			if err := in.add(row); err != nil {
				return backend.AboutItem(row.Line, err)
			}
		}
	}
	return nil
}

func (in *loadBuffer) add(row backend.Row) error {
	e, _ := layout{def: in.Table}.entryIn(&in.arena, row.Item, 0)
	slot, repeats := in.items.Find(e.key)
	switch {
	case in.PassOver && (repeats || in.isStored(e.key)):
		return nil
	case repeats && !in.Replace:
		return in.KeyTaken(row.Item, int(in.lines[slot]))
	case repeats:
		in.bytes -= int64(len(in.items.At(slot).Item))
		in.items.Set(e.key, slots.Measure(row.Item))
	case !in.Replace && in.isStored(e.key):
		return in.KeyTaken(row.Item, 0)
	default:
		in.items.Add(e.key, slots.Measure(row.Item))
		in.lines = append(in.lines, int32(row.Line))
		in.stored++
	}
	in.bytes += int64(len(row.Item))
	if in.MaxBytes > 0 && in.bytes > in.MaxBytes {
		return fault.Cause{Reason: fault.ImportTooLarge, Limit: in.MaxBytes}.Err()
	}
	return nil
}

func (in *loadBuffer) isStored(key string) bool {
	return in.table != nil && in.table.latest(key).Item != ""
}
