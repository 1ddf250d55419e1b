package executor

import (
	"context"
	"errors"
	"fmt"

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
	plan      plan.Plan     // nil for a statement that needs none
	table     *schema.Table // the plan holds while this is its table's definition; nil if it serves only once
	recorders recorders
}

// prepare reads the statement, and parses and plans it unless one of its shape
// has been. It returns the tree even if planning fails.
func (r *run) prepare(ctx context.Context, args []value.Value) (*prepared, error) {
	if err := r.statement.Read(r.text, args); err != nil {
		return nil, err
	}
	r.shapeKey = r.statement.AppendLooseShape(r.shapeKey[:0])
	if r.lastShape == nil || r.lastShape.key != string(r.shapeKey) {
		var err error
		r.lastShape, err = r.shapeOfStatement()
		if err != nil {
			return nil, err
		}
	}
	if tree := r.lastShape.tree; r.exportsDesign(tree.Export) {
		return &prepared{tree: tree}, nil
	}
	known, last := r.lastShape, &r.lastShape.keyed
	if r.allowScan {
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
		env := planner.Env{Describe: catalog.Describe, Tables: catalog.Tables, Doubt: catalog.Doubt, AllowScan: r.allowScan, Calc: &r.calc}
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
		note := fmt.Sprintf("%s RCU more, once, to check the indexes of %s", capacity.Decimal(vetting.ReadUnits), quote.Name(vetting.Table))
		r.summary.Notes = append(r.summary.Notes, note)
	}
	if vetting.Err == nil {
		return
	}
	remark := "checking the indexes of " + quote.Name(vetting.Table) + " failed: " + diag.From(vetting.Err, diag.Remote).Message
	r.summary.Notes = append(r.summary.Notes, remark)
	if planErr != nil {
		diag.From(planErr, diag.ScanRequired).Message += "; " + remark
	}
}

// reusableWith returns the one table whose definition a plan rests on, or nil if the plan cannot be used again.
func reusableWith(planned plan.Plan) *schema.Table {
	common := plan.CommonOf(planned)
	if common == nil || common.OneOff || len(common.Warnings) > 0 { // a warning may quote the statement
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
