package rows

import (
	"fmt"
	"slices"

	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// grouping makes one row of each group. It holds the groups and not their rows, or only the last group if they come together.
type grouping struct {
	*Run
	*plan.Grouping
	next Stage

	byKey      map[string]*group
	groups     []*group
	bytes      int   // that they are held for
	passedOver []int // values of the wrong type, for each aggregate
	keys       []value.Value
	identity   []byte
}

type group struct {
	keys         []value.Value
	accumulators []calc.Accumulator
	seen         map[seenValue]struct{} // by the aggregates that take each value once
}

type seenValue struct {
	aggregate int
	value     value.Value
}

// Roughly the memory of a group besides its keys, and of a value that it has seen besides that.
const groupBytes, seenBytes = 128, 48

func newGrouping(r *Run, next Stage) *grouping {
	g := &grouping{Run: r, Grouping: r.Plan.Grouping, next: next, byKey: map[string]*group{}}
	g.passedOver = make([]int, len(g.Aggregates))
	if len(g.Keys) == 0 {
		g.start() // there is one row even of nothing
	}
	return g
}

func (g *grouping) start() *group {
	started := &group{keys: slices.Clone(g.keys), accumulators: make([]calc.Accumulator, len(g.Aggregates))}
	for i, aggregate := range g.Aggregates {
		started.accumulators[i] = aggregate.Start()
	}
	g.groups = append(g.groups, started)
	return started
}

func (g *grouping) grow(bytes int) error {
	g.bytes += bytes
	return g.hold(bytes)
}

func (g *grouping) groupOf(row *calc.Row) (found *group, err error) {
	if len(g.Keys) == 0 {
		return g.groups[0], nil
	}
	g.keys, err = g.Env.EvalAll(g.keys[:0], g.Keys, row)
	if err != nil {
		return nil, err
	}
	g.identity = appendIdentity(g.identity[:0], g.keys)
	found = g.byKey[string(g.identity)]
	if found != nil {
		return found, nil
	}
	if g.Adjacent {
		if err := g.flush(); err != nil {
			return nil, err
		}
	}
	found = g.start()
	g.byKey[string(g.identity)] = found
	return found, g.grow(groupBytes + 2*len(g.identity))
}

func (g *grouping) Add(row *calc.Row) error {
	found, err := g.groupOf(row)
	if err != nil {
		return err
	}
	for i, aggregate := range g.Aggregates {
		v, counts, err := g.Env.Operand(aggregate, row)
		if err == nil && counts && aggregate.Distinct {
			counts, err = g.isNew(found, seenValue{i, v})
		}
		if err != nil {
			return err
		}
		if counts {
			found.accumulators[i].Add(v)
		}
	}
	return nil
}

func (g *grouping) isNew(in *group, v seenValue) (bool, error) {
	if _, seen := in.seen[v]; seen {
		return false, nil
	}
	if in.seen == nil {
		in.seen = map[seenValue]struct{}{}
	}
	in.seen[v] = struct{}{}
	return true, g.grow(seenBytes + v.value.Size())
}

func (g *grouping) flush() error {
	groups := g.groups
	g.groups = g.groups[:0]
	clear(g.byKey)
	_ = g.grow(-g.bytes) // less is never too much
	for _, finished := range groups {
		row := calc.Row{Group: finished.keys}
		for i, accumulator := range finished.accumulators {
			result, passedOver, err := accumulator.Result()
			if err != nil {
				return source.At(g.Aggregates[i].Span, err)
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
