package render

import (
	"testing"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/report"
)

func TestStatusLine(t *testing.T) {
	for want, summary := range map[string]report.Summary{
		"2 rows · query on local index i · consistent · 1 RCU": {
			Count: 2,
			Path:  report.Path{Access: "query", Table: "t", Index: "i", Local: true, Consistent: true, Read: 2},
			Units: capacity.Usage{{Table: "t", Index: "i", Read: 1}},
		},
		"3 rows (4 read) · scan on table t · eventual, 2 writes on their way · 1.5 RCU": {
			Count: 3,
			Path:  report.Path{Access: "scan", Table: "t", Read: 4, Pending: 2},
			Units: capacity.Usage{{Table: "t", Read: 1.5}},
		},
		"1 row · query on global index i, with fetch · eventual, 1 write on its way · 1 RCU (i 0.5, t 0.5)": {
			Count: 1,
			Path:  report.Path{Access: "query", Table: "t", Index: "i", Fetch: true, Pending: 1},
			Units: capacity.Usage{{Table: "t", Index: "i", Read: 0.5}, {Table: "t", Read: 0.5}},
		},
		"1 item updated · by key on table t · 3 WCU (t 1, i 2)": {
			Count: 1, Verb: "updated",
			Path:  report.Path{Access: "get", Table: "t"},
			Units: capacity.Usage{{Table: "t", Write: 1}, {Table: "t", Index: "i", Write: 2}},
		},
		"committed · 5 WCU (t 2, u 2, u.i 1)": {
			Message: "committed",
			Units:   capacity.Usage{{Table: "t", Write: 2}, {Table: "u", Write: 2}, {Table: "u", Index: "i", Write: 1}},
		},
		`created index i · 4 WCU (i 4) · left out \u001b`: {
			Message: "created index i", Notes: []string{"left out \x1b"},
			Units: capacity.Usage{{Table: "t", Index: "i", Write: 4}},
		},
	} {
		expect(t, statusLine(summary), want)
	}
}
