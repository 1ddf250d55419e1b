package executor

import (
	"iter"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
)

// maxAheadBytes is how much of a repeatable SELECT is read before the first write.
const maxAheadBytes = 32 << 20

// readAhead holds back a copy's rows, so that it does not read its own output, and can tell which are left if it stops.
type readAhead struct {
	table *schema.Table // which must be able to take each row
	whole func() bool   // whether it must hold all the rows, however many
	all   []backend.Row // nil if it did not
}

func (a *readAhead) of(source iter.Seq2[backend.Row, error]) iter.Seq2[backend.Row, error] {
	return func(yield func(backend.Row, error) bool) {
		var held []backend.Row
		release := func() bool {
			return !slices.ContainsFunc(held, func(row backend.Row) bool { return !yield(row, nil) })
		}
		bytes, streaming := 0, false
		for row, err := range source {
			if err == nil {
				err = backend.AboutItem(row.Line, a.table.CheckItemAndPromises("", row.Item))
			}
			if err != nil {
				yield(row, err)
				return
			}
			held, bytes = append(held, row), bytes+len(row.Item)
			streaming = streaming || bytes > maxAheadBytes && !a.whole()
			if !streaming && bytes > maxComputedBytes {
				yield(row, diag.New(diag.TooComplex, "the rows must all be read first, and they take more than 2 GB").
					WithHint("narrow the SELECT, so that each statement copies a part of the rows"))
				return
			}
			if streaming {
				if !release() {
					return
				}
				held = nil
			}
		}
		if !streaming {
			a.all = held
			release()
		}
	}
}
