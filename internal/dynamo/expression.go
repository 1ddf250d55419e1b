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

func (p *placeholders) operand(o *expr.Operand) string {
	switch o.Form {
	case expr.Literal:
		return p.value(p.args[o.Slot])
	case expr.Stored:
		return o.Path.Format(p.name)
	case expr.Size:
		return "size(" + o.Path.Format(p.name) + ")"
	case expr.IfNotExists:
		return "if_not_exists(" + o.Path.Format(p.name) + ", " + p.operand(&o.Operands[0]) + ")"
	}
	left, right := p.operand(&o.Operands[0]), p.operand(&o.Operands[1])
	switch o.Form {
	case expr.ListAppend:
		return "list_append(" + left + ", " + right + ")"
	case expr.Plus:
		return left + " + " + right
	}
	return left + " - " + right
}

// condition puts parentheses only around an AND or an OR inside another term, so they never double.
func (p *placeholders) condition(c *expr.Condition) string {
	var parts []string
	for _, term := range c.Terms {
		text := p.condition(term)
		if len(term.Terms) > 1 {
			parts = append(parts, "("+text+")")
		} else {
			parts = append(parts, text)
		}
	}
	if c.Op == expr.HasType { // keyql takes 'number' for 'N'
		kind, _ := value.ParseKind(p.args[c.Operands[1].Slot].Text())
		return "attribute_type(" + p.operand(&c.Operands[0]) + ", " + p.value(value.String(kind.Code())) + ")"
	}
	for i := range c.Operands {
		parts = append(parts, p.operand(&c.Operands[i]))
	}
	switch c.Op {
	case expr.Not:
		return "NOT " + parts[0]
	case expr.IsNull:
		return parts[0] + " = " + p.value(value.Null())
	case expr.Between:
		return parts[0] + " BETWEEN " + parts[1] + " AND " + parts[2]
	case expr.In:
		return parts[0] + " IN (" + strings.Join(parts[1:], ", ") + ")"
	case expr.BeginsWith, expr.Contains, expr.Exists:
		return string(c.Op) + "(" + strings.Join(parts, ", ") + ")"
	}
	return strings.Join(parts, " "+string(c.Op)+" ")
}

// optional is condition for one that may be nil.
func (p *placeholders) optional(c *expr.Condition) *string {
	if c == nil {
		return nil
	}
	return new(p.condition(c))
}

func (p *placeholders) update(update expr.Update) string {
	var clauses []string
	for _, verb := range []expr.Verb{expr.Set, expr.Remove, expr.Add, expr.Delete} {
		var actions []string
		for _, action := range update {
			switch {
			case action.Verb != verb:
			case verb == expr.Set:
				actions = append(actions, action.Path.Format(p.name)+" = "+p.operand(&action.Value))
			case verb == expr.Remove:
				actions = append(actions, action.Path.Format(p.name))
			default:
				actions = append(actions, action.Path.Format(p.name)+" "+p.operand(&action.Value))
			}
		}
		if actions != nil {
			clauses = append(clauses, string(verb)+" "+strings.Join(actions, ", "))
		}
	}
	return strings.Join(clauses, " ")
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
