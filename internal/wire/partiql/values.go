package partiql

import (
	"errors"
	"fmt"
	"strings"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/binding"
	"github.com/keyql/keyql/value"
)

// explain words a broken rule of package expr or value.
func explain(err error) *api.Error {
	if misplaced, ok := errors.AsType[binding.MisplacedError](err); ok {
		err = binding.MisplacedError{Function: misplaced.Function} // a statement is not called a condition or an update
	}
	switch {
	case fault.Is(err, fault.EmptySet):
		return api.Validation("Empty bags are not supported")
	case fault.Is(err, fault.TooManyDigits), fault.Is(err, fault.NumberOverflow), fault.Is(err, fault.NumberUnderflow):
		return api.ExplainItem(err)
	}
	return api.Validation("%s", binding.Explain(err))
}

// readLiterals gives each string and parameter its value. A number waits until its sign and its place are known.
func (b *binder) readLiterals(parameters []value.Value) error {
	b.values = make([]value.Value, len(b.literals))
	for i, written := range b.literals {
		switch {
		case written[0] == '\'':
			b.values[i] = value.String(strings.Clone(unquote(written)))
		case written != "?":
		case len(parameters) == 0:
			return api.Validation("Number of parameters in request and statement don't match.")
		default:
			b.values[i], parameters = parameters[0], parameters[1:]
		}
	}
	return nil
}

func (b *binder) scalar(tree *scalar) (value.Value, error) {
	switch v := b.values[tree.Literal]; {
	case v.Missing():
		return value.ParseNumber(strings.TrimPrefix(tree.Sign, "+") + b.literals[tree.Literal])
	case tree.Sign != "":
		return v, malformed("A sign may only stand before a number")
	default:
		return v, nil
	}
}

func (b *binder) constant(tree *constant) (value.Value, error) {
	switch {
	case tree.Scalar != nil:
		return b.scalar(tree.Scalar)
	case strings.EqualFold(tree.Keyword, "NULL"):
		return value.Null(), nil
	case tree.Keyword != "":
		return value.Bool(strings.EqualFold(tree.Keyword, "TRUE")), nil
	case tree.IsMap:
		return b.entries(tree.Entries)
	case tree.IsSet:
		members, err := b.constants(tree.Members)
		if err != nil {
			return value.Value{}, err
		}
		return value.Set(members...)
	}
	elements, err := b.constants(tree.List)
	return value.List(elements...), err
}

func (b *binder) constants(trees []constant) (values []value.Value, err error) {
	values = make([]value.Value, len(trees))
	for i := range trees {
		values[i], err = b.constant(&trees[i])
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (b *binder) entries(trees []entry) (value.Value, error) {
	attributes, seen := make([]value.Attribute, len(trees)), map[string]bool{}
	for i := range trees {
		name := b.values[trees[i].Name]
		switch {
		case name.Kind() != value.KindString:
			return value.Value{}, malformed("The key of a map must be a string")
		case seen[name.Text()]:
			return value.Value{}, api.Validation("Duplicate keys in item map: %.200s", name.Text())
		}
		seen[name.Text()] = true
		v, err := b.constant(&trees[i].Value)
		if err != nil {
			return v, placed(err, name.Text())
		}
		attributes[i] = value.Attribute{Name: name.Text(), Value: v}
	}
	return value.Map(value.NewItem(attributes...)), nil
}

// placedError is what is wrong with a value inside a map, as in "Number overflow... under root.x".
type placedError struct {
	cause error
	path  string
}

func (e *placedError) Error() string { return explain(e.cause).Message + " under root" + e.path }

func placed(err error, name string) error {
	inner, ok := errors.AsType[*placedError](err)
	switch {
	case ok:
		return &placedError{inner.cause, fmt.Sprintf(".%.200s%s", name, inner.path)}
	case fault.Of(err) != nil:
		return &placedError{err, fmt.Sprintf(".%.200s", name)}
	}
	return err
}

func (b *binder) path(tree *path) (expr.Path, error) {
	built := expr.Path{Attribute: unquote(tree.Attribute)}
	for _, s := range tree.Steps {
		next, err := b.step(s)
		if err != nil {
			return built, err
		}
		built.Steps = append(built.Steps, next)
	}
	return built, built.Check()
}

func (b *binder) step(tree step) (expr.Step, error) {
	if tree.Key != "" {
		return expr.Step{Key: unquote(tree.Key)}, nil
	}
	written := b.literals[tree.Subscript]
	if key := b.values[tree.Subscript]; written[0] == '\'' && key.Text() != "" {
		return expr.Step{Key: key.Text()}, nil
	}
	return binding.ListStep(written)
}
