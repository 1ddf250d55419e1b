package expression

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/binding"
	"github.com/keyql/keyql/value"
)

// Binder reads the expressions of one request, or of one action in it. What is wrong goes to the request's Err.
type Binder struct {
	Args expr.Args // the values of the trees' literals

	request    api.Object
	names      placeholders
	values     placeholders
	nameBytes  int // of the names put in place so far
	unusedRule UnusedRule
	folded     bool // whether a function of a value has been replaced by its result
}

// placeholders is ExpressionAttributeNames or ExpressionAttributeValues.
type placeholders struct {
	member  string
	entries []placeholder // sorted
}

type placeholder struct {
	key   string
	value value.Value
	used  bool
}

// Members names a request's parameters, of the two kinds that cannot be mixed, in the order of the service's messages.
type Members struct{ Legacy, Expressions []string }

// UnusedRule says what becomes of placeholders that no expression uses.
type UnusedRule uint8

// The service refuses them everywhere but in the actions of a transaction.
const (
	RefuseUnused UnusedRule = iota
	AllowUnused
)

const (
	namesMember  = "ExpressionAttributeNames"
	valuesMember = "ExpressionAttributeValues"
	// maxPlaceholderBytes limits a placeholder's own length.
	maxPlaceholderBytes = 255
	// maxNameBytes is DynamoDB's limit on all substitutions.
	// We count a name each time it is used, since each use is a copy.
	maxNameBytes = 2 << 20
)

// NewBinder reads a request's placeholders. The caller must call Finish.
func NewBinder(request api.Object, members *Members, unusedRule UnusedRule) Binder {
	b := Binder{request: request, unusedRule: unusedRule}
	b.checkKinds(members)
	b.names = b.placeholders(namesMember, '#', request.TextMap(namesMember))
	b.values = b.placeholders(valuesMember, ':', request.Substitutes(valuesMember))
	return b
}

func (b *Binder) checkKinds(members *Members) {
	r := b.request
	given := func(names []string) string {
		return strings.Join(
			slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !r.Has(name) }),
			", ",
		)
	}
	hasExpression := slices.ContainsFunc(members.Expressions, r.Has)
	switch {
	case hasExpression && slices.ContainsFunc(members.Legacy, r.Has):
		r.Refuse(api.Validation("Can not use both expression and non-expression parameters in the same request: "+
			"Non-expression parameters: {%s} Expression parameters: {%s}",
			given(members.Legacy), given(members.Expressions)))
	case hasExpression || b.unusedRule == AllowUnused:
	case r.Has(namesMember):
		r.Refuse(api.Validation("%s can only be specified when using expressions", namesMember))
	case r.Has(valuesMember):
		withValues := slices.DeleteFunc(
			slices.Clone(members.Expressions),
			func(name string) bool { return name == projectionMember },
		)
		verb := "is"
		if len(withValues) > 1 {
			verb = "are"
		}
		r.Refuse(api.Validation("%s can only be specified when using expressions: %s %s null",
			valuesMember, strings.Join(withValues, " and "), verb))
	}
}

func (b *Binder) placeholders(member string, mark byte, given value.Item) placeholders {
	p := placeholders{member: member}
	for key, v := range given.All() {
		isWord := len(key) > 1 &&
			!strings.ContainsFunc(key[1:], func(r rune) bool { return r == '-' || r == '.' || !schema.PortableRune(r) })
		switch {
		case !isWord || key[0] != mark:
			b.request.Refuse(api.Validation(`%s contains invalid key: Syntax error; key: "%.300s"`, member, key))
		case len(key) > maxPlaceholderBytes:
			b.request.Refuse(api.Validation("%s contains invalid key: "+
				"The expression attribute map contains a key that is too long; size of key: %d", member, len(key)))
		case mark == '#' && v.Text() == "":
			b.request.Refuse(api.Validation("%s contains invalid value: Empty attribute name for key %s", member, key))
		}
		p.entries = append(p.entries, placeholder{key: key, value: v})
	}
	if p.entries == nil && b.request.Has(member) {
		b.request.Refuse(api.Validation("%s must not be empty", member))
	}
	return p
}

