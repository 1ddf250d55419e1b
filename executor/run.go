package executor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor/internal/inspect"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/plan/calc"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/value"
)

// run is one statement on its way. Its slices are used again by the next.
type run struct {
	*Session
	text       *source.Text
	client     report.Client
	statement  parser.Statement
	summary    report.Summary
	bound      bool // whether its plan has been given its values
	wantedRows int  // by LIMIT, or 0
	matched    int  // the items that met the condition
	returned   int  // the rows made of them
	existed    bool // whether its last write was made, on an item that was there

	calc     calc.Env
	after    value.Item // what AFTER gave
	args     expr.Args
	ranges   []keyrange.Range
	lookups  []backend.Lookup
	get      backend.Get
	read     backend.Read
	batch    backend.Batch
	page     backend.Page
	nextPage backend.Page
	fetched  backend.Page
	idleFlow *flow
}

func (s *Session) newRun() *run {
	return &run{Session: s, calc: calc.Env{Clock: s.engine.Now, Seeds: &s.engine.Random}}
}

func (s *Session) run(
	ctx context.Context, text *source.Text, args []value.Value, client report.Client,
) (report.Summary, error) {
	r := s.idle
	s.idle = nil
	if r == nil { // the first statement, or one inside another's loop
		r = s.newRun()
	}
	r.text, r.client = text, client
	r.bound, r.wantedRows, r.matched, r.returned, r.existed = false, 0, 0, 0, false
	r.calc.Reset(ctx)
	r.summary = report.Summary{Units: r.summary.Units[:0]}

	p, err := r.prepare(ctx, args)
	if err == nil {
		r.summary.Warnings = slices.Clip(p.plan.Shared().Warnings)
		err = r.execute(ctx, p.plan)
		r.record(p.recorders, p.plan, err)
	}
	s.engine.Meter.Add(r.summary.Units)
	s.failedExport = ""
	if err != nil {
		err = r.fail(ctx, p, err)
	}
	if len(r.statement.Shape) <= maxShapeBytes {
		s.idle = r
	}
	return r.summary, err
}

// fail gives an error its code and its place in the script.
func (r *run) fail(ctx context.Context, p *prepared, err error) error {
	err = orStopped(ctx, err)
	if r.transaction != nil && (p == nil || p.tree.WritesItems()) {
		r.transaction.spoil(r.line())
	}
	if p != nil {
		r.failedExport = p.tree.ExportedTable()
	}
	return r.statement.Locate(err)
}

// orStopped puts an error that has no code down to ctx, if that has ended.
func orStopped(ctx context.Context, err error) error {
	if _, coded := errors.AsType[*diag.Error](err); coded || ctx.Err() == nil {
		return err
	}
	return diag.From(stoppedError{ctx.Err()}, diag.Cancelled)
}

// stoppedError is the end of a statement's context.
type stoppedError struct{ cause error }

func (e stoppedError) Unwrap() error { return e.cause }

func (e stoppedError) Error() string {
	if errors.Is(e.cause, context.Canceled) { // whose own words would add nothing
		return "the statement was stopped"
	}
	return "the statement was stopped: " + e.cause.Error()
}

func (r *run) line() int { return r.text.Position(r.text.Start, r.text.Start).Line }

func (r *run) usage() *capacity.Usage { return &r.summary.Units }

func (r *run) warn(warning string) {
	r.summary.Warnings = append(slices.Clip(r.summary.Warnings), warning)
}

// send gives the client rows that are all known, unless making them failed.
func (r *run) send(l *report.Listing, err error) error {
	if err != nil {
		return err
	}
	r.summary.Message = l.Message
	r.summary.Notes = append(r.summary.Notes, l.Notes...)
	r.summary.Warnings = append(r.summary.Warnings, l.Warnings...)
	if err := r.client.Begin(l.Header); err != nil {
		return err
	}
	for _, row := range l.Rows {
		if err := r.client.Row(row); err != nil {
			return err
		}
	}
	r.summary.Count = len(l.Rows)
	return nil
}

