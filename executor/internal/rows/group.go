package rows

import (
	"fmt"

	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// grouping makes one row of each group.
// It holds the groups and not their rows, or only the last group if they come together.
type grouping struct {
	*Run
	*plan.Grouping
	next Stage

	// The groups are numbered as they begin.
	// Their keys and accumulators lie side by side, where the processor's cache holds them.
	count        int
	byIdentity   map[string]int
	keys         []value.Value
	accumulators []calc.Accumulator
	seen         map[seenValue]struct{} // by the aggregates that take each value once

	bytes      int   // that the groups are held for
	passedOver []int // values of the wrong type, for each aggregate
	rowKeys    []value.Value
	identity   []byte
}

type seenValue struct {
	accumulator int
	value       value.Value
}

// Roughly the memory of a group besides its keys, and of a value that it has seen besides that.
const groupBytes, seenBytes = 128, 64

func newGrouping(r *Run, next Stage) *grouping {
	g := &grouping{Run: r, Grouping: r.Plan.Grouping, next: next, byIdentity: map[string]int{}}
	g.passedOver = make([]int, len(g.Aggregates))
	if len(g.Keys) == 0 {
		_, _ = g.start() // there is one row even of nothing, and that is within any limit
	}
	return g
}

func (g *grouping) start() (group int, err error) {
	bytes := groupBytes + len(g.identity) + own(g.rowKeys)
	g.keys = append(g.keys, g.rowKeys...)
	for _, aggregate := range g.Aggregates {
		g.accumulators = append(g.accumulators, aggregate.Start())
		bytes += aggregate.Aggregator.Footprint
	}
	g.count++
	return g.count - 1, g.grow(bytes)
}

func (g *grouping) grow(bytes int) error {
	g.bytes += bytes
	return g.hold(bytes)
}

func (g *grouping) groupOf(row *calc.Row) (group int, err error) {
	if len(g.Keys) == 0 {
		return 0, nil
	}
	g.rowKeys, err = g.Env.EvalAll(g.rowKeys[:0], g.Keys, row)
	if err != nil {
		return 0, err
	}
	g.identity = appendIdentity(g.identity[:0], g.rowKeys)
	if group, found := g.byIdentity[string(g.identity)]; found {
		return group, nil
	}
	if g.Adjacent {
		if err := g.flush(); err != nil {
			return 0, err
		}
	}
	group, err = g.start()
	g.byIdentity[string(g.identity)] = group
	return group, err
}

func (g *grouping) Add(row *calc.Row) error {
	group, err := g.groupOf(row)
	if err != nil {
		return err
	}
	first := group * len(g.Aggregates)
	for i, aggregate := range g.Aggregates {
		v, counts, err := g.Env.Operand(aggregate, row)
		if err == nil && counts && aggregate.Distinct {
			counts, err = g.isNew(seenValue{first + i, v})
		}
		if err != nil {
			return err
		}
		if !counts {
			continue
		}
		if grown := g.accumulators[first+i].Add(v); grown != 0 {
			if err := g.grow(grown); err != nil {
				return err
			}
		}
	}
	return nil
}

func (g *grouping) isNew(v seenValue) (bool, error) {
	if _, seen := g.seen[v]; seen {
		return false, nil
	}
	if g.seen == nil {
		g.seen = map[seenValue]struct{}{}
	}
	v.value = v.value.Clone()
	g.seen[v] = struct{}{}
	return true, g.grow(seenBytes + v.value.Footprint())
}

// flush passes on a row for each group, and forgets them.
func (g *grouping) flush() error {
	count, keys, accumulators := g.count, g.keys, g.accumulators
	g.count, g.keys, g.accumulators, g.seen = 0, keys[:0], accumulators[:0], nil
	clear(g.byIdentity)
	_ = g.grow(-g.bytes) // less is never too much
	var row calc.Row
	for group := range count {
		row = calc.Row{Group: append(row.Group[:0], keys[group*len(g.Keys):][:len(g.Keys)]...)}
		for i, aggregate := range g.Aggregates {
			result, passedOver, err := accumulators[group*len(g.Aggregates)+i].Result()
			if err != nil {
				return source.At(aggregate.Span, err)
			}
			g.passedOver[i] += passedOver
			row.Group = append(row.Group, result)
		}
		if err := g.passOn(g.next, &row); err != nil {
			return err
		}
	}
	return nil
}

func (g *grouping) End() error {
	err := g.flush()
	for i, count := range g.passedOver {
		if count > 0 {
			g.Warn(fmt.Sprintf("%.80s passed over %s of another type", g.Aggregates[i], quote.Count(count, "value")))
		}
	}
	if err != nil {
		return err
	}
	return g.next.End()
}
