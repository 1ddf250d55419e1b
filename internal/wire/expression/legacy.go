package expression

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/value"
)

// comparison is one of the operators of the parameters from before expressions.
type comparison struct {
	name      string
	op        expr.Op
	negated   bool
	arguments int // -1 for any number from one up
}

var comparisons = []comparison{
	{name: "IN", op: expr.In, arguments: -1},
	{name: "NULL", op: expr.Exists, negated: true},
	{name: "BETWEEN", op: expr.Between, arguments: 2},
	{name: "LT", op: expr.Less, arguments: 1},
	{name: "NOT_CONTAINS", op: expr.Contains, negated: true, arguments: 1},
	{name: "EQ", op: expr.Equal, arguments: 1},
	{name: "GT", op: expr.Greater, arguments: 1},
	{name: "NOT_NULL", op: expr.Exists},
	{name: "NE", op: expr.NotEqual, arguments: 1},
	{name: "LE", op: expr.LessEqual, arguments: 1},
	{name: "BEGINS_WITH", op: expr.BeginsWith, arguments: 1},
	{name: "GE", op: expr.GreaterEqual, arguments: 1},
	{name: "CONTAINS", op: expr.Contains, arguments: 1},
}

// maxLegacyEntries bounds the work that one of these parameters can ask for, as 4 KB bounds an expression's.
const maxLegacyEntries = 4096

// entries returns a map of structures, by attribute.
func (b *Binder) entries(member string) iter.Seq2[string, api.Object] {
	entries := b.request.Object(member)
	if len(entries.Names()) > maxLegacyEntries {
		b.request.Refuse(api.InvalidParameter("%s has more than %d entries", member, maxLegacyEntries))
		return func(func(string, api.Object) bool) {}
	}
	return entries.Entries()
}

// KeyCondition reads KeyConditionExpression or KeyConditions.
func (b *Binder) KeyCondition() *expr.Condition {
	if b.request.Has("KeyConditions") {
		return expr.Join(expr.And, b.comparisons("KeyConditions"))
	}
	b.folded = false
	condition := b.Condition("KeyConditionExpression")
	if b.folded {
		b.request.Refuse(NestedInKeyCondition())
	}
	return condition
}

// NestedInKeyCondition refuses a key condition that has a function as an operand.
func NestedInKeyCondition() error {
	return api.Validation("KeyConditionExpressions cannot contain nested operations")
}

// Filter reads FilterExpression or the legacy member, which is QueryFilter or ScanFilter.
func (b *Binder) Filter(legacy string) *expr.Condition {
	if b.request.Has(legacy) || b.request.Has("ConditionalOperator") {
		return b.joined(b.comparisons(legacy))
	}
	return b.Condition("FilterExpression")
}

// WriteCondition reads ConditionExpression or Expected.
func (b *Binder) WriteCondition() *expr.Condition {
	if !b.request.Has("Expected") && !b.request.Has("ConditionalOperator") {
		return b.Condition("ConditionExpression")
	}
	var terms []*expr.Condition
	for attribute, expected := range b.entries("Expected") {
		terms = append(terms, b.expectation(strings.Clone(attribute), expected))
	}
	return b.joined(terms)
}

func (b *Binder) joined(terms []*expr.Condition) *expr.Condition {
	operator := b.request.Enum("ConditionalOperator", "OR", "AND")
	if operator != "" && len(terms) == 0 {
		b.request.Refuse(api.Validation("ConditionalOperator cannot be used without Filter or Expected"))
	}
	return expr.Join(expr.Op(cmp.Or(operator, "AND")), terms)
}

func (b *Binder) comparisons(member string) (terms []*expr.Condition) {
	for attribute, given := range b.entries(member) {
		given.Require("ComparisonOperator")
		terms = append(terms, b.compare(strings.Clone(attribute), given, given.Values("AttributeValueList")))
	}
	return terms
}

