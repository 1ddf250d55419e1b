package executor

import (
	"context"

	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/planner"
)

// recorders count a statement's runs, one for each table that it uses. Either may be nil.
type recorders struct{ read, written *workload.Recorder }

func (r *run) recordersOf(known *shape, planned plan.Plan) (of recorders) {
	if explain, ok := planned.(*plan.Explain); ok && explain.Analyze {
		planned = explain.Of
	}
	_, exports := planned.(*plan.Export)
	key := known.key
	recorded := workload.Shape{Source: workload.SQL, Action: plan.ActionOf(planned), Exports: exports}
	recorded.Operation = string(recorded.Verb)
	insert, inserts := planned.(*plan.Insert)
	a := plan.AccessOf(planned)
	if inserts && (a == nil || a.Table.Name != insert.Table.Name) {
		of.written = r.engine.Workload.Recorder("into "+key, recorded)
	}
	if a == nil {
		return of
	}
	if inserts {
		recorded.Action = plan.ActionOf(insert.Select)
	}
	if planned.Shared().OneOff { // what DynamoDB is asked may then rest on the values, as with LIKE
		key = string(a.Where.AppendShape([]byte(key)))
	}
	of.read = r.engine.Workload.Recorder(key, recorded)
	return of
}

// record counts a run of a plan that has been bound.
func (r *run) record(to recorders) {
	if !r.bound {
		return
	}
	sample := func() workload.Sample {
		sample := workload.Sample{Text: r.statement.Filled(r.statement.Span()), Args: r.args, Limit: r.wantedRows}
		if to.read == nil && len(r.batch.Writes) > 0 {
			sample.Item = r.batch.Writes[0].Item
		}
		return sample
	}
	path := &r.summary.Path
	did := workload.Run{
		Index: path.Index, Read: path.Read, Matched: r.matched, Returned: r.returned, Usage: r.summary.Units,
	}
	if to.read != nil {
		to.read.Add(did, sample)
		did = workload.Run{Usage: did.Usage} // the rows count once
	}
	to.written.Add(did, sample)
}

// recordRefused counts a statement that was refused for want of an index, since the advisor can offer one.
func (r *run) recordRefused(ctx context.Context, known *shape) {
	describe := func(table string) (*schema.Table, error) { return r.engine.Describe(ctx, table) }
	tables := func() ([]string, error) { return r.engine.Tables(ctx) }
	scanning, err := planner.Plan(&r.statement, known.tree,
		planner.Env{Describe: describe, Tables: tables, AllowScan: true, Calc: &r.calc})
	if err != nil {
		return
	}
	trial := run{Session: r.Session, text: r.text, statement: r.statement, calc: r.calc}
	if explain, ok := scanning.(*plan.Explain); ok && !explain.Analyze {
		return
	}
	if err := trial.bindOnly(scanning); err == nil {
		trial.record(r.recordersOf(known, scanning))
	}
}
