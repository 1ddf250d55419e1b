package executor

import (
	"context"

	"github.com/keyql/keyql/internal/engine/workload"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/planner"
)

// recorderOf returns where a statement's runs are counted, or nil if it is only explained.
func (r *run) recorderOf(known *shape, a *plan.Access) *workload.Recorder {
	if explain := known.tree.Explain; explain != nil && !explain.Analyze {
		return nil
	}
	return r.engine.Workload.Recorder(known.key, workload.Shape{Pattern: a.Pattern, Exports: known.tree.Export != nil})
}

// record counts a run of a plan that has been bound.
func (r *run) record(recorder *workload.Recorder) {
	if r.bound {
		recorder.Add(workload.Sample{Text: r.text.Body(), Args: r.args, Limit: r.wantedRows}, r.summary.Path.Read, r.matched)
	}
}

// recordRefused counts a statement that was refused for want of an index, since the advisor can offer one.
func (r *run) recordRefused(ctx context.Context, known *shape) {
	describe := func(table string) (*schema.Table, error) { return r.engine.Describe(ctx, table) }
	tables := func() ([]string, error) { return r.engine.Tables(ctx) }
	scanning, err := planner.Plan(&r.statement, known.tree, planner.Env{Describe: describe, Tables: tables, AllowScan: true})
	if err != nil {
		return
	}
	trial := run{Session: r.Session, text: r.text, statement: r.statement}
	if _, err := trial.planCells(scanning); err == nil {
		trial.record(r.recorderOf(known, plan.AccessOf(scanning)))
	}
}
