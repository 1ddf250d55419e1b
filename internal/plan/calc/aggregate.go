package calc

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/value"
)

// Aggregator is a function of all the rows of a group.
type Aggregator struct {
	Name, Usage, Description string
	start                    func() Accumulator
	Footprint                int // the bytes of memory that an accumulator starts with
}

// Accumulator is one aggregate of one group, in the making.
type Accumulator interface {
	// Add takes a value that is neither missing nor NULL, and returns how many more bytes of memory it then holds.
	Add(value.Value) (grown int)
	// Result is missing if there was nothing to take. It also counts the values of the wrong type.
	Result() (result value.Value, passedOver int, err error)
}

// The aggregators that a plan can shorten.
var (
	Count = &Aggregator{"COUNT", "COUNT(*), COUNT([DISTINCT] x)", "the number of rows, or of values",
		func() Accumulator { return new(counter) }, 40}
	Min = &Aggregator{"MIN", "MIN(x)", "the least number, string or binary",
		func() Accumulator { return &extreme{sign: -1} }, 176}
	Max = &Aggregator{"MAX", "MAX(x)", "the greatest", func() Accumulator { return &extreme{sign: 1} }, 176}
)

// Aggregators are all that there are.
var Aggregators = []*Aggregator{
	Count,
	{"SUM", "SUM(x)", "the exact sum of the numbers", func() Accumulator { return new(sum) }, 80},
	{"AVG", "AVG(x)", "their mean, rounded to 38 digits", func() Accumulator { return new(mean) }, 80},
	Min, Max,
}

// LookupAggregator returns the aggregator with a name, in any case, or nil.
func LookupAggregator(name string) *Aggregator {
	if i := slices.IndexFunc(Aggregators, func(a *Aggregator) bool { return strings.EqualFold(a.Name, name) }); i >= 0 {
		return Aggregators[i]
	}
	return nil
}

// Start returns an accumulator for an Aggregate.
func (n *Node) Start() Accumulator { return n.Aggregator.start() }

// Operand returns what an Aggregate takes of a row, and false if it passes over the row.
func (env *Env) Operand(aggregate *Node, row *Row) (value.Value, bool, error) {
	if len(aggregate.Children) == 0 {
		return value.Null(), true, nil
	}
	v, err := env.Eval(aggregate.Children[0], row, Lenient)
	return v, isKnown(v), err
}

type counter int64

func (c *counter) Add(value.Value) int {
	*c++
	return 0
}

func (c *counter) Result() (value.Value, int, error) { return value.Int(int64(*c)), 0, nil }

type sum struct {
	total             decimal
	taken, passedOver int
}

func (s *sum) Add(v value.Value) (grown int) {
	if v.Kind() != value.KindNumber {
		s.passedOver++
		return 0
	}
	before := s.total.footprint()
	s.total = s.total.plus(decimalOf(v))
	s.taken++
	return s.total.footprint() - before
}

func (s *sum) Result() (value.Value, int, error) {
	if s.taken == 0 {
		return value.Value{}, s.passedOver, nil
	}
	total, err := s.total.value()
	return total, s.passedOver, err
}

type mean struct{ sum }

func (m *mean) Result() (value.Value, int, error) {
	if m.taken == 0 {
		return value.Value{}, m.passedOver, nil
	}
	average, err := m.total.over(decimal{units: int64(m.taken)}).value()
	return average, m.passedOver, err
}

// extreme keeps one for each type that has an order, and answers with the type that most values had.
// So its result does not depend on the order in which the rows come.
type extreme struct {
	sign   int
	best   [value.KindBinary + 1]value.Value
	counts [value.KindBinary + 1]int
	all    int
}

func (e *extreme) Add(v value.Value) (grown int) {
	e.all++
	kind := v.Kind()
	if !kind.Ordered() {
		return 0
	}
	e.counts[kind]++
	if e.best[kind].Missing() || e.sign*value.Compare(v, e.best[kind]) > 0 {
		grown = v.Footprint() - e.best[kind].Footprint()
		e.best[kind] = v.Clone()
	}
	return grown
}

func (e *extreme) Result() (value.Value, int, error) {
	commonest := value.KindNumber
	for _, kind := range [...]value.Kind{value.KindString, value.KindBinary} {
		if e.counts[kind] > e.counts[commonest] {
			commonest = kind
		}
	}
	return e.best[commonest], e.all - e.counts[commonest], nil
}