func (b *Binder) expectation(attribute string, given api.Object) *expr.Condition {
	v, list := given.Value("Value"), given.Values("AttributeValueList")
	absent := given.Has("Exists") && !given.Bool("Exists")
	var complaint string
	switch {
	case list != nil && !v.Missing():
		complaint = "Value and AttributeValueList cannot be used together"
	case given.Has("ComparisonOperator") && given.Has("Exists"):
		complaint = "Exists and ComparisonOperator cannot be used together"
	case given.Has("ComparisonOperator") && !v.Missing():
		return b.compare(attribute, given, []value.Value{v})
	case given.Has("ComparisonOperator"):
		return b.compare(attribute, given, list)
	case list != nil:
		complaint = "AttributeValueList can only be used with a ComparisonOperator"
	case absent && !v.Missing():
		complaint = "Value cannot be used when Exists is false"
	case absent:
		return expr.Has(attribute).Negated()
	case v.Missing() && given.Has("Exists"):
		complaint = "Value must be provided when Exists is true"
	case v.Missing():
		complaint = "Value must be provided when Exists is null"
	default:
		return expr.NewTest(expr.Equal, expr.Attribute(attribute), b.literal(v))
	}
	given.Refuse(api.InvalidParameter("%s for Attribute: %s", complaint, attribute))
	return nil
}

func (b *Binder) compare(attribute string, given api.Object, values []value.Value) *expr.Condition {
	names := make([]string, len(comparisons))
	for i, c := range comparisons {
		names[i] = c.name
	}
	at := slices.Index(names, given.Enum("ComparisonOperator", names...))
	if at < 0 {
		return nil
	}
	c := comparisons[at]
	if len(values) != c.arguments && (c.arguments >= 0 || len(values) == 0 || len(values) > maxLegacyEntries) {
		given.Refuse(api.InvalidParameter("Invalid number of argument(s) for the %s ComparisonOperator", c.name))
		return nil
	}
	operands := []expr.Operand{expr.Attribute(attribute)}
	for _, v := range values {
		operands = append(operands, b.literal(v))
	}
	test := expr.NewTest(c.op, operands...)
	switch err := cmp.Or(test.CheckTest(b.Args.KindOf), test.Prepare(b.Args)); {
	case fault.Is(err, fault.Bounds) && values[0].Kind() == values[1].Kind():
		given.Refuse(api.Validation("The BETWEEN condition was provided a range where the lower bound is greater " +
			"than the upper bound"))
	case fault.Is(err, fault.Bounds):
		given.Refuse(api.InvalidParameter("AttributeValues inside AttributeValueList must be of same type"))
	case err != nil:
		given.Refuse(api.InvalidParameter("ComparisonOperator %s is not valid for %s AttributeValue type",
			c.name, fault.Of(err).Got.Code()))
	}
	if c.negated {
		return test.Negated()
	}
	return test
}

func (b *Binder) attributesToGet() *expr.Projection {
	b.request.Length("AttributesToGet", 1, maxLegacyEntries)
	names := b.request.Texts("AttributesToGet")
	if b.request.Doomed() {
		return nil
	}
	var paths []expr.Path
	for _, name := range names {
		paths = append(paths, expr.Path{Attribute: strings.Clone(name)})
	}
	built, err := expr.NewProjection(paths)
	if err != nil {
		b.request.Refuse(
			api.InvalidParameter(
				"Duplicate value in attribute name: %s",
				fault.Of(err).Value.(expr.PathPair)[0].Attribute,
			),
		)
	}
	return built
}

func (b *Binder) attributeUpdates() (update expr.Update) {
	for attribute, given := range b.entries("AttributeUpdates") {
		action := expr.Action{Verb: expr.Set, Path: expr.Path{Attribute: strings.Clone(attribute)}}
		verb, v := given.Enum("Action", "ADD", "PUT", "DELETE"), given.Value("Value")
		if !v.Missing() {
			action.Value = b.literal(v)
		}
		switch {
		case v.Missing() && verb == "DELETE":
			action.Verb = expr.Remove
		case v.Missing():
			given.Refuse(api.InvalidParameter("Only DELETE action is allowed when no attribute value is specified"))
		case verb == "ADD" && v.Kind() == value.KindList:
			stored := expr.Operand{
				Form:     expr.IfNotExists,
				Path:     action.Path,
				Operands: []expr.Operand{b.literal(value.List())},
			}
			action.Value = expr.Operand{Form: expr.ListAppend, Operands: []expr.Operand{stored, action.Value}}
		case verb == "ADD" && expr.Add.CheckDelta(v.Kind()) != nil:
			given.Refuse(api.InvalidParameter("ADD action is not supported for the type %s", v.Kind().Code()))
		case verb == "DELETE" && expr.Delete.CheckDelta(v.Kind()) != nil:
			given.Refuse(api.InvalidParameter("DELETE action with value is not supported for the type %s",
				v.Kind().Code()))
		case verb == "ADD" || verb == "DELETE":
			action.Verb = expr.Verb(verb)
		}
		update = append(update, action)
	}
	return update
}
