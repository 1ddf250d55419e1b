package expr

import "strings"

// Format writes the condition as a statement would.
func (c *Condition) Format(args Args) string {
	if c == nil {
		return ""
	}
	var parts []string
	for _, term := range c.Terms {
		text := term.Format(args)
		if len(term.Terms) > 1 {
			parts = append(parts, "("+text+")")
		} else {
			parts = append(parts, text)
		}
	}
	for _, o := range c.Operands {
		parts = append(parts, o.format(args))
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

func (o *Operand) format(args Args) string {
	switch o.Form {
	case Literal:
		return args[o.Slot].String()
	case Stored:
		return o.Path.String()
	case Size:
		return "size(" + o.Path.String() + ")"
	case IfNotExists:
		return "if_not_exists(" + o.Path.String() + ", " + o.Operands[0].format(args) + ")"
	case ListAppend:
		return "list_append(" + o.Operands[0].format(args) + ", " + o.Operands[1].format(args) + ")"
	}
	return o.Operands[0].format(args) + " " + o.Form.String() + " " + o.Operands[1].format(args)
}

// Format writes the update as a statement would.
func (u Update) Format(args Args) string {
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
		text.WriteString(action.Path.String())
		switch action.Verb {
		case Set:
			text.WriteString(" = " + action.Value.format(args))
		case Add, Delete:
			text.WriteString(" " + action.Value.format(args))
		case Remove:
		}
	}
	return text.String()
}
