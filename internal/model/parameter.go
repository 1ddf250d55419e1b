package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// givenValues remembers which entries were asked for, so that a misspelt one can be reported.
type givenValues struct {
	entries []value.Attribute
	used    []bool
}

func newGivenValues(entries []value.Attribute) *givenValues {
	return &givenValues{entries, make([]bool, len(entries))}
}

// lookup prefers the exact name, and otherwise takes one in any case.
func (g *givenValues) lookup(name string) (value.Value, bool) {
	i := slices.IndexFunc(g.entries, func(e value.Attribute) bool { return e.Name == name })
	if i < 0 {
		i = slices.IndexFunc(g.entries, func(e value.Attribute) bool { return strings.EqualFold(e.Name, name) })
	}
	if i < 0 {
		return value.Value{}, false
	}
	g.used[i] = true
	return g.entries[i].Value, true
}

func (g *givenValues) usedNames() (names []string) {
	for i, entry := range g.entries {
		if g.used[i] {
			names = append(names, entry.Name)
		}
	}
	return names
}

// warnings names the entries that nothing asked for.
func (g *givenValues) warnings() (warnings []string) {
	for i, entry := range g.entries {
		if !g.used[i] {
			warnings = append(warnings, "WITH gives "+brief(quote.Name(entry.Name))+", which no table in the file uses")
		}
	}
	return warnings
}

// reference applies Ref.
func (t *template) reference(at, target *node) (*node, error) {
	name, err := t.text(target)
	if err != nil {
		return nil, err
	}
	if name == "AWS::NoValue" {
		return &node{shape: null}, nil
	}
	parameter := t.parameters.member(name)
	kind := parameter.member("Type").textOrEmpty()
	given, err := t.supplied(at, name)
	if err != nil {
		return nil, err
	}
	if given != nil {
		if given.shape != scalar {
			return given, nil
		}
		if err := checkAllowed(parameter, given.text); err != nil && !isListType(kind) {
			return nil, err
		}
		return t.parameterValue(at, kind, given.text), nil
	}
	fallback := parameter.member("Default")
	switch {
	case strings.HasPrefix(name, "AWS::"):
		return t.symbol(at, name, unknown(name, "%s is known only in AWS", brief(name)))
	case parameter == nil && t.symbolic && t.resources.member(name) != nil:
		return t.symbol(at, name, nil)
	case parameter == nil:
		return nil, unknown(name, "%s is not a parameter", brief(name))
	case strings.HasPrefix(kind, "AWS::SSM::Parameter::Value"): // its Default is a name in Parameter Store
		err := unknown(name, "the parameter %s is known only in AWS", brief(name))
		if key := fallback.textOrEmpty(); key != "" {
			return t.symbol(at, "ssm:"+key, err)
		}
		return nil, err
	case fallback == nil || fallback.shape == null:
		return nil, unknown(name, "the parameter %s has no Default", brief(name))
	}
	text, err := t.text(fallback)
	return t.parameterValue(at, kind, text), err
}

func checkAllowed(parameter *node, text string) error {
	allowed := parameter.member("AllowedValues")
	if allowed == nil || slices.ContainsFunc(allowed.children, func(n *node) bool { return n.text == text }) {
		return nil
	}
	return fmt.Errorf("%s is not among the AllowedValues of %s", brief(text), parameter.label())
}

func isListType(kind string) bool {
	return strings.Contains(kind, "CommaDelimitedList") || strings.Contains(kind, "List<")
}

func (t *template) parameterValue(at *node, kind, text string) *node {
	if !isListType(kind) {
		return at.computed(text)
	}
	parts := strings.Split(text, ",")
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	return t.list(at, parts)
}

// outside applies Fn::ImportValue or Fn::GetAtt, whose values only WITH can give.
func (t *template) outside(at *node, function string, arguments []*node) (*node, error) {
	texts, err := t.texts(arguments)
	if err != nil {
		return nil, err
	}
	name := strings.Join(texts, ".")
	if given := t.given.node(at, name); given != nil {
		return given, nil
	}
	err = unknown(name, "%s %s is known only in AWS", function, brief(strings.Join(texts, " ")))
	if function == "Fn::ImportValue" {
		name = "import:" + name
	}
	return t.symbol(at, name, err)
}

