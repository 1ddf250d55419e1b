package dynamo

import (
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// placeholders writes the expressions of one request. No name or value ever stands in their text.
type placeholders struct {
	args    expr.Args
	names   map[string]string // by placeholder; nil until one is needed, as DynamoDB refuses an empty map
	values  wireItem
	spelled map[string]string // the placeholder of each name
}

func (p *placeholders) name(name string) string {
	if p.names == nil {
		p.names, p.spelled = map[string]string{}, map[string]string{}
	}
	if p.spelled[name] == "" {
		mark := "#n" + strconv.Itoa(len(p.names))
		p.spelled[name], p.names[mark] = mark, name
	}
	return p.spelled[name]
}

func (p *placeholders) value(v value.Value) string {
	if p.values == nil {
		p.values = wireItem{}
	}
	mark := ":v" + strconv.Itoa(len(p.values))
	p.values[mark] = encode(v)
	return mark
}

func (p *placeholders) printer() *expr.Printer {
	printer := &expr.Printer{Args: p.args, Name: p.name, Value: p.value}
	printer.Special = func(test *expr.Condition) string {
		switch test.Op {
		case expr.IsNull:
			return expr.Equal.Format([]string{printer.Operand(&test.Operands[0]), p.value(value.Null())})
		case expr.HasType: // keyql takes 'number' for 'N'
			kind, _ := value.ParseKind(p.args[test.Operands[1].Slot].Text())
			return test.Op.Format([]string{printer.Operand(&test.Operands[0]), p.value(value.String(kind.Code()))})
		}
		return ""
	}
	return printer
}

func (p *placeholders) condition(c *expr.Condition) string { return p.printer().Condition(c) }

// optional is condition for one that may be nil.
func (p *placeholders) optional(c *expr.Condition) *string {
	if c == nil {
		return nil
	}
	return new(p.condition(c))
}

// update groups the actions by verb, since DynamoDB takes each verb once.
func (p *placeholders) update(update expr.Update) string {
	verbs := []expr.Verb{expr.Set, expr.Remove, expr.Add, expr.Delete}
	return p.printer().Update(slices.SortedStableFunc(slices.Values(update), func(a, b expr.Action) int {
		return slices.Index(verbs, a.Verb) - slices.Index(verbs, b.Verb)
	}))
}

// projection returns nil, which asks for everything, if the attributes are too many to list.
func (p *placeholders) projection(attributes []string) *string {
	if len(attributes) == 0 || len(attributes) > expr.MaxExpressionBytes/len("#n1000, ") {
		return nil
	}
	marks := make([]string, len(attributes))
	for i, name := range attributes {
		marks[i] = p.name(name)
	}
	return new(strings.Join(marks, ", "))
}

// fits reports whether a condition is within DynamoDB's limits, as the first expression of its request.
func fits(c *expr.Condition, args expr.Args) bool {
	return c == nil ||
		c.Operators() <= expr.MaxOperators && len((&placeholders{args: args}).condition(c)) <= expr.MaxExpressionBytes
}

// expressible reports whether DynamoDB takes each test of a condition on a table.
func expressible(c *expr.Condition, table *schema.Table) bool {
	for test := range c.Tests() {
		if test.Operands[0].Form == expr.Literal || len(test.Operands) > expr.MaxInOperands {
			return false
		}
		for _, o := range test.Operands {
			emptyMapKey := slices.Contains(o.Path.Steps, expr.Step{})
			insideKey := len(o.Path.Steps) > 0 &&
				schema.KindOf(table.KeyAttributes(), o.Path.Attribute) != value.KindMissing
			if emptyMapKey || insideKey {
				return false
			}
		}
	}
	return true
}
