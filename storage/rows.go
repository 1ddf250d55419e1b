package storage

import (
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
)

// rows is items on their way into a table, and the line that each came from.
type rows struct {
	entries []entry
	lines   []int
}

// chunkRows is how many rows pass between goroutines, or are allocated, at once.
const chunkRows = 512

// pile gathers very many entries. One growing slice would be copied again and again.
type pile [][]entry

func (p pile) with(e entry) pile {
	if len(p) == 0 {
		return pile{{e}} // most piles stay small
	}
	if last := &p[len(p)-1]; len(*last) < chunkRows {
		*last = append(*last, e)
		return p
	}
	return append(p, append(make([]entry, 0, chunkRows), e))
}

// readRows checks and places the rows on a second goroutine, while this one reads on.
// Of several faults it returns the earliest in the file.
func readRows(def *schema.Table, source iter.Seq2[backend.Row, error]) (rows, error) {
	var (
		chunks  = make(chan []backend.Row, 16)
		placer  = placer{primary: tree{table: &table{def: def}}}
		placing sync.WaitGroup
	)
	placing.Go(func() {
		for chunk := range chunks {
			placer.add(chunk)
		}
	})
	var unreadable error
	chunk := make([]backend.Row, 0, chunkRows)
	for row, err := range source {
		if unreadable = err; err != nil || placer.refused.Load() != nil {
			break
		}
		if chunk = append(chunk, row); len(chunk) == chunkRows {
			chunks <- chunk
			chunk = make([]backend.Row, 0, chunkRows)
		}
	}
	chunks <- chunk
	close(chunks)
	placing.Wait()
	if refused := placer.refused.Load(); refused != nil {
		return rows{}, refused
	}
	return rows{slices.Concat(placer.entries...), placer.lines}, unreadable
}

// placer turns rows into the entries of a table, up to the first that it refuses.
type placer struct {
	primary tree // of no stored table, as other sessions may change that meanwhile
	keys    slab
	entries pile
	lines   []int
	refused atomic.Pointer[backend.ItemError]
}

func (p *placer) add(chunk []backend.Row) {
	if p.refused.Load() != nil {
		return
	}
	for _, row := range chunk {
		if err := p.primary.table.def.CheckItem("", row.Item); err != nil {
			p.refused.Store(&backend.ItemError{Position: row.Line, Err: err})
			return
		}
		e, _ := p.primary.entryIn(&p.keys, row.Item, row.Item.Size())
		p.entries, p.lines = p.entries.with(e), append(p.lines, row.Line)
	}
}
