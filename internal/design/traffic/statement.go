package traffic

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// statement is one of a use's, with a column for each value that it takes.
type statement struct {
	workload.Statement
	calls   int
	existed int // the calls that found an item to change
	limit   int
	where   *expr.Condition
	columns []*column // for each slot, or for each attribute of the item
}

func newStatement(use *workload.Use, position int) *statement {
	s := &statement{Statement: use.Statements[position], calls: len(use.Observations)}
	var limits []int
	named := map[string]*column{}
	for _, o := range use.Observations {
		values := o.Of[position]
		limits = append(limits, values.Limit)
		if values.Existed {
			s.existed++
		}
		for slot, field := range values.Fields {
			id := cmp.Or(field.Name, strconv.Itoa(slot))
			if named[id] == nil {
				named[id] = &column{attribute: field.Name}
				s.columns = append(s.columns, named[id])
			}
			named[id].add(field, o.At)
		}
	}
	slices.Sort(limits)
	s.limit = limits[len(limits)/2]

	if s.Verb == workload.Insert && s.mostlyExisted() { // its condition also lets it overwrite
		s.Verb = workload.Replace
	}
	if s.Find == nil {
		for _, c := range s.columns {
			s.markStored(c)
		}
	} else {
		s.markSlots()
	}
	if s.Verb.Creates() {
		s.markKey()
	}
	return s
}

func (s *statement) mostlyExisted() bool { return 2*s.existed > s.calls }

func (s *statement) markStored(c *column) {
	isKey := func(ix schema.Index) bool { return ix.Key.Has(c.attribute) }
	switch {
	case c.attribute == s.Definition.Options.TTL:
		c.role = expiry
	case s.Definition.Key.Has(c.attribute) || slices.ContainsFunc(s.Definition.Indexes, isKey):
		c.role = indexed
	default:
		c.role = stored
	}
}

// markSlots gives each slot the role that it has in the update or the condition.
func (s *statement) markSlots() {
	for _, action := range s.Update {
		if action.Verb == expr.Remove || action.Value.Form != expr.Literal {
			continue
		}
		c := s.columns[action.Value.Slot]
		if c.role = stored; action.Verb == expr.Set && len(action.Path.Steps) == 0 {
			c.attribute = action.Path.Attribute
			s.markStored(c)
		}
	}
	s.where = s.Find.Where
	for test := range s.where.Tests() {
		for _, operand := range test.Operands {
			if operand.Form != expr.Literal || test.Op == expr.HasType {
				continue
			}
			c := s.columns[operand.Slot]
			if c.role, c.attribute = lookedUp, test.Operands[0].Path.Attribute; test.Op == expr.Between {
				c.role = bound
			}
		}
	}
}

// keyColumns returns the columns that give the table's key, in its order.
func (s *statement) keyColumns() (key []*column) {
	for _, a := range s.Definition.Key.Attributes {
		at := slices.IndexFunc(s.columns, func(c *column) bool { return c.attribute == a.Name })
		for _, conjunct := range s.where.Split(expr.And) {
			if test := conjunct.KeyTest(); test != nil && test.Op == expr.Equal && test.Operands[0].IsAttribute(a.Name) {
				at = test.Operands[1].Slot
				break
			}
		}
		if at >= 0 {
			key = append(key, s.columns[at])
		}
	}
	return key
}

// markKey decides whether a write that can make an item makes a new one each time, or comes back to old ones.
func (s *statement) markKey() {
	const tolerance = 0.02 // for retries
	key := s.keyColumns()
	for _, c := range key {
		if c.role = indexed; s.mostlyExisted() {
			c.role = lookedUp
		}
	}
	allNew := s.calls > 1 && float64(s.existed) <= tolerance*float64(s.calls) &&
		float64(distinct(tuplesOf(key))) >= (1-tolerance)*float64(s.calls)
	if len(key) == 0 || s.Verb != workload.Insert && !allNew {
		return
	}
	slices.Reverse(key) // so that a tie goes to the sort key
	slices.MaxFunc(key, func(a, b *column) int { return distinct(a.texts) - distinct(b.texts) }).role = fresh
	for _, c := range key {
		if c.neverRepeats() {
			c.role = fresh
		}
	}
}

func (s *statement) sql() string {
	table := quote.Name(s.Table)
	if s.Find == nil {
		return string(s.Verb) + " INTO " + table + " " + s.item(s.columns)
	}
	args := make(expr.Args, len(s.columns))
	for i, c := range s.columns {
		args[i] = value.String(c.expression())
	}
	printer := expr.Printer{Args: args, Name: quote.Name, Value: value.Value.Text}
	where := ""
	if s.where != nil {
		where = " WHERE " + printer.Condition(s.where)
	}
	from := table + workload.Path{Primary: s.Find.Primary, Index: s.Find.Index, Fetch: s.Find.Fetch}.SQL()

	switch {
	case s.Verb == workload.Read:
		return "SELECT " + s.outputs() + " FROM " + from + where + s.readClauses()
	case s.Verb == workload.Delete:
		return "DELETE FROM " + from + where
	case s.Verb == workload.Check, s.Verb == workload.Update && len(s.Update) == 0:
		return "EXISTS (SELECT * FROM " + table + where + ")"
	case len(s.Update) == 0:
		return "REPLACE INTO " + table + " " + s.item(s.keyColumns())
	}
	return string(s.Verb) + " " + from + " " + printer.Update(s.Update) + where
}

// item returns what follows the table in an INSERT. Only a SELECT can leave an attribute out of some calls.
func (s *statement) item(columns []*column) string {
	var entries, outputs []string
	optional := false
	for _, c := range columns {
		name, drawn := quote.Name(c.attribute), c.expression()
		entries = append(entries, name+": "+drawn)
		if len(c.fields) < s.calls {
			optional, drawn = true, "CASE "+when(len(c.fields), s.calls, drawn)+" END"
		}
		outputs = append(outputs, drawn+" AS "+name)
	}
	if optional {
		return "SELECT " + strings.Join(outputs, ", ")
	}
	return "VALUES {" + strings.Join(entries, ", ") + "}"
}

func (s *statement) outputs() string {
	switch {
	case s.Find.NeedsAll:
		return "*"
	case len(s.Find.Needs) > 0:
		return quote.Names(s.Find.Needs)
	case s.limit == 0 || s.ReadsAll:
		return "COUNT(*)"
	}
	// A LIMIT would not stop a count.
	return quote.Names(schema.Names(s.Definition.Key.Attributes))
}

func (s *statement) readClauses() (text string) {
	separator := " ORDER BY "
	for _, ordering := range s.Find.Order {
		if s.outputs() == "COUNT(*)" {
			break
		}
		if text += separator + ordering.Path.String(); ordering.Descending {
			text += " DESC"
		}
		separator = ", "
	}
	if s.limit > 0 && !s.ReadsAll {
		text += " LIMIT " + strconv.Itoa(s.limit)
	}
	if s.Find.Consistent {
		text += " CONSISTENT"
	}
	if s.Find.Scans && (s.where != nil || s.Find.Index != "") {
		text += " ALLOW SCAN"
	}
	return text
}
