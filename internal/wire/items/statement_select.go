package items

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
	"github.com/keyql/keyql/value"
)

// maxPartitionValues is DynamoDB's limit on one SELECT.
const maxPartitionValues = 50

// selector reads for a SELECT: one query for each range of keys, or else a scan.
type selector struct {
	search
	ranges    []keyrange.Range // in the order to read them
	method    access.Method
	statement *statement
	from      position
}

func (s *statement) asSelector(c *api.Call, token string, limit int, report reporting) (api.Task, error) {
	from, err := s.readNextToken(token)
	if err != nil {
		return nil, err
	}
	sel := &selector{statement: s, from: from}
	sel.search = search{tableName: s.Table, indexName: s.Index, projection: s.Projection(), report: report}
	sel.Consistent, sel.Args, sel.Limit = s.consistent, s.Args, limit
	switch err := sel.resolve(c); {
	case fault.Is(err, fault.IndexNotFound):
		return nil, api.Validation("The table does not have the specified index")
	case fault.Is(err, fault.GlobalConsistent):
		return nil, api.Validation("Strongly consistent read is not supported on Global Secondary Indexes")
	case err != nil:
		return nil, err
	}
	return sel, sel.plan(s.Where, s.Order)
}

func (s *selector) Run(c *api.Call, _ api.Allowance) (any, error) {
	next, err := s.readPage(c)
	if err != nil {
		return nil, err
	}
	reply := &statementReply{NextToken: s.statement.nextToken(next), ConsumedCapacity: s.report.consumed(c, s.Table)}
	for _, item := range s.page.Items {
		reply.Items = append(reply.Items, s.statement.Row(item))
	}
	return reply, nil
}

func (s *selector) RecordTraffic(c *api.Call) {
	s.observe(c, s.record(c, &s.page), s.from != position{})
}

// plan finds the ranges. Whatever does not give the partition key is a scan, without a word, as in the service.
func (s *selector) plan(where *expr.Condition, order []access.Ordering) error {
	key := s.Table.KeyOf(s.Index)
	// Fetch keeps Choose from judging the filter's attributes, which a scan takes for missing.
	pattern := access.Pattern{
		Index:   s.indexName,
		Primary: s.Index == nil,
		Fetch:   true,
		Where:   where,
		Order:   inOneDirection(key, order),
	}
	route, err := access.Choose(s.Table, &pattern)
	if err != nil {
		return err
	}
	s.method, s.keyCondition, s.Filter, s.Descending = route.Method, route.KeyCondition, route.Filter, route.Reverse
	if err := checkOrder(&route, order); err != nil {
		return err
	}
	if route.Method == access.Scan {
		s.Segment = backend.Segment{Total: 1}
		return nil
	}
	if err := cmp.Or(s.checkKeyTests(where), s.checkFilterProjected()); err != nil {
		return err
	}
	s.ranges, err = route.Lookups(nil, s.Args)
	if err != nil {
		return err
	}
	if lookups := len(s.ranges); len(keyrange.Merge(s.ranges)) < lookups { // which also sorts them
		return api.Validation("Overlapping conditions with range keys are not supported in where clause")
	}
	s.orderRanges(order)
	return nil
}

// inOneDirection gives the partition key the direction of the last term. Partitions can be read in any order.
func inOneDirection(key schema.Key, order []access.Ordering) []access.Ordering {
	aligned := slices.Clone(order)
	for i := range aligned {
		if key.Position(aligned[i].Path.Attribute) < key.Partitions {
			aligned[i].Descending = order[len(order)-1].Descending
		}
	}
	return aligned
}

func checkOrder(route *access.Route, order []access.Ordering) error {
	key := route.Table.KeyOf(route.Index)
	at := slices.IndexFunc(
		order,
		func(o access.Ordering) bool { return len(o.Path.Steps) > 0 || !key.Has(o.Path.Attribute) },
	)
	switch {
	case route.Sorted:
		return nil
	case route.Where == nil:
		return api.Validation("Must have WHERE clause in the statement when using ORDER BY clause.")
	case route.Method == access.Scan:
		return api.Validation("Must have at least one non-optional hash key condition in WHERE clause when using " +
			"ORDER BY clause.")
	case at >= 0:
		return api.Validation("Variable reference %s in ORDER BY clause must be part of the primary key",
			order[at].Path)
	}
	return api.Validation("Must have hash key in ORDER BY clause when more than one hash key condition specified in " +
		"WHERE clause.")
}

func (s *selector) checkKeyTests(where *expr.Condition) error {
	key := s.Table.KeyOf(s.Index)
	for test := range where.Tests() {
		attribute := test.Operands[0].Path.Attribute
		switch {
		case test.KeyTest() == nil || !key.Has(attribute):
		case access.CheckKeyTypes(key.Attributes, test, s.Args.KindOf) != nil:
			return errKeyType(attribute)
		case key.Position(attribute) < key.Partitions && len(test.Operands[1:]) > maxPartitionValues:
			return api.Validation("Too many decomposed read operations for a given query.")
		}
	}
	return nil
}

// orderRanges rearranges ranges that are in key order.
func (s *selector) orderRanges(order []access.Ordering) {
	if s.Descending {
		slices.Reverse(s.ranges)
	}
	key := s.Table.KeyOf(s.Index)
	for _, term := range slices.Backward(order) {
		at := key.Position(term.Path.Attribute)
		if at >= key.Partitions {
			continue
		}
		slices.SortStableFunc(s.ranges, func(a, b keyrange.Range) int {
			if term.Descending {
				a, b = b, a
			}
			return value.Compare(a.Equal[at], b.Equal[at])
		})
	}
}

// readPage reads one page, which may span ranges. It returns where the next starts, or nil at the end.
func (s *selector) readPage(c *api.Call) (*position, error) {
	var part backend.Page
	whole, at := &s.page, s.from
	reads := len(s.ranges)
	if s.method == access.Scan {
		reads = 1
	}
	for bytes := 0; at.read < reads; at = (position{read: at.read + 1}) {
		if bytes >= capacity.PageBytes || s.Limit > 0 && whole.Read == s.Limit {
			return &at, nil
		}
		read := s.Read
		read.Start, read.Limit = at.after, max(0, s.Limit-whole.Read)
		if s.method != access.Scan {
			read.Range = &s.ranges[at.read]
		}
		if err := s.readPart(c, read, &part); err != nil {
			*whole = backend.Page{}
			return nil, err
		}
		whole.Items = append(whole.Items, part.Items...)
		whole.Read += part.Read
		if part.Last != "" && s.method != access.Get {
			return &position{at.read, part.Last}, nil
		}
		for _, item := range part.Items {
			bytes += item.Size()
		}
	}
	return nil, nil
}
