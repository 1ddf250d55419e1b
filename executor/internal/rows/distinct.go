package rows

import (
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/value"
)

// distinct keeps, of the rows with one key, the first in the statement's order.
// It holds one row for each key, or only the last key's if those come together.
type distinct struct {
	*order
	next Stage
	// immediate means that a key's first row is as good as any, so it is passed on and not held.
	immediate bool
	places    map[string]int // of each key's row in best
	best      []*rankedRow
	keyBytes  int
	values    []value.Value
	identity  []byte
}

func newDistinct(r *Run, next Stage) *distinct {
	p := r.Plan
	immediate := p.Sorted && (len(p.Order) > 0 || p.Distinct.Keys == nil)
	return &distinct{order: r.totalOrder(), next: next, immediate: immediate, places: map[string]int{}}
}

func (d *distinct) identify(row *calc.Row) (err error) {
	switch p := d.Plan; {
	case p.Distinct.Keys != nil:
		d.values, err = d.Env.EvalAll(d.values[:0], p.Distinct.Keys, row)
		d.identity = appendIdentity(d.identity[:0], d.values)
	case p.Star:
		d.identity = append(d.identity[:0], d.itemOf(row)...)
	default:
		d.identity = appendIdentity(d.identity[:0], row.Cells)
	}
	return err
}

func (d *distinct) Add(row *calc.Row) error {
	if err := d.identify(row); err != nil {
		return err
	}
	place, known := d.places[string(d.identity)]
	if !known {
		if err := d.addKey(); err != nil {
			return err
		}
	}
	if d.immediate && known {
		return nil
	}
	if d.immediate {
		return d.next.Add(row)
	}
	ranked, err := d.rank(row)
	if err != nil || known && d.compare(&ranked, d.best[place]) > 0 {
		return err
	}
	kept := new(ranked)
	if known {
		d.release(d.best[place])
		d.best[place] = kept
	} else {
		d.best = append(d.best, kept)
	}
	return d.keep(kept)
}

func (d *distinct) addKey() error {
	if d.Plan.Distinct.Adjacent {
		if err := d.flush(); err != nil {
			return err
		}
	}
	d.places[string(d.identity)] = len(d.best)
	d.keyBytes += seenBytes + len(d.identity)
	return d.hold(seenBytes + len(d.identity))
}

func (d *distinct) flush() error {
	best := d.best
	d.best = d.best[:0]
	clear(d.places)
	_ = d.hold(-d.keyBytes) // less is never too much
	d.keyBytes = 0
	for _, row := range best {
		d.release(row)
		if err := d.passOn(d.next, &row.Row); err != nil {
			return err
		}
	}
	return nil
}

func (d *distinct) End() error {
	if err := d.flush(); err != nil {
		return err
	}
	return d.next.End()
}