// execute carries out a plan. Every statement comes through here.
func (r *run) execute(ctx context.Context, planned plan.Plan) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	switch p := planned.(type) {
	case *plan.Select:
		return r.selectRows(ctx, p, r.client, readOptions{})
	case *plan.Insert:
		return r.insert(ctx, p)
	case *plan.Change:
		return r.change(ctx, p)
	case *plan.Begin:
		return r.begin()
	case *plan.Commit:
		return r.commit(ctx)
	case *plan.Rollback:
		return r.rollback()

	case *plan.CreateTable:
		return r.changeSchema(p.Span, func() error { return r.createTable(ctx, p.Table) })
	case *plan.DropTable:
		return r.changeSchema(p.Span, func() error { return r.dropTable(ctx, p.Table) })
	case *plan.CreateIndex:
		return r.changeSchema(p.Span, func() error { return r.createIndex(ctx, p) })
	case *plan.DropIndex:
		return r.changeSchema(p.Span, func() error { return r.dropIndex(ctx, p) })
	case *plan.SetOptions:
		return r.changeSchema(p.Span, func() error { return r.setOptions(ctx, p) })
	case *plan.SetPromise:
		return r.changeSchema(p.Span, func() error { return r.setPromise(ctx, p) })
	case *plan.SetThroughput:
		return r.changeSchema(p.Span, func() error { return r.setThroughput(ctx, p) })
	case *plan.Nothing:
		return r.leaveAsItIs(p)

	case *plan.Import:
		return r.importItems(ctx, p)
	case *plan.ImportModel:
		return r.importModel(ctx, p)
	case *plan.Export:
		return r.export(ctx, p)
	case *plan.ExportTraffic:
		return r.exportTraffic(ctx, p)
	case *plan.ExportDesign:
		return r.exportDesign(ctx, p)

	case *plan.Explain:
		return r.explain(ctx, p)
	case *plan.List:
		return r.send(inspect.List(ctx, r.engine, r.settings.Prices, p))
	case *plan.ShowCreate:
		return r.send(inspect.ShowCreate(ctx, r.engine, p, r.Imported()))
	case *plan.ShowPartitions:
		return r.send(inspect.Partitions(ctx, r.engine, p, r.usage()))
	case *plan.ShowChanges:
		return r.showChanges(ctx, p)
	case *plan.ShowHazards:
		return r.send(r.engine.Hazards.Show(r.engine.Simulation().Faults), nil)
	case *plan.ShowTraffic:
		return r.send(inspect.Traffic(r.engine), nil)
	case *plan.Describe:
		return r.send(inspect.Describe(ctx, r.engine, p))
	case *plan.CheckTable:
		return r.send(inspect.CheckTable(ctx, r.engine, p, r.usage()))
	case *plan.Help:
		return r.send(inspect.Help(p))

	case *plan.Set:
		return r.set(p)
	case *plan.ShowSettings:
		return r.send(r.settings.List(), nil)
	case *plan.Wait:
		return r.wait(ctx, p)
	case *plan.WaitForIndexes:
		return r.waitForIndexes(ctx)
	case *plan.ResetCapacity:
		return r.resetCapacity()

	case *plan.ResetDatabase:
		return r.resetDatabase(ctx)
	case *plan.Truncate:
		return r.truncate(ctx, p)
	case *plan.CreatePattern:
		return r.say(r.db.patterns.Create(p))
	case *plan.DropPattern:
		return r.say(r.db.patterns.Drop(p))
	case *plan.Assume:
		return r.assume(ctx, p)
	case *plan.ShowWorkload:
		return r.send(r.patterns().ShowWorkload(ctx, p))
	case *plan.Advise:
		return r.send(r.patterns().Advise(ctx))
	case *plan.Design:
		return r.send(r.patterns().Design(ctx, p))
	case *plan.Assert:
		return r.assert(ctx, p)
	}
	panic(fmt.Sprintf("no way to run a %T", planned))
}
