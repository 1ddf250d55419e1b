package planner

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// writeCheck looks for slips in the condition of a write. A test of something that is not there is
// false, and its opposite true of every item, so a slip can empty a table.
type writeCheck struct {
	*planner
	// What the condition says of some attributes shows that its author knows them.
	typeTested, presenceTested, valueTested map[string]bool

	undeclared []plan.Undeclared
}

// maxUndeclared bounds the names that one statement looks for in the items.
const maxUndeclared = 100

// checkWriteCondition refuses the slips that need no item to be seen, and returns the names that need the items.
func (p *planner) checkWriteCondition(condition *calc.Node) ([]plan.Undeclared, error) {
	c := writeCheck{planner: p, typeTested: map[string]bool{}, presenceTested: map[string]bool{}, valueTested: map[string]bool{}}
	var last source.Span
	for test := range signedTests(condition) {
		if test.Span != last { // IS NOT NULL is two tests, but its author wrote one
			c.noteTested(test)
		}
		last = test.Span
	}
	for test, negated := range signedTests(condition) {
		if err := c.checkTest(test, negated); err != nil {
			return nil, source.At(test.Span, err)
		}
		c.noteUndeclared(test)
	}
	return c.undeclared, nil
}

// signedTests yields each test of a condition, and whether it stands under an odd number of NOTs.
func signedTests(condition *calc.Node) iter.Seq2[*calc.Node, bool] {
	return func(yield func(*calc.Node, bool) bool) {
		var walk func(n *calc.Node, negated bool) bool
		walk = func(n *calc.Node, negated bool) bool {
			if n.Kind == calc.Test {
				return yield(n, negated)
			}
			for _, term := range n.Children {
				if !walk(term, negated != (n.Kind == calc.Not)) {
					return false
				}
			}
			return true
		}
		if condition != nil {
			walk(condition, false)
		}
	}
}

func (c *writeCheck) noteTested(test *calc.Node) {
	for _, name := range calc.Attributes(test) {
		if test.Op == expr.Exists {
			c.presenceTested[name] = true
		} else {
			c.valueTested[name] = true
		}
		c.typeTested[name] = c.typeTested[name] || test.Op == expr.HasType
	}
}

func (c *writeCheck) checkTest(test *calc.Node, negated bool) error {
	if slip := c.constantTest(test); slip != nil {
		return slip.WithHint("%s", cmp.Or(c.attributeMeant(test), "leave the test out; without WHERE, ALLOW SCAN changes every item"))
	}
	if attribute, slip := c.mistypedTest(test); slip != nil && !c.typeTested[attribute] {
		return slip
	}

	isNull := func(n *calc.Node) bool { return n.Kind == calc.Fixed && n.Value == value.Null() }
	differs := test.Op == expr.NotEqual && !negated || test.Op == expr.Equal && negated
	if at := slices.IndexFunc(test.Children, isNull); differs && at >= 0 {
		subject := test.Children[1-at]
		return diag.New(diag.InvalidExpression, "%.60s differs from NULL in the items that lack it too", subject).
			WithHint("for the items that have a value, write %.60s IS NOT NULL; for those and the ones that lack it, NOT %.60[1]s IS NULL", subject)
	}
	return nil
}

func (c *writeCheck) noteUndeclared(test *calc.Node) {
	test.Find(func(n *calc.Node) bool {
		name := n.Path.Attribute
		if n.Kind != calc.Attribute || c.declared(name) != value.KindMissing || len(c.undeclared) == maxUndeclared {
			return false
		}
		meant := c.presenceTested[name] && c.valueTested[name] || slices.Contains(c.assigned, name) || slices.Contains(c.table.NotNull, name)
		if !meant {
			c.undeclared = append(c.undeclared, plan.Undeclared{Name: name, Span: n.Span, Instead: c.instead(test, n)})
		}
		return false
	})
}

// instead says how to write what an undeclared name in a test looks like, or "" if it looks like a name.
func (c *writeCheck) instead(test, name *calc.Node) string {
	path, quoted := name.Path, strings.HasSuffix(c.statement.Excerpt(name.Span), `"`)
	isSubject := test.First(calc.Attribute) == name
	besideDeclared := slices.ContainsFunc(test.Children, func(n *calc.Node) bool { return c.declared(n.Name()) != value.KindMissing })
	equates := test.Op == expr.Equal || test.Op == expr.NotEqual || test.Op == expr.In

	switch {
	case len(path.Steps) > 0 && path.Attribute == c.table.Name && !path.Steps[0].InList:
		return withoutTableName(path.Steps[0].Key)
	case len(path.Steps) > 0:
		return ""
	case quoted && (!isSubject || besideDeclared), equates && !isSubject && slices.Contains(test.Children, name):
		return fmt.Sprintf("a string takes single quotes: %.60s", quote.String(path.Attribute))
	case quoted && looksLikePath().MatchString(path.Attribute):
		return withoutQuotes(path.Attribute)
	}
	return ""
}
