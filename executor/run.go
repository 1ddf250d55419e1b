package executor

import (
	"context"
	"errors"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/help"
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

	shapeKey []byte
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

func (s *Session) run(ctx context.Context, text *source.Text, args []value.Value, client report.Client) (report.Summary, error) {
	r := s.idle
	s.idle = nil
	if r == nil { // the first statement, or one inside another's loop
		r = s.newRun()
	}
	r.text, r.client = text, client
	r.bound, r.wantedRows, r.matched, r.returned = false, 0, 0, 0
	r.calc.Reset(ctx)
	r.summary = report.Summary{Units: r.summary.Units[:0]}

	p, err := r.prepare(ctx, args)
	if err == nil {
		if common := plan.CommonOf(p.plan); common != nil {
			r.summary.Warnings = common.Warnings
		}
		err = r.execute(ctx, p)
		r.record(p.recorders)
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
	if r.transaction != nil && (p == nil || writesItems(p.tree)) {
		r.transaction.spoil(r.line())
	}
	if p != nil && p.tree.Export != nil && !r.exportsDesign(p.tree.Export) {
		r.failedExport = exportedTable(p.tree.Export)
	}
	return r.statement.Locate(err)
}

// orStopped puts an error that has no code down to ctx, if that has ended.
func orStopped(ctx context.Context, err error) error {
	if _, coded := errors.AsType[*diag.Error](err); coded || ctx.Err() == nil {
		return err
	}
	return stopped(ctx)
}

func stopped(ctx context.Context) error {
	err := diag.New(diag.Cancelled, "the statement was stopped: %w", ctx.Err())
	err.Message = strings.TrimSuffix(err.Message, ": "+context.Canceled.Error()) // that adds nothing
	return err
}

func writesItems(tree *grammar.Statement) bool {
	return tree.Insert != nil || tree.Update != nil || tree.Delete != nil || tree.Exists != nil
}

func (r *run) line() int { return r.text.Position(r.text.Start, r.text.Start).Line }

func (r *run) usage() *capacity.Usage { return &r.summary.Units }

func (r *run) execute(ctx context.Context, p *prepared) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	switch tree := p.tree; {
	case tree.Select != nil:
		return r.selectRows(ctx, r.withOwnAliases(tree.Select, p.plan.(*plan.Select)), r.client, readOptions{})
	case tree.Explain != nil:
		return r.explain(ctx, tree.Explain, p.plan)
	case r.exportsDesign(tree.Export):
		return r.exportDesign(ctx, tree.Export)
	case tree.Export != nil:
		return r.export(ctx, tree.Export, p.plan.(*plan.Select))
	case tree.Import != nil && tree.Import.Model:
		return r.importModel(ctx, tree.Import)
	case tree.Import != nil:
		return r.importItems(ctx, tree.Import, p.plan.(*plan.Import))
	case tree.CreatePattern != nil:
		return r.createPattern(tree.CreatePattern, p.plan.(*plan.CreatePattern))
	case tree.DropPattern != nil:
		return r.dropPattern(tree.DropPattern)
	case tree.Assert != nil:
		return r.assert(ctx, tree.Assert, p.plan.(*plan.Assert))
	case p.plan != nil:
		return r.follow(ctx, p.plan)
	case tree.Begin:
		return r.begin()
	case tree.Commit:
		return r.commit(ctx)
	case tree.Rollback:
		return r.rollback()
	case tree.Show != nil:
		return r.show(ctx, tree.Show)
	case tree.Describe != nil:
		return r.describe(ctx, *tree.Describe)
	case tree.Check != nil:
		return r.check(ctx, *tree.Check)
	case tree.Set != nil:
		return r.set(tree.Set)
	case tree.Wait != nil:
		return r.wait(ctx, tree.Wait)
	case tree.Reset:
		return r.resetCapacity()
	case tree.Advise:
		return r.advise(ctx)
	default:
		text, err := help.Topic(strings.Join(tree.Help.Topic, " "))
		if err != nil {
			return err
		}
		return r.document("help", text)
	}
}

// follow carries out a plan that reads or writes items, or changes a schema.
func (r *run) follow(ctx context.Context, planned plan.Plan) error {
	switch p := planned.(type) {
	case *plan.Select:
		return r.selectRows(ctx, p, r.client, readOptions{})
	case *plan.Insert:
		return r.insert(ctx, p)
	case *plan.Change:
		return r.change(ctx, p)
	}
	return r.define(ctx, planned)
}
