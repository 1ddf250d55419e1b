package items

import (
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/wire/api"
)

// search is what a Query and a Scan have in common.
type search struct {
	backend.Read
	tableName, indexName string
	selection            string
	projection           *expr.Projection
	keyCondition         *expr.Condition // nil for a scan
	report               reporting
	page                 backend.Page // what it has read
}

// The values of Select.
const (
	selectSpecific  = "SPECIFIC_ATTRIBUTES"
	selectCount     = "COUNT"
	selectAll       = "ALL_ATTRIBUTES"
	selectProjected = "ALL_PROJECTED_ATTRIBUTES"
)

func readSearch(request api.Object) *search {
	s := &search{tableName: request.TableName(), indexName: request.Name("IndexName"), report: readReporting(request)}
	s.selection = request.Enum("Select", selectSpecific, selectCount, selectAll, selectProjected)
	s.Consistent = request.Bool("ConsistentRead")
	s.Start = request.Item("ExclusiveStartKey")
	if request.Has("ExclusiveStartKey") && s.Start == "" {
		request.Refuse(fault.Cause{Reason: fault.StartKeyShape, Value: s.Start}.Err())
	}
	return s
}

// checkSelection refuses a Select that does not go with the rest of the request.
func (s *search) checkSelection(request api.Object) {
	given := "ProjectionExpression"
	if request.Has("AttributesToGet") {
		given = "AttributesToGet"
	}
	switch {
	case s.selection == selectSpecific && !request.Has(given):
		request.Refuse(api.Validation("Must specify the AttributesToGet or ProjectionExpression when choosing to get " +
			"SPECIFIC_ATTRIBUTES"))
	case s.selection == selectCount && request.Has(given):
		request.Refuse(api.Validation("Cannot specify the %s when choosing to get only the Count", given))
	case s.selection != "" && s.selection != selectSpecific && request.Has(given):
		request.Refuse(api.Validation("Cannot specify the %s when choosing to get %s", given, s.selection))
	case s.selection == selectProjected && s.indexName == "":
		request.Refuse(api.Validation("ALL_PROJECTED_ATTRIBUTES can be used only when Querying using an IndexName"))
	}
}

// resolve finds the table and the index, and refuses what that index cannot give.
func (s *search) resolve(c *api.Call) (err error) {
	s.Table, err = c.Describe(s.tableName)
	if err != nil || s.indexName == "" {
		return err
	}
	c.Index = s.indexName
	s.Index, err = s.Table.FindIndex(s.indexName)
	if err != nil {
		return err
	}
	if err := s.Table.CheckReadable(s.Index, s.Consistency()); err != nil {
		return err
	}
	lacking := s.unprojected(s.projection.Attributes())
	s.Fetch = len(lacking) > 0 || s.selection == selectAll && !s.Index.Projection.All
	switch {
	case !s.Fetch || s.Index.Local:
		return nil
	case len(lacking) > 0:
		return fault.Cause{Reason: fault.NotProjected, Owner: s.Table.Owner(s.Index), Names: lacking}.Err()
	}
	return api.InvalidParameter("Select type ALL_ATTRIBUTES is not supported for global secondary index %s because "+
		"its projection type is not ALL", s.indexName)
}

func (s *search) unprojected(attributes []string) []string {
	return slices.DeleteFunc(
		attributes,
		func(name string) bool { return s.Index == nil || s.Table.Projects(s.Index, name) },
	)
}

func (s *search) Scope() api.Scope { return api.Scope{Table: s.Table, Actions: 1} }

// Run reads one page.
func (s *search) Run(c *api.Call, _ api.Allowance) (any, error) {
	page := &s.page
	if err := s.readPart(c, s.Read, page); err != nil {
		return nil, err
	}
	reply := &api.Reply{}
	if s.selection != selectCount {
		for i, item := range page.Items {
			page.Items[i] = s.projection.Of(item)
		}
		reply.AddItems("Items", page.Items)
	}
	reply.AddInt("Count", len(page.Items))
	reply.AddInt("ScannedCount", page.Read)
	if page.Last != "" {
		reply.AddItem("LastEvaluatedKey", page.Last)
	}
	s.report.addConsumed(c, s.Table, reply)
	return reply, nil
}

func (s *search) RecordTraffic(c *api.Call) {
	s.observe(c, s.record(c, &s.page), s.Start != "" || s.Segment.Number > 0)
}
