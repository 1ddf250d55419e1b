package executor

import (
	"context"
	"strings"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/engine/workload"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/planner"
	"github.com/keyql/keyql/value"
)

// recorderOf returns where a statement's runs are counted, or nil if it is only explained.
func (r *run) recorderOf(known *shape, planned plan.Plan) *workload.Recorder {
	if explain := known.tree.Explain; explain != nil && !explain.Analyze {
		return nil
	}
	recorded := workload.Shape{Source: workload.SQL, Operation: "SELECT", Exports: known.tree.Export != nil}
	switch p := planned.(type) {
	case *plan.Change:
		recorded.Operation = strings.ToUpper(string(p.Verb))
	case *plan.Insert:
		recorded.Operation, recorded.Table = strings.ToUpper(string(p.Verb)), p.Table.Name
	}
	key := known.key
	if a := plan.AccessOf(planned); a != nil {
		recorded.Table, recorded.Pattern = a.Table.Name, a.Pattern
		if plan.CommonOf(planned).OneOff { // what DynamoDB is asked may then rest on the values, as with LIKE
			key = string(a.Where.AppendShape([]byte(key)))
		}
	}
	if recorded.Table == "" {
		return nil
	}
	return r.engine.Workload.Recorder(key, recorded)
}

// record counts a run of a plan that has been bound.
func (r *run) record(recorder *workload.Recorder) {
	if !r.bound {
		return
	}
	did := workload.Run{Index: r.summary.Path.Index, Read: r.summary.Path.Read, Matched: r.matched, Returned: r.returned, Usage: r.summary.Units}
	recorder.Add(did, func() workload.Sample {
		return workload.Sample{Text: r.textWithValues(), Args: r.args, Limit: r.wantedRows}
	})
}

// textWithValues returns the statement with its value in the place of each ?.
func (r *run) textWithValues() string { return withValues(r.text.Body(), r.statement.Values) }

// withValues takes some tokens' text and their values.
func withValues(text string, values []value.Value) string {
	if !strings.Contains(text, "?") {
		return text
	}
	var filled strings.Builder
	copied, offset := 0, 0
	for _, v := range values {
		token, _ := grammar.Next(text, offset) // it has been read once
		offset = int(token.End)
		if token.Kind == grammar.Placeholder {
			filled.WriteString(text[copied:token.Start] + v.String())
			copied = offset
		}
	}
	return filled.String() + text[copied:]
}

func (r *run) showTraffic() error {
	l := newListing(report.Grid, "source", "operation", "table", "index", "statement", "calls", "read", "returned", "rcu", "wcu", "throttled")
	for _, record := range r.engine.Workload.Records() {
		l.add(text("source", string(record.Source)), text("operation", record.Operation), text("table", record.Table), text("index", record.Index),
			text("statement", strings.TrimSuffix(strings.TrimSpace(record.Text), ";")),
			count("calls", record.Runs), count("read", record.Read), count("returned", record.Returned),
			amount("rcu", record.ReadUnits), amount("wcu", record.WriteUnits), count("throttled", record.Throttled))
	}
	if r.engine.Workload.Partial() {
		r.summary.Warnings = []string{"some statements were too long or too many to record"}
	}
	return r.send(l)
}

// recordRefused counts a statement that was refused for want of an index, since the advisor can offer one.
func (r *run) recordRefused(ctx context.Context, known *shape) {
	describe := func(table string) (*schema.Table, error) { return r.engine.Describe(ctx, table) }
	tables := func() ([]string, error) { return r.engine.Tables(ctx) }
	scanning, err := planner.Plan(&r.statement, known.tree, planner.Env{Describe: describe, Tables: tables, AllowScan: true, Calc: &r.calc})
	if err != nil {
		return
	}
	trial := run{Session: r.Session, text: r.text, statement: r.statement, calc: r.calc}
	if _, err := trial.planCells(scanning); err == nil {
		trial.record(r.recorderOf(known, scanning))
	}
}
