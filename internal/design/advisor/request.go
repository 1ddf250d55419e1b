package advisor

import (
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/dynamo"
)

// sayHowToReach tells a query's author what to change, so that it takes a route.
// The planner finds the route for SQL, but an SDK's request must name it.
func (d *draft) sayHowToReach(q *query, rt route) {
	switch {
	case q.isRequest() && !q.isPartiQL():
		d.sayRequest(rt)
	case q.isRequest() && rt.Index != nil:
		d.say("Name the index in the statement: FROM %q.%q.", rt.Table.Name, rt.Index.Name)
	case q.isRequest():
		d.say("Name the table alone in the statement: FROM %q.", rt.Table.Name)
	case q.pinned():
		d.say("Drop its USING clause, so that the planner may choose the index.")
	}
}

func (q *query) isPartiQL() bool { return strings.Contains(q.record.Operation, "Execute") }

func (d *draft) sayRequest(rt route) {
	ranges, err := rt.Ranges(nil, rt.args)
	if err != nil || len(ranges) == 0 {
		return
	}
	read := backend.Read{
		Table: rt.Table, Index: rt.Index, Range: &ranges[0], Descending: rt.Reverse, Consistent: rt.Consistent,
		Fetch: rt.Fetch, Attributes: rt.Attributes, Filter: rt.Filter, Args: rt.args,
	}
	d.say("Send this request instead:")
	for line := range strings.SplitSeq(dynamo.DescribeRead(&read), "\n") {
		d.say("  %s", line)
	}
	if len(ranges) > 1 {
		d.say("Send one like it for each of the %d keys.", len(ranges))
	}
}