// symbol returns ${name} for a value that only AWS knows or, where the value itself is needed, the error.
func (t *template) symbol(at *node, name string, err error) (*node, error) {
	if !t.symbolic {
		return nil, err
	}
	return at.computed(symbolOf(name)), nil
}

// symbolOf spells a symbol as Fn::Sub does, but so that it is never taken for a Serverless variable.
func symbolOf(name string) string {
	if symbol := "${" + name + "}"; !variableStart().MatchString(symbol) {
		return symbol
	}
	return "${AWS::" + name + "}"
}

// withSymbols lets text hold symbols while it is read.
func (t *template) withSymbols(read func()) {
	outer := t.symbolic
	t.symbolic = true
	read()
	t.symbolic = outer
}

// withSymbols is for text that a comparison needs only to tell from other text. What only AWS knows is the same
// for both sides, so a symbol will do for it.
func (r *reader) withSymbols(read func()) {
	if r.comparing && r.template != nil {
		r.template.withSymbols(read)
	} else {
		read()
	}
}

// withoutDynamicReferences replaces each {{resolve:service:key}} with what WITH gives for service:key.
func (t *template) withoutDynamicReferences(n *node) (*node, error) {
	parts := strings.Split(n.text, dynamicReference)
	for i := 1; i < len(parts); i++ {
		name, rest, _ := strings.Cut(parts[i], "}}")
		given := t.given.node(n, name)
		if given == nil || given.shape != scalar {
			var err error
			if given, err = t.symbol(n, name, unknown(name, "%s is known only in AWS", brief(n.text))); err != nil {
				return nil, err
			}
		}
		parts[i] = given.text + rest
	}
	return n.computed(strings.Join(parts, "")), nil
}

// unknownError is a value that the file does not hold, and that an entry of WITH can give.
type unknownError struct {
	name   string // of the entry
	reason string
}

func (e *unknownError) Error() string { return e.reason }

func unknown(name, format string, args ...any) error {
	return &unknownError{name, fmt.Sprintf(format, args...)}
}

func isUnknown(err error) bool { return remedy(err) != "" }

// remedy returns the clause that supplies an unknown value, or "" for any other error.
func remedy(err error) string {
	if missing, ok := errors.AsType[*unknownError](err); ok {
		return "WITH (" + brief(quote.Name(missing.name)) + " = '...')"
	}
	return ""
}

// advice is remedy as the end of a warning.
func advice(err error) string {
	if clause := remedy(err); clause != "" {
		return "; " + clause + " supplies the value"
	}
	return ""
}

func (r *reader) cannotResolve(at *node, what string, err error) *fault {
	bad := faultAt(at.line, "cannot resolve %s: %w", what, err)
	switch missing, ok := errors.AsType[*unknownError](err); {
	case !ok:
		return bad.withHint("write the value in its place")
	case r.comparing:
		return bad.withHint("give the value with --var %s=VALUE", brief(missing.name))
	}
	return bad.withHint("give the value after the file's name: %s", remedy(err))
}

func (r *reader) failIfComparing(at *node, what string, err error) {
	if r.comparing {
		r.fail(r.cannotResolve(at, what, err))
	}
}

// doWithout warns of a value that cannot be resolved, and of the result. A comparison cannot do without one.
func (r *reader) doWithout(at *node, what string, err error, result string) {
	r.failIfComparing(at, what, err)
	r.warn(at, "cannot resolve %s (%v), so %s%s", what, err, result, advice(err))
}

// node returns the named value as a node in the place of at, or nil if it was not given.
func (g *givenValues) node(at *node, name string) *node {
	if v, ok := g.lookup(name); ok {
		return nodeOf(at, v)
	}
	return nil
}

func nodeOf(at *node, v value.Value) *node {
	n := at.computed("")
	switch kind := v.Kind(); {
	case kind == value.KindNull:
		n.shape = null
	case kind == value.KindBool:
		n.text = fmt.Sprint(v.Bool())
	case kind == value.KindMap:
		n.shape = object
		for name, member := range v.Item().All() {
			n.add(name, nodeOf(at, member))
		}
	case kind == value.KindList || kind.Member() != value.KindMissing:
		n.shape = list
		for element := range v.Elements() {
			n.add("", nodeOf(at, element))
		}
	default:
		n.text = v.Text()
	}
	return n
}
