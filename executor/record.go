package executor

import (
	"cmp"
	"context"
	"strconv"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor/internal/inspect"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/planner"
	"github.com/keyql/keyql/storage"
	"github.com/keyql/keyql/value"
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
func (r *run) record(to recorders, planned plan.Plan, err error) {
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
	if err == nil || len(r.summary.Units) > 0 { // the values of an invalid run would spoil the pattern of the others
		r.observe(cmp.Or(to.read, to.written), planned)
	}
}

// observe keeps the values of a run, for SHOW TRAFFIC's pattern. Each row of an INSERT counts as a call.
func (r *run) observe(recorder *workload.Recorder, planned plan.Plan) {
	if recorder == nil {
		return
	}
	text := r.statement.Span()
	if explain, ok := planned.(*plan.Explain); ok {
		planned, text.First = explain.Of, text.First+2 // EXPLAIN ANALYZE
	}
	var item value.Item
	observer := workload.Observer{
		Now: r.engine.Now,
		Use: func() workload.Use { return r.useOf(planned, text) },
		Values: func() []workload.Values {
			values := workload.Values{Limit: r.wantedRows, Existed: r.existed}
			if values.Fields = workload.FieldsOfItem(item); item == "" {
				values.Fields = workload.FieldsOfArgs(r.args)
			}
			return []workload.Values{values}
		},
	}
	key := strconv.AppendBool(make([]byte, 0, len("false")), r.transaction != nil)
	if insert, ok := planned.(*plan.Insert); !ok || insert.Select != nil {
		recorder.Observe(key, observer)
		return
	}
	for i := range r.batch.Writes {
		item = r.batch.Writes[i].Item
		recorder.Observe(key, observer)
	}
}

// useOf takes a write between BEGIN and COMMIT for a transaction of its own, which has the same price.
func (r *run) useOf(planned plan.Plan, text source.Span) workload.Use {
	statement := workload.Statement{Action: plan.ActionOf(planned)}
	if a := plan.AccessOf(planned); a != nil {
		statement.Definition = a.Table
	}
	computes := false
	switch p := planned.(type) {
	case *plan.Insert:
		statement.Definition, computes = p.Table, p.Select != nil
	case *plan.Select:
		grouping := p.Innermost().Grouping
		computes = grouping != nil && grouping.Ends != nil // MIN or MAX of the key, which its action does not show
	case *plan.Change:
		computes = len(p.Computed) > 0 || p.Filter != nil
	}
	use := workload.Use{
		Statements:  []workload.Statement{statement},
		Transaction: r.transaction != nil && statement.Verb != workload.Read,
	}
	if computes {
		use.Verbatim = strings.Clone(r.statement.Filled(text))
	}
	return use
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
		trial.record(r.recordersOf(known, scanning), scanning, nil)
	}
}

func (r *run) exportTraffic(ctx context.Context, p *plan.ExportTraffic) error {
	to, err := r.destination(p.To)
	if err != nil {
		return err
	}
	script, err := inspect.TrafficScript(ctx, r.engine)
	if err != nil {
		return err
	}
	if script.Patterns == 0 { // and a file of patterns may be there, with rates that someone has chosen
		return diag.New(diag.PatternNotFound, "there is no traffic to export").
			WithHint("only reads and writes of tables that still exist count")
	}
	if err := datafile.WriteWhole(to.path, []byte(script.Text), storage.IsDatabase); err != nil {
		return to.locate(err)
	}
	r.summary.Message = "exported " + quote.Count(script.Patterns, "pattern") + " to " + to.name
	r.summary.Warnings = append(r.summary.Warnings, script.Warnings...)
	return nil
}
