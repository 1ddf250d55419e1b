package planner

import (
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
)

// request is the access pattern of a SELECT, an UPDATE or a DELETE, with the words that gave it.
type request struct {
	access.Pattern
	from       *grammar.Source
	index      *schema.Index // the one it names
	where      *grammar.Condition
	consistent *grammar.Consistent
	allowScan  bool
	filter     *calc.Node  // the part of the condition that DynamoDB cannot test
	span       source.Span // ends where ALLOW SCAN could be added
}

// open resolves the table and index that a statement names.
func (p *planner) open(from *grammar.Source) (index *schema.Index, err error) {
	p.table, err = p.describe(from.Table)
	if err != nil {
		return nil, err
	}
	if from.Index != nil {
		index, err = p.table.FindIndex(from.Index.Text)
		if err != nil {
			return nil, source.At(from.Index.Span(), err)
		}
	}
	pattern := p.patternOf(from)
	p.keys, p.typed = pattern.Keys(p.table), p.table.TypedAttributes()
	return index, nil
}

func (p *planner) patternOf(from *grammar.Source) access.Pattern {
	pattern := access.Pattern{Table: p.table.Name, Primary: from.Primary, Fetch: from.Fetch}
	if from.Index != nil {
		pattern.Index = from.Index.Text
	}
	return pattern
}

// access plans the request's condition and chooses its route, or refuses it.
func (p *planner) access(r *request) (planned plan.Access, err error) {
	r.allowScan = r.allowScan || p.AllowScan
	earlierWarnings := p.warnings
	condition, err := p.condition(r.where, inWhere)
	if err != nil {
		return planned, err
	}
	r.Where, r.filter, err = p.divide(condition)
	if err != nil {
		return planned, err
	}
	r.Needs = append(r.Needs, calc.Attributes(r.filter)...)

	var undeclared []plan.Undeclared
	if r.Writes {
		p.warnings = earlierWarnings // what a read is warned of, a write is refused for
		undeclared, err = p.checkWriteCondition(condition)
		if err != nil {
			return planned, err
		}
	}
	route, err := access.Choose(p.table, &r.Pattern)
	if err != nil {
		return planned, p.explainNamedIndex(r, err)
	}
	if route.Doubted && p.Doubt != nil {
		p.Doubt(p.table.Name)
	}
	if route.Method == access.Scan && !r.allowScan {
		err = p.checkScan(r, route.Nearest)
	}
	return plan.Access{Route: route, Pattern: &r.Pattern, Slots: p.finalSlots(), Undeclared: undeclared}, err
}

// planComplete plans the SELECT of an EXPORT or an INSERT, which must see every finished write.
// The embedded store can show them in a global index too. DynamoDB cannot, so there the read is CONSISTENT.
func (p *planner) planComplete(tree *grammar.Select, names []grammar.Name) (*plan.Select, error) {
	tree, reading := cloneToInnermost(tree)
	if !reading.HasFrom || reading.Inner != nil || reading.Series != nil {
		return p.planNamedSelect(tree, names)
	}
	table, err := p.Describe(reading.From.Table.Text)
	if err != nil {
		return p.planNamedSelect(tree, names) // which says more about it
	}
	index, mayScan := namedIndex(table, &reading.From), p.AllowScan || reading.AllowScan || reading.Where == nil
	if table.Live && index != nil && !index.Local {
		return nil, p.laggingSource(table, index, reading)
	}
	if table.Live && reading.From.Index == nil {
		// A scan is refused below, as the usual hint would offer a global index.
		reading.Trailing, reading.AllowScan = &grammar.Consistent{}, true
	}
	rows, err := p.planNamedSelect(tree, names)
	if err != nil {
		return nil, err
	}
	found := plan.AccessOf(rows)
	if found.Method == access.Scan && !mayScan {
		refusal := diag.New(diag.ScanRequired, "this would read every item of %s, since a copy must hold every "+
			"finished write, which a global index on DynamoDB may lack", table.Owner(nil))
		return nil, source.At(reading.Where.Span(),
			refusal.WithHint("give the table's partition key, or accept the scan:\n%s",
				p.extend(reading.Span(), "ALLOW SCAN")))
	}
	found.Current, found.Consistent = true, !found.ByGlobalIndex()
	return rows, nil
}

// cloneToInnermost copies a SELECT and those in its FROM, since a tree is shared and never changed.
func cloneToInnermost(tree *grammar.Select) (outermost, innermost *grammar.Select) {
	outermost = new(*tree)
	if tree.Inner == nil || tree.Inner.Select == nil {
		return outermost, outermost
	}
	outermost.Inner = new(*tree.Inner)
	outermost.Inner.Select, innermost = cloneToInnermost(tree.Inner.Select)
	return outermost, innermost
}

func namedIndex(table *schema.Table, from *grammar.Source) *schema.Index {
	if from.Index == nil {
		return nil
	}
	return table.Index(from.Index.Text)
}

// laggingSource refuses to copy a global index on DynamoDB, and gives the read of the table that finds its items.
func (p *planner) laggingSource(table *schema.Table, index *schema.Index, reading *grammar.Select) error {
	var tests []string
	for _, a := range index.Key.Attributes {
		if !table.Key.Has(a.Name) {
			tests = append(tests, "attribute_type("+quote.Name(a.Name)+", "+quote.String(a.Kind.Code())+")")
		}
	}
	if reading.Where != nil {
		tests = append(tests, "("+p.statement.Excerpt(reading.Where.Span())+")")
	}
	replaced, words := reading.From.Span(), quote.Name(table.Name)+" USING PRIMARY"
	if reading.Where != nil {
		replaced.End = reading.Where.Span().End
	}
	if len(tests) > 0 {
		words += " WHERE " + strings.Join(tests, " AND ")
	}
	edits := []edit{{replaced, words}}
	switch end := reading.Span().End; {
	case end == 0: // EXPORT table.index has no SELECT of its own
		edits[0].words = "(SELECT * FROM " + words + " ALLOW SCAN)"
	case !reading.AllowScan:
		edits = append(edits, edit{source.Span{First: end, End: end}, "ALLOW SCAN"})
	}
	refusal := diag.New(diag.GSIConsistentRead,
		"a copy must hold every finished write, which %s on DynamoDB may lack", table.Owner(index))
	return source.At(reading.From.Index.Span(),
		refusal.WithHint("read its items from the table, where * gives all their attributes:\n%s", p.edited(edits...)))
}
