package plan

import (
	"strconv"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Evaluate returns a literal's value, given the values of a statement's tokens.
func Evaluate(literal *grammar.Literal, tokens []value.Value) (value.Value, error) {
	return evaluate(literal, tokens, 0)
}

// evaluate refuses a literal that is too deep before it is built, since each level copies all below it.
// An item's own braces are no level.
func evaluate(literal *grammar.Literal, tokens []value.Value, depth int) (value.Value, error) {
	if depth > fault.MaxDepth && len(literal.Elements) > 0 {
		return value.Value{}, source.At(literal.Span, fault.NestedTooDeep())
	}
	if literal.Computed != nil {
		return value.Value{}, source.At(literal.Span,
			diag.New(diag.Syntax, "only a value can stand here, and no expression"))
	}
	switch literal.Open {
	case 0:
		return tokens[literal.Span.First], nil
	case '-', '+':
		v, err := signed(literal.Open, tokens[literal.Span.First+1])
		return v, source.At(literal.Span, err)
	case '{':
		item, err := evaluateMap(literal, tokens, depth)
		return value.Map(item), err
	}
	elements := make([]value.Value, len(literal.Elements))
	for i := range elements {
		var err error
		elements[i], err = evaluate(&literal.Elements[i], tokens, depth+1)
		if err != nil {
			return value.Value{}, err
		}
	}
	if literal.Open == '[' {
		return value.List(elements...), nil
	}
	set, err := value.Set(elements...)
	return set, source.At(literal.Span, err)
}

func signed(sign byte, v value.Value) (value.Value, error) {
	if v.Kind() != value.KindNumber {
		return v, diag.New(diag.InvalidValue, "a %s cannot have a sign", v.Kind())
	}
	if sign == '+' {
		return v, nil
	}
	return value.ParseNumber(strings.TrimPrefix("-"+v.Text(), "--"))
}

func evaluateMap(literal *grammar.Literal, tokens []value.Value, depth int) (value.Item, error) {
	attributes := make([]value.Attribute, 0, 16)
	seen := map[string]bool{}
	for i := range literal.Elements {
		element := &literal.Elements[i]
		key := MapKey(element, tokens)
		if seen[key] {
			return "", RepeatedKey(element, key)
		}
		seen[key] = true
		v, err := evaluate(element, tokens, depth+1)
		if err != nil {
			return "", err
		}
		attributes = append(attributes, value.Attribute{Name: key, Value: v})
	}
	return value.NewItem(attributes...), nil
}

// WholeNumber evaluates a literal that must be a whole number from 0 up.
func WholeNumber(literal *grammar.Literal, tokens []value.Value, what string) (int, error) {
	v, err := Evaluate(literal, tokens)
	if err != nil {
		return 0, err
	}
	n, err := strconv.Atoi(v.Text())
	if err != nil || n < 0 || v.Kind() != value.KindNumber {
		return 0, source.At(literal.Span, diag.New(diag.InvalidValue, "%s takes a whole number, not %.40s", what, v))
	}
	return n, nil
}

// Bind appends the values of the plan's literals to dst, and checks them.
func (a *Access) Bind(dst expr.Args, tokens []value.Value) (expr.Args, error) {
	for _, slot := range a.Slots {
		if slot.Literal == nil {
			dst = append(dst, slot.Fixed)
			continue
		}
		v, err := Evaluate(slot.Literal, tokens)
		if err != nil {
			return nil, err
		}
		dst = append(dst, v)
	}
	return dst, a.Where.Prepare(dst)
}

// Item returns the item in one row of VALUES.
func (p *Insert) Item(row int, tokens []value.Value) (value.Item, error) {
	if literal := p.Rows[row].Item; literal != nil {
		v, err := p.valueOf(literal, tokens)
		if err == nil && v.Kind() != value.KindMap {
			err = source.At(literal.Span, diag.New(diag.InvalidValue, "an item is a MAP, not a %s", v.Kind()))
		}
		return v.Item(), err
	}
	attributes := make([]value.Attribute, 0, 16)
	for i, name := range p.Columns {
		v, err := p.valueOf(&p.Rows[row].Values[i], tokens)
		if err != nil {
			return "", err
		}
		attributes = append(attributes, value.Attribute{Name: name, Value: v})
	}
	return value.NewItem(attributes...), nil
}

func (p *Insert) valueOf(literal *grammar.Literal, tokens []value.Value) (value.Value, error) {
	if computed := p.Computed[literal]; computed != nil {
		return computed.Value, nil
	}
	return Evaluate(literal, tokens)
}

// MapKey returns the key of an element of a map.
func MapKey(element *grammar.Literal, tokens []value.Value) string {
	if element.Key != nil {
		return element.Key.Text
	}
	return tokens[element.Span.First-2].Text()
}

// RepeatedKey is the error for an element of a map whose key an earlier one has.
func RepeatedKey(element *grammar.Literal, key string) error {
	keyToken := source.Span{First: element.Span.First - 2, End: element.Span.First - 1}
	return source.At(keyToken, diag.New(diag.InvalidValue, "the map has the key %.60s twice", quote.String(key)))
}
