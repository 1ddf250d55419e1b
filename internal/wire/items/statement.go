package items

import (
	"errors"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/partiql"
	"github.com/keyql/keyql/value"
)

// statement is one of PartiQL, alone or among others.
type statement struct {
	*partiql.Statement // nil until it is parsed

	text          string
	parameters    []value.Value
	consistent    bool
	showOnFailure bool
}

func readStatement(request api.Object) statement {
	request.Require("Statement")
	request.Length("Statement", 1, partiql.MaxLength)
	request.Length("Parameters", 1, math.MaxInt)
	return statement{
		text: request.Text("Statement"), parameters: request.Values("Parameters"),
		consistent: request.Bool("ConsistentRead"), showOnFailure: readShowOnFailure(request),
	}
}

func (s *statement) parse() (err error) {
	s.Statement, err = partiql.Parse(s.text, s.parameters)
	if err != nil {
		return err
	}
	return api.CheckTableName(s.Table)
}

var (
	errKeyNotGiven = api.Validation("Where clause does not contain a mandatory equality on all key attributes")
	errLoneExists  = api.Validation("EXISTS can only be used in ExecuteTransaction write requests.")
)

func errKeyType(attribute string) error {
	return api.Validation("Key attribute's data type should match its data type in table's schema: Key %s", attribute)
}

// splitKey returns the key that the condition gives, and the rest of the condition.
func (s *statement) splitKey(table *schema.Table) (key value.Item, rest *expr.Condition, err error) {
	tests := slices.Clone(s.Where.Split(expr.And))
	for _, a := range table.Key.Attributes {
		at := slices.IndexFunc(tests, func(test *expr.Condition) bool {
			return test.Op == expr.Equal && test.KeyTest() != nil && test.Operands[0].IsAttribute(a.Name)
		})
		if at < 0 {
			return "", nil, errKeyNotGiven
		}
		v := s.Args[tests[at].Operands[1].Slot]
		if v.Kind() != schema.KindOf(table.Key.Attributes, a.Name) {
			return "", nil, errKeyType(a.Name)
		}
		key, tests = key.With(a.Name, v), slices.Delete(tests, at, at+1)
	}
	return key, expr.Join(expr.And, tests), nil
}

// asGet resolves a SELECT that must be of one item, as in a batch or a transaction.
func (s *statement) asGet(c *api.Call) (get, error) {
	g := get{tableName: s.Table, projection: s.Projection(), statement: s.Statement}
	g.Consistent = s.consistent
	table, err := c.Describe(s.Table)
	if err != nil {
		return g, err
	}
	g.key, _, err = s.splitKey(table)
	switch {
	case s.Index != "":
		return g, api.Validation("Reads on indices are not supported within %s.", c.Operation)
	case errors.Is(err, errKeyNotGiven):
		return g, api.Validation("Select statements within %s must specify the primary key in the where clause.",
			c.Operation)
	case err != nil:
		return g, err
	}
	return g, g.resolve(c)
}

// asWrite resolves any other statement. INSERT never replaces an item, and UPDATE never makes one.
func (s *statement) asWrite(c *api.Call) (write, error) {
	w := write{tableName: s.Table, showOnFailure: s.showOnFailure, inserts: s.Verb == partiql.Insert}
	w.Update, w.Args = s.Update, s.Args
	table, err := c.Describe(s.Table)
	if err != nil {
		return w, err
	}
	exists := backend.ItemExists(table)
	var rest *expr.Condition
	if !w.inserts {
		w.Item, rest, err = s.splitKey(table)
		if err != nil {
			return w, err
		}
	}
	switch s.Verb {
	case partiql.Insert:
		w.Verb, w.Item, w.Condition = backend.Put, s.Item, exists.Negated()
	case partiql.Update:
		w.Verb, w.Condition = backend.Update, expr.Join(expr.And, []*expr.Condition{exists, rest})
	case partiql.Delete:
		w.Verb = backend.Delete
		if rest != nil {
			w.Condition = expr.Join(expr.Or, []*expr.Condition{exists.Negated(), rest})
		}
	default:
		if rest == nil {
			return w, api.Validation("EXISTS() must contain a single item read with additional condition")
		}
		w.Verb, w.Condition = backend.Check, expr.Join(expr.And, []*expr.Condition{exists, rest})
	}
	if err := w.resolve(c); err != nil {
		return w, err
	}
	return w, w.CheckItem()
}

type statementReply struct {
	Items            api.Items
	NextToken        string            `json:",omitempty"`
	ConsumedCapacity *consumedCapacity `json:",omitempty"`
}

func executeStatement(c *api.Call) (api.Task, error) {
	request := c.Body
	report, s := readReporting(request), readStatement(request)
	limit, token := request.IntIn("Limit", 1, math.MaxInt), request.Text("NextToken")
	request.Length("NextToken", 1, maxNextToken)
	if err := request.Err(); err != nil {
		return nil, err
	}
	switch err := s.parse(); {
	case err != nil:
		return nil, err
	case s.Verb == partiql.Select:
		return s.asSelector(c, token, limit, report)
	case s.Verb == partiql.Exists:
		return nil, errLoneExists
	case token != "":
		return nil, errTokenMismatch
	}
	w, err := s.asWrite(c)
	return &writeStatementTask{writeTask{write: w, report: report, returnValues: s.ReturnValues}}, err
}

// writeStatementTask is a write with ExecuteStatement's reply.
type writeStatementTask struct{ writeTask }

func (t *writeStatementTask) Run(c *api.Call, _ api.Allowance) (any, error) {
	outcome, err := t.apply(c)
	if err != nil {
		return nil, err
	}
	reply := &statementReply{ConsumedCapacity: t.report.consumed(c, t.Table)}
	if item := t.returned(outcome, t.returnValues); item != "" {
		reply.Items = api.Items{item}
	}
	return reply, nil
}
