package items

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/internal/wire/expression"
)

// queryMembers returns the parameters that cannot be mixed. KeyConditions goes with any expression but its successor.
func queryMembers(request api.Object) *expression.Members {
	members := &expression.Members{
		Legacy:      []string{"AttributesToGet", "QueryFilter", "ConditionalOperator", "KeyConditions"},
		Expressions: []string{"ProjectionExpression", "FilterExpression", "KeyConditionExpression"},
	}
	if !request.Has("KeyConditionExpression") {
		members.Legacy = slices.DeleteFunc(members.Legacy, func(name string) bool { return name == "KeyConditions" })
	}
	return members
}

func query(c *api.Call) (api.Task, error) {
	request := c.Body
	s := readSearch(request)
	s.Descending = request.Has("ScanIndexForward") && !request.Bool("ScanIndexForward")
	s.Limit = request.Int("Limit")
	if request.Has("Limit") && s.Limit < 1 {
		request.ViolateAs("Value at 'Limit' failed to satisfy constraint: " +
			"Member must have value greater than or equal to 1")
	}
	binder := expression.NewBinder(request, queryMembers(request), expression.RefuseUnused)
	if !request.Has("KeyConditions") && !request.Has("KeyConditionExpression") {
		request.Refuse(api.Validation("Either the KeyConditions or KeyConditionExpression parameter must be " +
			"specified in the request."))
	}
	s.keyCondition = binder.KeyCondition()
	s.Filter = binder.Filter("QueryFilter")
	s.projection = binder.Projection()
	s.Args = binder.Args
	binder.Finish()
	s.checkSelection(request)
	if err := request.Err(); err != nil {
		return nil, err
	}
	if err := checkKeyTests(request, s.keyCondition); err != nil {
		return nil, err
	}
	if err := s.resolve(c); err != nil {
		return nil, err
	}
	if err := s.findRange(); err != nil {
		return nil, err
	}
	return s, s.checkQueryFilter()
}

// checkKeyTests refuses what could be no key condition of any table.
func checkKeyTests(request api.Object, keyCondition *expr.Condition) error {
	tested := map[string]bool{}
	for _, test := range keyCondition.Split(expr.And) {
		isKeyOperator := !slices.Contains(
			[]expr.Op{expr.Or, expr.Not, expr.In, expr.NotEqual, expr.Contains, expr.Exists, expr.HasType},
			test.Op,
		)
		switch {
		case !isKeyOperator && request.Has("KeyConditions"):
			return api.Validation("Attempted conditional constraint is not an indexable operation")
		case !isKeyOperator:
			return api.Validation("Invalid operator used in KeyConditionExpression: %s", test.Op)
		case test.Operands[0].Form == expr.Size:
			return expression.NestedInKeyCondition()
		case len(test.Operands[0].Path.Steps) > 0:
			return api.Validation("KeyConditionExpressions cannot have conditions on nested attributes")
		case test.Operands[0].Form == expr.Literal:
			return api.Validation("Invalid condition in KeyConditionExpression: No key attribute specified")
		case test.KeyTest() == nil:
			return api.Validation("Invalid condition in KeyConditionExpression: " +
				"Multiple attribute names used in one condition")
		case tested[test.Operands[0].Path.Attribute]:
			return api.Validation("KeyConditionExpressions must only contain one condition per key")
		}
		tested[test.Operands[0].Path.Attribute] = true
	}
	return nil
}

// findRange checks the key condition against the key, and works out the keys to read.
func (s *search) findRange() error {
	key, tests := s.Table.KeyOf(s.Index), s.keyCondition.Split(expr.And)
	var ordered []*expr.Condition // those on the key's leading attributes
	for i, a := range key.Attributes {
		at := slices.IndexFunc(tests, func(test *expr.Condition) bool { return test.Operands[0].IsAttribute(a.Name) })
		if at >= 0 {
			ordered = append(ordered, tests[at])
		}
		switch more := len(ordered) < len(tests); {
		case at < 0 && (i < key.Partitions || more && len(key.Sort()) == 1):
			return api.Validation("Query condition missed key schema element: %s", a.Name)
		case i < key.Partitions && tests[at].Op != expr.Equal:
			return api.Validation("Query key condition not supported")
		case more && i < len(key.Attributes)-1 && (at < 0 || tests[at].Op != expr.Equal):
			return api.Validation("RANGE key attributes %s must have equality conditions specified in the query",
				a.Name)
		}
	}
	if len(ordered) < len(tests) {
		return api.Validation("Query key condition not supported")
	}
	if err := s.checkKeyValues(ordered); err != nil {
		return err
	}
	keys, err := access.RangeOf(s.Table, s.Index, ordered, s.Args)
	s.Range = &keys
	return err
}

// checkKeyValues refuses a value of the wrong type, and an empty one, which SQL takes for a bound.
func (s *search) checkKeyValues(tests []*expr.Condition) error {
	for _, test := range tests {
		if err := access.CheckKeyTypes(s.Table.KeyOf(s.Index).Attributes, test, s.Args.KindOf); err != nil {
			return err
		}
		for _, literal := range test.Operands[1:] {
			if v := s.Args[literal.Slot]; v.Size() == 0 {
				return fault.Cause{
					Reason:    fault.KeyEmpty,
					Owner:     s.Table.Owner(nil),
					Attribute: test.Operands[0].Path.Attribute,
					Got:       v.Kind(),
				}.Err()
			}
		}
	}
	return nil
}

func (s *search) checkQueryFilter() error {
	tested := s.Filter.Attributes()
	if at := slices.IndexFunc(tested, s.Table.KeyOf(s.Index).Has); at >= 0 {
		return api.Validation("Filter Expression can only contain non-primary key attributes: "+
			"Primary key attribute: %s", tested[at])
	}
	return s.checkFilterProjected()
}

func (s *search) checkFilterProjected() error {
	if lacking := s.unprojected(s.Filter.Attributes()); len(lacking) > 0 {
		return api.InvalidParameter("Secondary index %s does not project one or more filter attributes: [%s]",
			s.indexName, strings.Join(lacking, ", "))
	}
	return nil
}
