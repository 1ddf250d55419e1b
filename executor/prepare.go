package executor

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/planner"
	"github.com/keyql/keyql/value"
)

// prepared is a statement's tree and plan. It is never changed.
type prepared struct {
	tree      *grammar.Statement
	plan      plan.Plan
	table     *schema.Table // the plan holds while this is its table's definition; nil if it serves only once
	recorders recorders
}

// prepare reads the statement, and parses and plans it unless one of its shape
// has been. It returns the tree even if planning fails.
func (r *run) prepare(ctx context.Context, args []value.Value) (*prepared, error) {
	if err := r.statement.Read(r.text, args); err != nil {
		return nil, err
	}
	if r.lastShape == nil || r.lastShape.key != string(r.statement.Shape) {
		var err error
		r.lastShape, err = r.shapeOfStatement()
		if err != nil {
			return nil, err
		}
	}
	known, last := r.lastShape, &r.lastShape.keyed
	if r.settings.AllowScan {
		last = &known.scanning
	}
	if p := last.Load(); p != nil {
		if table, err := r.engine.Describe(ctx, p.table.Name); err == nil && table == p.table {
			return p, nil
		}
	}
	p, err := r.plan(ctx, known)
	if p.table != nil {
		last.Store(p)
	}
	return p, err
}

func (r *run) plan(ctx context.Context, known *shape) (*prepared, error) {
	p := &prepared{tree: known.tree}
	vetting, err := r.engine.Plan(ctx, func(catalog *engine.Catalog) (err error) {
		env := planner.Env{
			Describe: catalog.Describe, Tables: catalog.Tables,
			Doubt: catalog.Doubt, AllowScan: r.settings.AllowScan, Calc: &r.calc,
		}
		p.plan, err = planner.Plan(&r.statement, p.tree, env)
		return err
	})
	r.noteVetting(vetting, err)
	if errors.Is(err, diag.ScanRequired) || errors.Is(err, diag.LSICrossPartition) {
		r.recordRefused(ctx, known)
	}
	if err != nil {
		return p, err
	}
	p.table = reusableWith(p.plan)
	p.recorders = r.recordersOf(known, p.plan)
	return p, nil
}

// noteVetting tells of a check of a remote table's indexes, whose units are not the statement's own.
func (r *run) noteVetting(vetting engine.Vetting, planErr error) {
	if vetting.ReadUnits > 0 {
		note := fmt.Sprintf("%s RCU more, once, to check the indexes of %s",
			capacity.Decimal(vetting.ReadUnits), quote.Name(vetting.Table))
		r.summary.Notes = append(r.summary.Notes, note)
	}
	if vetting.Err == nil {
		return
	}
	remark := "checking the indexes of " + quote.Name(vetting.Table) + " failed: " +
		diag.From(vetting.Err, diag.Remote).Message
	r.summary.Notes = append(r.summary.Notes, remark)
	if planErr != nil {
		diag.From(planErr, diag.ScanRequired).Message += "; " + remark
	}
}

// reusableWith returns the one table whose definition a plan rests on, or nil if the plan cannot be used again.
func reusableWith(planned plan.Plan) *schema.Table {
	if common := planned.Shared(); common.OneOff || len(common.Warnings) > 0 { // a warning may quote the statement
		return nil
	}
	switch p := planned.(type) {
	case *plan.Insert:
		if p.Select == nil {
			return p.Table
		}
	case *plan.Select:
		if p.Access != nil {
			return p.Access.Table
		}
	case *plan.Change:
		return p.Table
	}
	return nil
}

// maxShapeBytes is the largest shape whose tree and plan a database keeps.
const maxShapeBytes = 16 << 10

// shape is all about a statement that does not rest on its values. Sessions share it.
type shape struct {
	key  string
	tree *grammar.Statement
	// The last plan that can be used again: of sessions that have allow_scan, and of the others.
	scanning, keyed atomic.Pointer[prepared]
}

// shapeOfStatement parses the statement that has been read, unless one of its shape has been.
func (r *run) shapeOfStatement() (*shape, error) {
	if known := r.db.shapes.Find(string(r.statement.Shape)); known != nil {
		return known, nil
	}
	tree, err := r.statement.Tree()
	if err != nil {
		return nil, err
	}
	parsed := &shape{key: string(r.statement.Shape), tree: tree}
	const treeTimesShape = 50
	textKeptAlive := len(r.text.Text) / treeTimesShape // by the tree's names
	if size := len(parsed.key) + textKeptAlive; size <= maxShapeBytes {
		r.db.shapes.Keep(parsed.key, parsed, size)
	}
	return parsed, nil
}
