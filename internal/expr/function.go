package expr

// Function is one of DynamoDB's own functions: a test if it has an Op, and else a Form of operand.
type Function struct {
	Name      string
	Arguments int
	Op        Op
	Negated   bool // whether it is the opposite of Op
	Form      Form
}

// Functions are all that DynamoDB has.
var Functions = []Function{
	{Name: "begins_with", Arguments: 2, Op: BeginsWith},
	{Name: "contains", Arguments: 2, Op: Contains},
	{Name: "attribute_exists", Arguments: 1, Op: Exists},
	{Name: "attribute_not_exists", Arguments: 1, Op: Exists, Negated: true},
	{Name: "attribute_type", Arguments: 2, Op: HasType},
	{Name: "size", Arguments: 1, Form: Size},
	{Name: "if_not_exists", Arguments: 2, Form: IfNotExists},
	{Name: "list_append", Arguments: 2, Form: ListAppend},
}

// InUpdates reports whether the function is for updates. The others are for conditions.
func (f Function) InUpdates() bool { return f.Form == IfNotExists || f.Form == ListAppend }

// DynamoDB's limits on one expression.
const (
	MaxExpressionBytes = 4096
	MaxOperators       = 300
	MaxInOperands      = 100
)

// Operators counts what MaxOperators limits.
func (c *Condition) Operators() int {
	count := max(1, len(c.Terms)-1)
	for _, term := range c.Terms {
		count += term.Operators()
	}
	for i := range c.Operands {
		count += c.Operands[i].operators()
	}
	return count
}

// Operators counts what MaxOperators limits.
func (u Update) Operators() (count int) {
	for i := range u {
		count += u[i].Value.operators()
	}
	return count
}

func (o *Operand) operators() int {
	if o.Form == Literal || o.Form == Stored {
		return 0
	}
	count := 1
	for i := range o.Operands {
		count += o.Operands[i].operators()
	}
	return count
}
