package planner

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/rules/expr"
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
		p.warnOfName("%s looks inside an attribute called %s; for the table's own attribute, write just %s", written, quote.Name(name), quote.Name(path.Steps[0].Key.Text))
	}
	if path.Attribute.Quoted && looksLikePath().MatchString(name) {
		p.warn("%.60s names one attribute with those signs in its name; to look inside another, leave out the quotes: %.60s", written, name)
	}
	p.noteCase(name)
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
	written := p.statement.Excerpt(test.Span)
	if test.First(calc.Attribute) == nil {
		hint := ""
		if first := test.Children[0]; first.Value.Kind() == value.KindString && p.written[first] != nil {
			hint = fmt.Sprintf("; single quotes make a string, and the attribute is %.60s", quote.Name(first.Value.Text()))
		}
		p.warn("%.80s names no attribute, so it is true of every item or of none%s", written, hint)
		return
	}
	at := slices.IndexFunc(test.Children, func(n *calc.Node) bool { return n.Name() != "" })
	if at < 0 || test.Op == expr.Contains || test.Op == expr.HasType {
		return
	}
	name := test.Children[at].Name()
	for _, other := range test.Children {
		kind, want := other.Value.Kind(), p.declared(name)
		if other.Kind == calc.Fixed && want != value.KindMissing && kind != want && kind != value.KindNull {
			p.warn("%s is declared as a %s, and %.80s compares it with a %s", quote.Name(name), want, written, kind)
		}
	}
}
