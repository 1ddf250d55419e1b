package access

import (
	"fmt"
	"slices"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// findObstacle says why an index whose key serves the pattern could still change its answer, if it could.
func (c *chooser) findObstacle(p *path) {
	p.obstacle = c.unfit(p.index)
	if p.obstacle != "" {
		return
	}
	p.obstacle = c.incomplete(p)
	p.doubted = p.obstacle != "" && c.awaitsTest(p)
	if p.obstacle == "" && c.inDoubt(p) {
		p.doubted = true
		p.obstacle = "only CHECK TABLE can tell whether it left out items with keys of the wrong type or size"
	}
	p.sparse = p.obstacle != ""
}

// unfit says why the index cannot give what the pattern asks for, or "".
func (c *chooser) unfit(ix *schema.Index) string {
	switch {
	case ix.Local:
		return ""
	case c.table.StateOf(ix).Status != schema.Active:
		return "it is " + c.table.StateOf(ix).Status.String()
	case c.Consistent:
		return "a global index cannot be read CONSISTENT"
	case c.wantsWholeItems(ix):
		return "it does not project every attribute, as * asks"
	case !c.Covered(c.table, ix):
		return "it does not project " + quote.Names(c.unprojected(c.table, ix))
	}
	return ""
}

// incomplete says why the index may lack an item that matches, or "".
func (c *chooser) incomplete(p *path) string {
	key := p.index.Key
	for _, a := range key.Attributes {
		if why := c.mayLack(p.index, a.Name); why != "" {
			return why
		}
		if c.table.StateOf(p.index).Mistyped && !c.table.Key.Has(a.Name) && !c.requiresType(a) {
			return fmt.Sprintf("it left out items with keys of the wrong type, and they could match, "+
				"since %s is not compared with a %s", quote.Name(a.Name), a.Kind)
		}
	}
	// A lookup by the whole key is refused if the key is empty or too long, and a number is neither.
	whole := 2 * len(key.Attributes)
	endsInNumber := p.score == whole-1 && len(key.Sort()) == 1 && key.Sort()[0].Kind == value.KindNumber
	if c.table.StateOf(p.index).Missized && p.score < whole && !endsInNumber {
		return "it left out items with empty or oversized keys, and they could match"
	}
	return ""
}

// inDoubt reports whether an item that an unchecked index could have left out might match.
func (c *chooser) inDoubt(p *path) bool {
	key := p.index.Key
	// The attributes that an equality fixes are checked when the request runs.
	loose := key.Attributes[p.score/2:]
	untrusted := func(a schema.Attribute) bool { return !c.trusted(p.index, a.Name) }
	if !c.table.StateOf(p.index).Unchecked || !slices.ContainsFunc(loose, untrusted) {
		return false
	}
	// Several sort attributes share one limit of size, so none is sure to fit.
	if len(key.Sort()) > 1 {
		return true
	}
	a := loose[0]
	surelyNumber := a.Kind == value.KindNumber && (c.table.Key.Has(a.Name) || c.requiresType(a))
	return !surelyNumber && !slices.Contains(c.table.Key.Sort(), a)
}

func (c *chooser) requiresType(a schema.Attribute) bool {
	return requirement{attribute: a.Name, typed: true}.followsFrom(c.Where)
}

// requirement is that an item has an attribute and, if typed, has it with the type of the literals it is compared with.
type requirement struct {
	attribute string
	typed     bool
	negated   bool // whether the condition at hand stands under a NOT
}

// followsFrom reports whether every item that meets the condition meets the requirement.
func (r requirement) followsFrom(c *expr.Condition) bool {
	switch c.Op {
	case expr.Not:
		r.negated = !r.negated
		return r.followsFrom(c.Terms[0])
	case expr.And, expr.Or:
		oneSuffices := (c.Op == expr.And) != r.negated
		for _, term := range c.Terms {
			if r.followsFrom(term) == oneSuffices {
				return oneSuffices
			}
		}
		return !oneSuffices
	}
	// Only <> is true of a missing attribute.
	subject := &c.Operands[0]
	if (c.Op == expr.NotEqual) != r.negated || subject.Form == expr.Literal || !subject.Path.Is(r.attribute) {
		return false
	}
	return !r.typed || c.KeyTest() != nil
}

// PromiseFor returns a promise that the table has not made, and the existing index that
// it would let the pattern use in place of its present route. The index is nil if there is none.
// The promise is always KEYS TOGETHER, which asks less of the items than NOT NULL and does as much.
func PromiseFor(table *schema.Table, pattern *Pattern) (schema.Promise, *schema.Index) {
	table = withPromisesTested(table) // a promise that only awaits its test needs no second one
	now, err := Choose(table, pattern)
	if err != nil {
		return schema.Promise{}, nil
	}
	assumed := *table
	assumed.Indexes = slices.Clone(table.Indexes)
	for i := range assumed.Indexes {
		if ix := &assumed.Indexes[i]; !ix.KeysTogether {
			ix.KeysTogether = true
			state := table.StateOf(ix)
			state.Unchecked = false // that is settled once the index is wanted
			assumed.SetStateOf(ix.Name, state)
		}
	}
	best, err := Choose(&assumed, pattern)
	if err != nil || best.Index == nil || best.IndexName() == now.IndexName() {
		return schema.Promise{}, nil
	}
	ix := table.Index(best.Index.Name)
	c := chooser{Pattern: pattern, table: table}
	if !slices.ContainsFunc(ix.Key.Sort(), func(a schema.Attribute) bool { return c.mayLack(ix, a.Name) != "" }) {
		return schema.Promise{}, nil
	}
	return schema.Promise{KeysTogether: ix.Name}, ix
}

// withPromisesTested returns the table as it would be if its untested promises passed their test.
func withPromisesTested(table *schema.Table) *schema.Table {
	passed := *table
	passed.Untested = nil
	return &passed
}

// awaitsTest reports whether only an untested promise keeps an index from being complete.
func (c *chooser) awaitsTest(p *path) bool {
	if len(c.table.Untested) == 0 {
		return false
	}
	assumed := *c
	assumed.table = withPromisesTested(c.table)
	return assumed.incomplete(p) == ""
}

// trusted reports whether a promise made with RELY covers an attribute of an index's key.
func (c *chooser) trusted(ix *schema.Index, attribute string) bool {
	return slices.Contains(c.table.Trusted, schema.Promise{KeysTogether: ix.Name}) ||
		slices.Contains(c.table.Trusted, schema.Promise{NotNull: attribute})
}

// mayLack says why a match could lack an attribute of an index whose partition key the pattern gives, or "".
func (c *chooser) mayLack(ix *schema.Index, attribute string) string {
	if c.table.Key.Has(attribute) || (requirement{attribute: attribute}).followsFrom(c.Where) {
		return ""
	}
	why := "items without " + quote.Name(attribute) + " are not in it, and they could match"
	since := ""
	for _, p := range c.table.PromisesFor(ix) {
		switch {
		case p.KeysTogether == "" && p.NotNull != attribute:
		case slices.Contains(c.table.Broken, p):
			since = ", since the promise " + p.String() + " is broken (CHECK TABLE counts the items)"
		case slices.Contains(c.table.Untested, p):
			since = ", since the promise " + p.String() + " is untested (CHECK TABLE tests it; RELY takes it on trust)"
		default:
			return ""
		}
	}
	return why + since
}
