package expr

import (
	"strings"

	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Printer writes conditions and updates. A statement and DynamoDB's expressions have nearly the same
// syntax, and differ in how they spell names and values.
type Printer struct {
	Args  Args
	Name  func(string) string
	Value func(value.Value) string
	// Special, if set, writes the tests that have another syntax, and returns "" for the rest.
	Special func(test *Condition) string
}

func statementPrinter(args Args) *Printer {
	return &Printer{Args: args, Name: quote.Name, Value: value.Value.String}
}

// Format writes the condition as a statement would.
func (c *Condition) Format(args Args) string { return statementPrinter(args).Condition(c) }

// Format writes the update as a statement would.
func (u Update) Format(args Args) string { return statementPrinter(args).Update(u) }

// Condition puts parentheses only around an AND or an OR inside another term, since DynamoDB refuses doubled ones.
func (p *Printer) Condition(c *Condition) string {
	if c == nil {
		return ""
	}
	if p.Special != nil {
		if text := p.Special(c); text != "" {
			return text
		}
	}
	var parts []string
	for _, term := range c.Terms {
		text := p.Condition(term)
		if len(term.Terms) > 1 {
			text = "(" + text + ")"
		}
		parts = append(parts, text)
	}
	for i := range c.Operands {
		parts = append(parts, p.Operand(&c.Operands[i]))
	}
	return c.Op.Format(parts)
}

// Format writes the operator with its terms or operands, which have been written.
func (op Op) Format(parts []string) string {
	switch op {
	case Not:
		return "NOT " + parts[0]
	case IsNull:
		return parts[0] + " IS NULL"
	case Between:
		return parts[0] + " BETWEEN " + parts[1] + " AND " + parts[2]
	case In:
		return parts[0] + " IN (" + strings.Join(parts[1:], ", ") + ")"
	case BeginsWith, Contains, Exists, HasType:
		return string(op) + "(" + strings.Join(parts, ", ") + ")"
	}
	return strings.Join(parts, " "+string(op)+" ")
}

// Operand writes one operand.
func (p *Printer) Operand(o *Operand) string {
	switch o.Form {
	case Literal:
		return p.Value(p.Args[o.Slot])
	case Stored:
		return o.Path.Format(p.Name)
	case Size:
		return "size(" + o.Path.Format(p.Name) + ")"
	case IfNotExists:
		return "if_not_exists(" + o.Path.Format(p.Name) + ", " + p.Operand(&o.Operands[0]) + ")"
	case ListAppend:
		return "list_append(" + p.Operand(&o.Operands[0]) + ", " + p.Operand(&o.Operands[1]) + ")"
	}
	return p.Operand(&o.Operands[0]) + " " + o.Form.String() + " " + p.Operand(&o.Operands[1])
}

// Update writes the actions in their order, with the verb before each run of the same one.
func (p *Printer) Update(u Update) string {
	var text strings.Builder
	for i, action := range u {
		switch {
		case i == 0:
			text.WriteString(string(action.Verb) + " ")
		case action.Verb == u[i-1].Verb:
			text.WriteString(", ")
		default:
			text.WriteString(" " + string(action.Verb) + " ")
		}
		text.WriteString(action.Path.Format(p.Name))
		switch action.Verb {
		case Set:
			text.WriteString(" = " + p.Operand(&action.Value))
		case Add, Delete:
			text.WriteString(" " + p.Operand(&action.Value))
		case Remove:
		}
	}
	return text.String()
}
