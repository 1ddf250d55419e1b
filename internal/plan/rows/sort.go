package rows

import (
	"slices"

	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/value"
)

// order compares rows by a plan's ORDER BY, then by its ties, and then by their arrival.
type order struct {
	*Run
	terms      []*calc.Node
	descending []bool
	scratch    []value.Value
	arrivals   int
}

func (r *Run) totalOrder() *order {
	o := &order{Run: r}
	for _, ordering := range slices.Concat(r.Plan.Order, r.Plan.Ties) {
		o.terms = append(o.terms, ordering.Value)
		o.descending = append(o.descending, ordering.Descending)
	}
	return o
}

// rankedRow is a row with the values that it is sorted by.
type rankedRow struct {
	calc.Row
	terms   []value.Value
	arrival int
	bytes   int // that it is held for
}

// rank returns a row that is valid until the next call, unless it is kept.
func (o *order) rank(row *calc.Row) (ranked rankedRow, err error) {
	o.scratch, err = o.evalAll(o.scratch[:0], o.terms, row)
	o.arrivals++
	return rankedRow{Row: *row, terms: o.scratch, arrival: o.arrivals}, err
}

// keep gives a row memory of its own, in one piece.
func (o *order) keep(row *rankedRow) error {
	values := slices.Concat(row.terms, row.Cells, row.Group)
	terms, cells := len(row.terms), len(row.Cells)
	row.terms, row.Cells, row.Group = values[:terms], values[terms:terms+cells], values[terms+cells:]
	row.bytes = o.sizeOf(&row.Row, row.terms)
	return o.hold(row.bytes)
}

func (o *order) release(row *rankedRow) { _ = o.hold(-row.bytes) } // less is never too much

// compare puts missing values last, in either direction.
func (o *order) compare(a, b *rankedRow) int {
	for i, descending := range o.descending {
		switch x, y := a.terms[i], b.terms[i]; {
		case x == y:
		case x.Missing():
			return 1
		case y.Missing():
			return -1
		case descending:
			return value.Compare(y, x)
		default:
			return value.Compare(x, y)
		}
	}
	return a.arrival - b.arrival
}

// sorter orders rows in memory. With a limit it holds no more than twice that many.
type sorter struct {
	*order
	next    Stage
	rows    []*rankedRow
	lastFit *rankedRow // a row that comes after it cannot be within the limit
}

func (s *sorter) Add(row *calc.Row) error {
	ranked, err := s.rank(row)
	if err != nil || s.lastFit != nil && s.compare(&ranked, s.lastFit) > 0 {
		return err
	}
	kept := new(ranked)
	if err := s.keep(kept); err != nil {
		return err
	}
	s.rows = append(s.rows, kept)
	if len(s.rows)/2 >= s.Limit {
		s.sort()
		for _, dropped := range s.rows[s.Limit:] {
			s.release(dropped)
		}
		s.rows = slices.Delete(s.rows, s.Limit, len(s.rows))
		s.lastFit = s.rows[s.Limit-1]
	}
	return nil
}

func (s *sorter) sort() {
	slices.SortFunc(s.rows, func(a, b *rankedRow) int {
		if s.Env.Context.Err() != nil {
			return 0 // which ends the sort soon
		}
		return s.compare(a, b)
	})
}

func (s *sorter) End() error {
	s.sort()
	for _, row := range s.rows {
		if err := s.Env.Context.Err(); err != nil {
			return err
		}
		if err := s.next.Add(&row.Row); err != nil {
			return err
		}
	}
	return s.next.End()
}
