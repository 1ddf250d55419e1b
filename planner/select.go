package planner

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// maxColumns limits the lists of SELECT, GROUP BY, ORDER BY and UPDATE.
const maxColumns = 1000

func tooMany(span source.Span, what string) error {
	return source.At(span, diag.New(diag.TooComplex, "a statement has at most %d %s", maxColumns, what))
}

// selection is a SELECT being planned.
type selection struct {
	*planner
	*plan.Select
	tree  *grammar.Select
	names []grammar.Name // that INSERT gives the columns, if any
}

func (p *planner) planSelect(tree *grammar.Select) (*plan.Select, error) {
	return p.planNamedSelect(tree, nil)
}

func (p *planner) planNamedSelect(tree *grammar.Select, names []grammar.Name) (*plan.Select, error) {
	s := selection{planner: p, Select: &plan.Select{Limit: tree.Limit, Page: tree.Page}, tree: tree, names: names}
	r, err := s.openSource()
	if err != nil {
		return nil, err
	}
	for _, step := range [...]func() error{s.planColumns, s.planOrder, s.planDistinct, s.planGrouping} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if r != nil {
		err = s.planAccess(r)
	} else {
		err = s.planFilter()
	}
	if err != nil {
		return nil, err
	}
	s.planMerge()
	s.planTies()
	trees := s.trees()
	s.Unordered = s.ignoresOrder() && !slices.ContainsFunc(trees, (*calc.Node).IsRandom)
	p.keep(trees...)
	return s.Select, s.checkPage()
}

// ignoresOrder reports whether the items are grouped or sorted before anything depends on their order.
func (s *selection) ignoresOrder() bool {
	if g := s.Grouping; g != nil {
		return g.Ends == nil && (len(g.Keys) == 0 || !g.Adjacent)
	}
	return s.Access != nil && !s.Sorted && !s.Merged && (s.Distinct == nil || !s.Distinct.Adjacent)
}

// trees returns all that the plan evaluates.
func (s *selection) trees() []*calc.Node {
	trees := append(slices.Clone(s.Columns), s.Filter)
	for _, ordering := range s.Order {
		trees = append(trees, ordering.Value)
	}
	if s.Distinct != nil {
		trees = append(trees, s.Distinct.Keys...)
	}
	if g := s.Grouping; g != nil {
		trees = slices.Concat(trees, g.Keys, g.Aggregates, []*calc.Node{g.Having})
	}
	return trees
}

func (s *selection) planAccess(r *request) error {
	r.Needs, r.NeedsAll, r.Pages = calc.Attributes(s.trees()...), s.Star, s.Page != nil
	keyOrder, byAttributes := s.attributeOrder()
	r.Order, r.Limited = keyOrder, s.Limit != nil || s.Page != nil
	found, err := s.access(r)
	if err != nil {
		return err
	}
	s.Access, s.Filter = &found, r.filter
	s.Sorted = byAttributes && found.Sorted
	if s.Star {
		s.StarColumns = schema.Names(s.table.Attributes)
		if ix := r.index; ix != nil && !r.from.Fetch && !ix.Projection.All {
			s.StarColumns = slices.DeleteFunc(s.StarColumns, func(name string) bool {
				return !s.table.Projects(ix, name)
			})
			s.EntriesOnly = found.Fetch
		}
	}
	s.useKeyOrder()
	return nil
}

// planFilter is for a source that is no table, where keyql tests the whole condition.
func (s *selection) planFilter() (err error) {
	s.Filter, err = s.condition(s.tree.Where, inWhere)
	if err != nil {
		return err
	}
	s.Sorted = len(s.Order) == 0
	if s.tree.HasFrom {
		return nil
	}
	noFrom := diag.New(diag.Syntax, "this reads attributes, but the statement has no FROM")
	for _, tree := range s.trees() {
		if named := tree.First(calc.Attribute); named != nil {
			return source.At(named.Span, noFrom.WithHint("add FROM and a table; a string takes single quotes"))
		}
	}
	if s.Star {
		return source.At(s.tree.Span(), noFrom)
	}
	return nil
}

