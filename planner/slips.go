package planner

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/lazy"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// maxWarnings bounds those of one statement, since one slip is often made many times.
const maxWarnings = 5

func (p *planner) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); len(p.warnings) < maxWarnings && !slices.Contains(p.warnings, warning) {
		p.warnings = append(p.warnings, warning)
	}
}

// warnOfName is warn for a name that probably does not say what was meant. The first also explains a refused scan.
func (p *planner) warnOfName(format string, args ...any) {
	if p.misquote == "" {
		p.misquote = fmt.Sprintf(format, args...)
		p.warn("%s", p.misquote)
	}
}

// declared returns the type that the table gives an attribute, or KindMissing.
func (p *planner) declared(name string) value.Kind { return schema.KindOf(p.typed, name) }

// noteMisquote warns of singer = "Lan", which compares two attributes.
func (p *planner) noteMisquote(operands []grammar.Operand) {
	if operands[0].Path == nil || p.table == nil {
		return
	}
	onKey := schema.KindOf(p.keys, operands[0].Path.Attribute.Text) != value.KindMissing
	for _, o := range operands[1:] {
		if o.Path == nil || len(o.Path.Steps) > 0 {
			continue
		}
		name := o.Path.Attribute
		undeclared := p.declared(name.Text) == value.KindMissing
		needlessQuotes := name.Quoted && quote.Name(name.Text) == name.Text
		if undeclared && (name.Quoted || onKey) || onKey && needlessQuotes {
			p.warnOfName("%s names an attribute; a string takes single quotes: %s",
				p.statement.Excerpt(name.Span()), quote.String(name.Text))
		}
	}
}

// noteName warns of an undeclared name that looks like something else: songs.singer, "a.b", or Singer for singer.
func (p *planner) noteName(path *grammar.Path) {
	name := path.Attribute.Text
	if p.table == nil || p.declared(name) != value.KindMissing {
		return
	}
	written := p.statement.Excerpt(path.Span())
	if name == p.table.Name && len(path.Steps) > 0 && path.Steps[0].Key != nil &&
		p.declared(path.Steps[0].Key.Text) != value.KindMissing {
		p.warnOfName("%s looks inside an attribute called %s; %s",
			written, quote.Name(name), withoutTableName(path.Steps[0].Key.Text))
	}
	if path.Attribute.Quoted && looksLikePath().MatchString(name) {
		p.warn("%.60s names one attribute with those signs in its name; %s", written, withoutQuotes(name))
	}
	p.noteCase(name)
}

func withoutTableName(attribute string) string {
	return "for the table's own attribute, write just " + quote.Name(attribute)
}

func withoutQuotes(path string) string {
	return fmt.Sprintf("to look inside another, leave out the quotes: %.60s", path)
}

var looksLikePath = lazy.Regexp(`^[\pL_]\w*(\.[\pL_]\w*|\[\d+\])+$`)

func (p *planner) noteCase(name string) {
	if warning := schema.CaseWarning(p.typed, name); warning != "" {
		p.warn("%s", warning)
	}
}

// noteOddTest warns of a test that names no attribute, and of one that compares an attribute with another type
// than its declared one.
func (p *planner) noteOddTest(test *calc.Node) {
	if p.table == nil {
		return
	}
	if slip := p.constantTest(test); slip != nil {
		warning := slip.Message
		if meant := p.attributeMeant(test); meant != "" {
			warning += "; " + meant
		}
		p.warn("%s", warning)
	} else if _, slip := p.mistypedTest(test); slip != nil {
		p.warn("%s", slip.Message)
	}
}

// constantTest describes a test that names no attribute. For any other it returns nil.
func (p *planner) constantTest(test *calc.Node) *diag.Error {
	if test.First(calc.Attribute) != nil {
		return nil
	}
	written := p.statement.Excerpt(test.Span)
	return diag.New(diag.InvalidExpression, "%.80s names no attribute, so it is true of every item or of none", written)
}

// attributeMeant is the advice for a test whose subject is a string, or "".
func (p *planner) attributeMeant(test *calc.Node) string {
	subject := test.Children[0]
	if subject.Value.Kind() != value.KindString || p.written[subject] == nil {
		return ""
	}
	return fmt.Sprintf("single quotes make a string, and the attribute is %.60s", quote.Name(subject.Value.Text()))
}

// mistypedTest describes a test that compares an attribute with a value of another type than its declared one.
func (p *planner) mistypedTest(test *calc.Node) (attribute string, slip *diag.Error) {
	at := slices.IndexFunc(test.Children, func(n *calc.Node) bool { return n.Name() != "" })
	if at < 0 || test.Op == expr.Contains || test.Op == expr.HasType {
		return "", nil
	}
	attribute = test.Children[at].Name()
	want, name := p.declared(attribute), quote.Name(attribute)
	for _, other := range test.Children {
		got := other.Value.Kind()
		if other.Kind != calc.Fixed || want == value.KindMissing || got == want || got == value.KindNull {
			continue
		}
		written := p.statement.Excerpt(test.Span)
		slip = diag.New(diag.InvalidExpression, "%s is declared as a %s, and %.80s compares it with a %s",
			name, want, written, got)
		return attribute,
			slip.WithHint("compare it with a %s; for the items in which it is a %s, add AND attribute_type(%s, '%s')",
				want, got, name, got.Code())
	}
	return "", nil
}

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
	c := writeCheck{
		planner: p, typeTested: map[string]bool{}, presenceTested: map[string]bool{},
		valueTested: map[string]bool{},
	}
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
		return slip.WithHint("%s", cmp.Or(c.attributeMeant(test),
			"leave the test out; without WHERE, ALLOW SCAN changes every item"))
	}
	if attribute, slip := c.mistypedTest(test); slip != nil && !c.typeTested[attribute] {
		return slip
	}

	isNull := func(n *calc.Node) bool { return n.Kind == calc.Fixed && n.Value == value.Null() }
	differs := test.Op == expr.NotEqual && !negated || test.Op == expr.Equal && negated
	if at := slices.IndexFunc(test.Children, isNull); differs && at >= 0 {
		subject := test.Children[1-at]
		return diag.New(diag.InvalidExpression, "%.60s differs from NULL in the items that lack it too", subject).
			WithHint("for the items that have a value, write %.60s IS NOT NULL; "+
				"for those and the ones that lack it, NOT %.60[1]s IS NULL", subject)
	}
	return nil
}

func (c *writeCheck) noteUndeclared(test *calc.Node) {
	test.Find(func(n *calc.Node) bool {
		name := n.Path.Attribute
		if n.Kind != calc.Attribute || c.declared(name) != value.KindMissing || len(c.undeclared) == maxUndeclared {
			return false
		}
		meant := c.presenceTested[name] && c.valueTested[name] || slices.Contains(c.assigned, name) ||
			slices.Contains(c.table.NotNull, name)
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
	besideDeclared := slices.ContainsFunc(test.Children, func(n *calc.Node) bool {
		return c.declared(n.Name()) != value.KindMissing
	})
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