// use returns a placeholder's value, or a missing one.
func (p *placeholders) use(key string) value.Value {
	i, found := slices.BinarySearchFunc(
		p.entries,
		key,
		func(e placeholder, key string) int { return strings.Compare(e.key, key) },
	)
	if !found {
		return value.Value{}
	}
	p.entries[i].used = true
	return p.entries[i].value
}

// Finish refuses the placeholders that no expression has used, unless they are allowed.
func (b *Binder) Finish() {
	if b.unusedRule == AllowUnused {
		return
	}
	for _, p := range [...]placeholders{b.names, b.values} {
		var unused []string
		for _, entry := range p.entries {
			if !entry.used {
				unused = append(unused, entry.key)
			}
		}
		if unused != nil {
			b.request.Refuse(api.Validation("Value provided in %s unused in expressions: keys: {%.2000s}",
				p.member, strings.Join(unused, ", ")))
		}
	}
}

// bind parses a member, if it is given, and builds its tree.
func bind[Tree, Built any](
	b *Binder,
	member string,
	parser *cachedParser[Tree],
	build func(*Tree) (Built, error),
) (built Built) {
	text := b.request.Text(member)
	if !b.request.Has(member) || b.request.Doomed() {
		return built
	}
	tree, err := parser.parse(text)
	if err == nil {
		built, err = build(tree)
	}
	if err != nil {
		b.request.Refuse(api.Validation("Invalid %s: %s", member, binding.Explain(err)))
	}
	return built
}

func (b *Binder) literal(v value.Value) expr.Operand { return binding.Literal(&b.Args, v) }

func (b *Binder) value(placeholder string) (expr.Operand, error) {
	v := b.values.use(placeholder)
	if v.Missing() {
		return expr.Operand{}, binding.Refusal("An expression attribute value used in expression is not defined; " +
			"attribute value: " + placeholder)
	}
	return b.literal(v), nil
}

func (b *Binder) name(written string) (string, error) {
	if written[0] != '#' {
		if isReserved(written) {
			return "", binding.Refusal("Attribute name is a reserved keyword; reserved keyword: " + written)
		}
		return written, nil
	}
	v := b.names.use(written)
	if v.Missing() {
		return "", binding.Refusal("An expression attribute name used in the document path is not defined; " +
			"attribute name: " + written)
	}
	b.nameBytes += len(v.Text())
	if b.nameBytes > maxNameBytes {
		return "", binding.Refusal("The substituted attribute names have exceeded the maximum allowed size;")
	}
	return strings.Clone(v.Text()), nil // the workload may keep the path, which must not keep the request
}

func (b *Binder) path(tree *path) (built expr.Path, err error) {
	built.Attribute, err = b.name(tree.Attribute)
	if err != nil {
		return built, err
	}
	for _, s := range tree.Steps {
		var next expr.Step
		if s.Key != "" {
			next.Key, err = b.name(s.Key)
			if err != nil {
				return built, err
			}
		} else {
			next, err = binding.ListStep(s.Position)
			if err != nil {
				return built, err
			}
		}
		built.Steps = append(built.Steps, next)
	}
	return built, built.Check()
}

const projectionMember = "ProjectionExpression"

// Projection reads ProjectionExpression or AttributesToGet. It is nil if neither is given.
func (b *Binder) Projection() *expr.Projection {
	if b.request.Has("AttributesToGet") {
		return b.attributesToGet()
	}
	return bind(b, projectionMember, projections, func(tree *projection) (*expr.Projection, error) {
		paths := make([]expr.Path, len(tree.Paths))
		for i := range paths {
			var err error
			paths[i], err = b.path(&tree.Paths[i])
			if err != nil {
				return nil, err
			}
		}
		return expr.NewProjection(paths)
	})
}