func (s *selection) checkPage() error {
	var obstacle string
	switch {
	case s.Page == nil:
		return nil
	case s.Access == nil:
		obstacle = "these rows are not a table's"
	case s.Grouping != nil || s.Distinct != nil:
		obstacle = "a group or a distinct row has none"
	case !s.Sorted:
		obstacle = "this order is not that of the key, so it is sorted in memory"
	default:
		return nil
	}
	return source.At(s.Page.Span(),
		diag.New(diag.Unsupported, "PAGE goes on after the key of its last row, and %s", obstacle).
			WithHint("use LIMIT, or read by a key that has this order"))
}

// maxSeries limits the rows of one generate_series.
const maxSeries = 10_000_000

// openSource resolves FROM. It returns a request if that is a table.
func (s *selection) openSource() (*request, error) {
	tree := s.tree
	consistent := cmp.Or(tree.Leading, tree.AfterUsing, tree.Trailing)
	switch {
	case tree.Inner != nil && consistent != nil:
		return nil, invalid(consistent.Span(),
			"CONSISTENT goes with the statement that reads the table, inside the parentheses")
	case tree.Inner != nil:
		inner, err := s.planRows(tree.Inner, tree.Span())
		s.Inner = inner
		return nil, err
	case tree.Series != nil:
		return nil, s.openSeries(tree.Series)
	case !tree.HasFrom:
		return nil, nil
	}
	index, err := s.open(&tree.From)
	if err != nil {
		return nil, s.explainBareIndex(&tree.From, err)
	}
	r := &request{
		Pattern: s.patternOf(&tree.From), from: &tree.From, index: index,
		where: tree.Where, span: tree.Span(), allowScan: tree.AllowScan, consistent: consistent,
	}
	r.Consistent = consistent != nil
	return r, nil
}

func (s *selection) openSeries(tree *grammar.Series) error {
	var bounds [2]int64
	for i, operand := range [...]*grammar.Operand{&tree.First, &tree.Last} {
		built, err := s.expression(operand, inSeries)
		if err != nil {
			return err
		}
		v, err := s.constant(built, inSeries)
		if err != nil {
			return err
		}
		bounds[i], err = strconv.ParseInt(v.Text(), 10, 62)
		if err != nil || v.Kind() != value.KindNumber {
			return source.At(operand.Span(),
				diag.New(diag.InvalidValue, "generate_series takes whole numbers of up to 18 digits, not %.40s", v))
		}
	}
	if bounds[1]-bounds[0] >= maxSeries {
		return source.At(tree.Span(), diag.New(diag.TooComplex, "generate_series gives at most %d rows", maxSeries))
	}
	s.Series = &plan.Series{
		Name: cmp.Or(tree.Name, &grammar.Name{Text: "generate_series"}).Text, First: bounds[0], Last: bounds[1],
	}
	s.StarColumns = []string{s.Series.Name}
	return nil
}

// planRows plans a statement whose rows another reads. It refuses one that gives none, or that writes.
func (p *planner) planRows(tree *grammar.Statement, outer source.Span) (plan.Plan, error) {
	explains := tree.Explain != nil && (!tree.Explain.Analyze || tree.Explain.Select != nil)
	if !explains && tree.Select == nil && tree.Show == nil && tree.Describe == nil &&
		tree.Check == nil && tree.Help == nil && !tree.Advise && tree.Design == nil {
		return nil, source.At(outer,
			diag.New(diag.Unsupported, "FROM takes a statement that gives rows and changes nothing").
				WithHint("those are SELECT, SHOW, DESCRIBE, CHECK TABLE, EXPLAIN, ADVISE, DESIGN and HELP"))
	}
	planned, err := p.plan(tree)
	p.table, p.typed, p.keys = nil, nil, nil // the outer statement's names are not the table's
	return planned, err
}
