package resume

import (
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/value"
)

const (
	// MaxListedKeys is the most items that a hint lists, where a range of keys can stand for them.
	MaxListedKeys = 100
	// keysPerStatement keeps a list of keys well within the limits of a condition.
	keysPerStatement = 1000
)

// Change is an UPDATE, an UPSERT or a DELETE, with its values.
type Change struct {
	Plan      *plan.Change
	Args      expr.Args
	Statement *parser.Statement
}

// Finish says how to change what is left of some targets. If those are more than MaxListedKeys, they are sorted ByKey.
func (c Change) Finish(targets []value.Item, left Remainder) string {
	p := c.Plan
	if p.Verb == plan.DeleteVerb { // twice is the same as once
		left = Remainder{Unsent: slices.Concat(left.Unknown, left.Unsent)}
	}
	slices.SortFunc(left.Unsent, ByKey(p.Table))
	var statements []string
	if len(left.Unsent) > MaxListedKeys && p.Method != access.Get && !p.Filter.IsRandom() {
		statements = append(statements, c.from(targets, left.Unsent))
	} else {
		for some := range slices.Chunk(left.Unsent, keysPerStatement) {
			statements = append(statements, c.only(some))
		}
	}
	if len(left.Unknown) == 0 {
		return toFinish(statements)
	}
	return lookFirst(p, left.Unknown) + "\n" + toFinish(statements)
}

// lookFirst leaves it to the user to tell whether some updates were made.
func lookFirst(p *plan.Change, unknown []value.Item) string {
	hint := "a second write could change an item twice, so look at each whose fate is unknown:\n" +
		fmt.Sprintf("SELECT * FROM %s WHERE %s CONSISTENT;", quote.Name(p.Table.Name), withKeys(p.Table, unknown))
	if len(p.Uses) > 0 {
		for _, item := range unknown {
			hint += fmt.Sprintf("\nbefore, it was %.400s",
				item.Pick(append(schema.Names(p.Table.Key.Attributes), p.Uses...)))
		}
	}
	return hint
}

// only returns the statement for just some items, by their keys.
func (c Change) only(items []value.Item) string {
	p := c.Plan
	condition := p.Where
	if p.Method == access.Get {
		condition = p.Route.Filter // a test of the key would be false of an item that an UPSERT is to make
	}
	tests := []string{withKeys(p.Table, items), condition.Format(c.Args)}
	if !p.Filter.IsRandom() { // else the items have been drawn
		tests = append(tests, p.Filter.String())
	}
	target := quote.Name(p.Table.Name)
	if p.Pattern.Pinned() {
		target += " USING PRIMARY"
	}
	return c.text(target, allOf(tests...)) + ";"
}

// from returns the statement for the items from some key on, and for the few that are left before it.
// Both lists are in the order of their keys.
func (c Change) from(targets, unsent []value.Item) string {
	p := c.Plan
	start, order := len(unsent), ByKey(p.Table)
	for start > 0 && order(unsent[start-1], targets[len(targets)-len(unsent)+start-1]) == 0 {
		start--
	}
	var alternatives []string
	if start > 0 {
		alternatives = append(alternatives, withKeys(p.Table, unsent[:start]))
	}
	if start < len(unsent) {
		alternatives = append(alternatives, keysFrom(p.Table.Key.Attributes, unsent[start]))
	}
	target, scan := c.Statement.Filled(p.Text.Target), ""
	if p.Method == access.Scan {
		scan = " ALLOW SCAN"
	}
	where := allOf(p.Where.Format(c.Args), p.Filter.String(), strings.Join(alternatives, " OR "))
	return c.text(target, where+scan) + ";"
}

func (c Change) text(target, where string) string {
	p := c.Plan
	verb := strings.ToUpper(string(p.Verb))
	if p.Verb == plan.DeleteVerb {
		verb += " FROM"
	}
	words := []string{verb, target, c.Statement.Filled(p.Text.Actions), "WHERE",
		where, c.Statement.Filled(p.Text.Returning)}
	return strings.Join(slices.DeleteFunc(words, isEmpty), " ")
}

func isEmpty(text string) bool { return text == "" }

// allOf joins those of some conditions that are not empty.
func allOf(conditions ...string) string {
	conditions = slices.DeleteFunc(conditions, isEmpty)
	if len(conditions) == 1 {
		return conditions[0]
	}
	return "(" + strings.Join(conditions, ") AND (") + ")"
}

// withKeys returns the condition that gives the full keys of some items.
func withKeys(table *schema.Table, items []value.Item) string {
	first, last := table.Key.Attributes[0].Name, table.Key.Attributes[len(table.Key.Attributes)-1].Name
	var alternatives, values []string
	for i, item := range items {
		values = append(values, item.Get(last).String())
		if i+1 < len(items) && (first == last || items[i+1].Get(first) == item.Get(first)) {
			continue
		}
		test := quote.Name(last) + " IN (" + strings.Join(values, ", ") + ")"
		if first != last {
			test = quote.Name(first) + " = " + item.Get(first).String() + " AND " + test
		}
		alternatives, values = append(alternatives, test), nil
	}
	return strings.Join(alternatives, " OR ")
}

// keysFrom returns the condition that a key is the item's, or comes after it.
func keysFrom(key []schema.Attribute, item value.Item) string {
	name, v := quote.Name(key[0].Name), item.Get(key[0].Name).String()
	if len(key) == 1 {
		return name + " >= " + v
	}
	return fmt.Sprintf("%s > %s OR %[1]s = %[2]s AND %[3]s", name, v, keysFrom(key[1:], item))
}

// ByKey orders a table's items by their keys.
func ByKey(table *schema.Table) func(a, b value.Item) int {
	return func(a, b value.Item) int {
		for _, attribute := range table.Key.Attributes {
			if order := value.Compare(a.Get(attribute.Name), b.Get(attribute.Name)); order != 0 {
				return order
			}
		}
		return 0
	}
}
