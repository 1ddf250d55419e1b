package storage_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/anishathalye/porcupine"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// cells is the model: the n of two items with the same keys in each of two tables, or 0 for no item.
type cells [4]int

// unconditional is what a swap expects if anything will do.
const unconditional = -1

// swap sets a cell if it holds what is expected.
type swap struct{ cell, expected, next int }

// request is either reads or swaps, all at one moment.
type request struct {
	reads []int
	swaps []swap
}

type answer struct {
	seen    []int
	refused bool
}

var cellsModel = porcupine.Model{
	Init: func() any { return cells{} },
	Step: func(state, input, output any) (bool, any) {
		before, asked, got := state.(cells), input.(request), output.(answer)
		for i, cell := range asked.reads {
			if got.seen[i] != before[cell] {
				return false, before
			}
		}
		after := before
		for _, s := range asked.swaps {
			if s.expected != unconditional && s.expected != before[s.cell] {
				return got.refused, before
			}
			after[s.cell] = s.next
		}
		return !got.refused, after
	},
}

// cellClient makes requests, and records when each began and ended.
type cellClient struct {
	*seam
	tables  [2]*schema.Table
	clock   *atomic.Int64
	random  *rand.Rand
	known   cells // as last seen, so that many conditions hold
	history []porcupine.Operation
}

func (c *cellClient) record(asked request, do func() (answer, error)) {
	begun := c.clock.Add(1)
	got, err := do()
	c.history = append(c.history, porcupine.Operation{Input: asked, Call: begun, Output: got, Return: c.clock.Add(1)})
	if err != nil {
		c.t.Error(err)
	}
	for i, n := range got.seen {
		c.known[asked.reads[i]] = n
	}
}

func nOf(item value.Item) int {
	n, _ := strconv.Atoi(item.Get("n").Text()) // 0 for no item
	return n
}

func (c *cellClient) getCells(wanted ...int) {
	c.record(request{reads: wanted}, func() (got answer, err error) {
		get := backend.Get{Transaction: len(wanted) > 1}
		for _, cell := range wanted {
			get.Lookups = append(get.Lookups, lookup(c.tables[cell/2], 1, cell%2))
		}
		var page backend.Page
		err = c.Get(c.t.Context(), &get, &page, &capacity.Usage{})
		for _, item := range page.Items {
			got.seen = append(got.seen, nOf(item))
		}
		return got, err
	})
}

// queryCells reads a table's two cells through its local index.
func (c *cellClient) queryCells(table int) {
	c.record(request{reads: []int{2 * table, 2*table + 1}}, func() (answer, error) {
		def := c.tables[table]
		read := backend.Read{Table: def, Index: def.Index("by_n"), Range: partitionOf(1), Consistent: true}
		var page backend.Page
		err := c.Read(c.t.Context(), &read, &page, &capacity.Usage{})
		got := answer{seen: make([]int, 2)}
		for _, item := range page.Items {
			y, _ := strconv.Atoi(item.Get("y").Text())
			got.seen[y] += nOf(item) // so an entry left behind shows
		}
		return got, err
	})
}

func (c *cellClient) writeOf(s swap) backend.Write {
	write := puts(c.tables[s.cell/2], point(1, s.cell%2, s.next))[0]
	if s.next == 0 {
		write.Verb = backend.Delete
	}
	switch s.expected {
	case unconditional:
	case 0:
		write.Condition = expr.Has("n").Negated()
	default:
		write.Condition, write.Args = nIs(), expr.Args{value.Int(int64(s.expected))}
	}
	return write
}

func (c *cellClient) swapCells(mode backend.Mode, chosen ...int) {
	var asked request
	var writes []backend.Write
	for _, cell := range chosen {
		s := swap{cell: cell, expected: c.known[cell], next: c.random.IntN(6)}
		if c.random.IntN(3) == 0 {
			s.expected = unconditional
		}
		c.known[cell] = s.next
		asked.swaps = append(asked.swaps, s)
		writes = append(writes, c.writeOf(s))
	}
	c.record(asked, func() (answer, error) {
		err := c.write(c.t.Context(), mode, writes...)
		if fault.Is(err, fault.ConditionFailed) {
			return answer{refused: true}, nil
		}
		return answer{}, err
	})
}

func (c *cellClient) step() {
	order := c.random.Perm(len(c.known))
	switch c.random.IntN(6) {
	case 0:
		c.getCells(order[0])
	case 1:
		c.getCells(order...)
	case 2:
		c.queryCells(order[0] / 2)
	case 3:
		c.swapCells(backend.StopAtFailure, order[0])
	default:
		c.swapCells(backend.Transaction, order[:2+c.random.IntN(2)]...)
	}
}

func (s *seam) checkLinearizable(seed uint64) {
	const goroutines, steps = 5, 120
	byN := schema.Index{Name: "by_n", Local: true, Key: numberKey("x", "n")}
	tables := [2]*schema.Table{s.create("first", byN), s.create("second", byN)}
	var clock atomic.Int64
	var crowd sync.WaitGroup
	clients := make([]cellClient, goroutines)
	for i := range clients {
		clients[i] = cellClient{seam: s, tables: tables, clock: &clock, random: rand.New(rand.NewPCG(seed, uint64(i)))}
		crowd.Go(func() {
			for range steps {
				clients[i].step()
			}
		})
	}
	crowd.Wait()
	if s.path != "" {
		s.reopen()
	}
	clients[0].getCells(0, 1, 2, 3)
	var history []porcupine.Operation
	for _, client := range clients {
		history = slices.Concat(history, client.history)
	}
	if !s.t.Failed() && !porcupine.CheckOperations(cellsModel, history) {
		s.t.Errorf("no order of the %d requests explains their answers", len(history))
	}
}

func TestGoroutinesAreLinearizable(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("memory/seed=", seed), func(t *testing.T) { seamInMemory(t).checkLinearizable(seed) })
		t.Run(fmt.Sprint("file/seed=", seed), func(t *testing.T) {
			s := seamOnFile(t)
			s.disk.Before = func(call, _ string) error {
				if call == "sync" {
					time.Sleep(20 * time.Microsecond) // so that commits gather behind a flush
				}
				return nil
			}
			s.checkLinearizable(seed)
		})
	}
}
