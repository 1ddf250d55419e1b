package plan

import (
	"math"
	"slices"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

// Select reads rows. They go through its parts in the order of the fields.
type Select struct {
	Common
	// The source is at most one of these. With none there is one row, without attributes.
	Access *Access
	Series *Series
	Inner  Plan // a statement whose rows are read

	Filter    *calc.Node // what DynamoDB cannot test
	Grouping  *Grouping
	Columns   []*calc.Node
	Distinct  *Distinct
	Order     []Ordering
	Ties      []Ordering // what decides after Order, so that the answer does not depend on the path
	Sorted    bool       // whether the rows already come in that order
	Merged    bool       // whether those of each range of keys do, so that the limit ends the read of each
	Unordered bool       // whether every item is read, and the rows are the same whatever order those come in
	Limit     *grammar.Literal
	Page      *grammar.Page

	Names []string // of the Columns
	Star  bool     // whether a row has all its attributes too
	// StarColumns are those of them that are known to come, in their order.
	StarColumns []string
	// EntriesOnly means that * shows what the index projects, though items are fetched to filter or sort.
	EntriesOnly bool
}

// Series is the whole numbers from First to Last.
type Series struct {
	Name        string
	First, Last int64
}

// Grouping makes one row of each group. Its values are the keys, and then the aggregates.
type Grouping struct {
	Keys       []*calc.Node
	Aggregates []*calc.Node
	Having     *calc.Node
	Adjacent   bool // whether each group's rows come together, so that only one group is held
	// Ends, if set, are the ends of one partition whose first matches give all the aggregates.
	Ends []End
}

// End is where a read of a partition starts.
type End uint8

// The ends.
const (
	LowEnd End = iota
	HighEnd
)

// Distinct keeps the first row of each key.
type Distinct struct {
	Keys     []*calc.Node // nil for the whole row
	Adjacent bool
}

// Ordering is one term of a sort.
type Ordering struct {
	Value      *calc.Node
	Descending bool
}

// Header describes the rows, given the columns that * is known to have.
func (s *Select) Header(starColumns []string) report.Header {
	if !s.Star {
		return report.Header{Columns: s.Names}
	}
	if len(s.Names) == 0 {
		return report.Header{Columns: starColumns, Open: true}
	}
	others := slices.DeleteFunc(slices.Clone(s.Names), func(name string) bool {
		return slices.Contains(starColumns, name)
	})
	return report.Header{Columns: slices.Concat(starColumns, others), Open: true}
}

// Streams reports whether each item that matches makes one row at once, so that a limit can stop the read.
func (s *Select) Streams() bool { return s.Sorted && s.Grouping == nil && s.Distinct == nil }

// InnerSelect returns the SELECT whose rows are read, or nil if the source is another.
func (s *Select) InnerSelect() *Select {
	inner, _ := s.Inner.(*Select)
	return inner
}

// NoLimit is the limit of a statement without one.
const NoLimit = math.MaxInt

// LimitOf evaluates a LIMIT that may be absent.
func LimitOf(limit *grammar.Literal, tokens []value.Value) (int, error) {
	if limit == nil {
		return NoLimit, nil
	}
	return WholeNumber(limit, tokens, "LIMIT")
}
