package planner

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/schema"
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
			p.warnOfName("%s names an attribute; a string takes single quotes: %s", p.statement.Excerpt(name.Span()), quote.String(name.Text))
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
	if name == p.table.Name && len(path.Steps) > 0 && path.Steps[0].Key != nil && p.declared(path.Steps[0].Key.Text) != value.KindMissing {
		p.warnOfName("%s looks inside an attribute called %s; %s", written, quote.Name(name), withoutTableName(path.Steps[0].Key.Text))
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

var looksLikePath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL_]\w*(\.[\pL_]\w*|\[\d+\])+$`) })

func (p *planner) noteCase(name string) {
	if warning := schema.CaseSlip(p.typed, name); warning != "" {
		p.warn("%s", warning)
	}
}

// noteOddTest warns of a test that names no attribute, and of one that compares an attribute with another type than its declared one.
func (p *planner) noteOddTest(test *calc.Node) {
	if p.table == nil {
		return
	}
	if slip := p.constantTest(test); slip != nil {
		p.warn("%s", strings.TrimSuffix(slip.Message+"; "+p.attributeMeant(test), "; "))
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
		slip = diag.New(diag.InvalidExpression, "%s is declared as a %s, and %.80s compares it with a %s", name, want, written, got)
		return attribute, slip.WithHint("compare it with a %s; for the items in which it is a %s, add AND attribute_type(%s, '%s')",
			want, got, name, got.Code())
	}
	return "", nil
}
