package rows

import (
	"container/heap"
	"slices"

	"github.com/keyql/keyql/internal/plan"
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
	o.scratch, err = o.Env.EvalAll(o.scratch[:0], o.terms, row)
	o.arrivals++
	return rankedRow{Row: *row, terms: o.scratch, arrival: o.arrivals}, err
}

// keep gives a row memory of its own, in one piece.
func (o *order) keep(row *rankedRow) error {
	values := slices.Concat(row.terms, row.Cells, row.Group)
	terms, cells := len(row.terms), len(row.Cells)
	row.terms, row.Cells, row.Group = values[:terms], values[terms:terms+cells], values[terms+cells:]

	const overhead = 160 // the row itself, and its place in a list
	row.bytes = overhead + own(values)
	if !o.SharesItems {
		row.bytes += len(row.Item)
	}
	return o.hold(row.bytes)
}

func (o *order) release(row *rankedRow) { _ = o.hold(-row.bytes) } // less is never too much

func (o *order) compare(a, b *rankedRow) int {
	for i, descending := range o.descending {
		if order := compareTerms(a.terms[i], b.terms[i], descending); order != 0 {
			return order
		}
	}
	return a.arrival - b.arrival
}

// compareTerms puts missing values last, in either direction.
func compareTerms(x, y value.Value, descending bool) int {
	switch {
	case x.Missing() && y.Missing():
		return 0
	case x.Missing():
		return 1
	case y.Missing():
		return -1
	case descending:
		return value.Compare(y, x)
	}
	return value.Compare(x, y)
}

// sorter orders rows in memory, and holds no more than the limit.
// Once it has that many they are a heap, whose top is the row that a better one displaces.
type sorter struct {
	*order
	next Stage
	rows []*rankedRow
}

func (s *sorter) Add(row *calc.Row) error {
	ranked, err := s.rank(row)
	full := len(s.rows) == s.Limit
	if err != nil || full && s.compare(&ranked, s.rows[0]) > 0 {
		return err
	}
	kept := new(ranked)
	if !s.Plan.Star {
		kept.Item = "" // its columns and terms are all that is still needed
	}
	if full {
		s.release(s.rows[0])
		s.rows[0] = kept
		heap.Fix(s, 0)
	} else {
		s.Push(kept)
		if len(s.rows) == s.Limit {
			heap.Init(s)
		}
	}
	return s.keep(kept)
}

func (s *sorter) Len() int           { return len(s.rows) }
func (s *sorter) Less(i, j int) bool { return s.compare(s.rows[i], s.rows[j]) > 0 }
func (s *sorter) Swap(i, j int)      { s.rows[i], s.rows[j] = s.rows[j], s.rows[i] }
func (s *sorter) Push(row any)       { s.rows = append(s.rows, row.(*rankedRow)) }

func (s *sorter) Pop() any {
	last := s.rows[len(s.rows)-1]
	s.rows = s.rows[:len(s.rows)-1]
	return last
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
		if err := s.passOn(s.next, &row.Row); err != nil {
			return err
		}
	}
	return s.next.End()
}

// screen drops a row that its first term alone puts behind all that a full sorter holds,
// before any of its columns is looked up. That is nearly every row of a top ten.
type screen struct {
	Stage
	sorter *sorter
}

// canScreen wants nothing computed. Which rows are dropped depends on the order that they come in,
// and whether the statement fails must not.
func canScreen(p *plan.Select, limit int) bool {
	byComputed := func(o plan.Ordering) bool { return o.Value.IsComputed() }
	return limit != plan.NoLimit && p.Distinct == nil && len(p.Order) > 0 && p.Order[0].Value.Kind == calc.Attribute &&
		!slices.ContainsFunc(p.Order, byComputed) && !slices.ContainsFunc(p.Columns, (*calc.Node).IsComputed)
}

func (sc screen) Add(row *calc.Row) error {
	s := sc.sorter
	if len(s.rows) == s.Limit && compareTerms(s.terms[0].Path.Get(row.Item), s.rows[0].terms[0], s.descending[0]) > 0 {
		return nil
	}
	return sc.Stage.Add(row)
}
