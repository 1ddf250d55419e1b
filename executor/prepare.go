package executor

import (
	"context"
	"errors"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/engine/advisor"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/planner"
	"github.com/keyql/keyql/value"
)

// Parsing costs many times what running does, so a session keeps the trees and
// plans of the shapes it has met, within these bounds.
const (
	maxShapeBytes = 16 << 10
	maxCacheBytes = 256 << 10 // of shapes; a tree is some fifty times its shape
)

// prepared is all about a statement that rests on its shape alone.
type prepared struct {
	tree *grammar.Statement
	plan plan.Plan // nil for a statement that needs none
	// The plan holds while the table's definition and allow_scan are these.
	table     *schema.Table // nil if the plan is not to be used again
	allowScan bool
	record    *advisor.Record
}

// prepare reads the statement, and parses and plans it unless one of its shape
// has been. It returns the tree even if planning fails.
func (r *run) prepare(ctx context.Context, args []value.Value) (*prepared, error) {
	if err := r.statement.Read(r.text, args); err != nil {
		return nil, err
	}
	p := r.prepared[string(r.statement.Shape)]
	if p == nil {
		tree, err := r.statement.Tree()
		if err != nil {
			return nil, err
		}
		p = &prepared{tree: tree}
		r.keep(p)
	}
	if p.table != nil && p.allowScan == r.allowScan {
		if table, err := r.db.backend.Describe(ctx, p.table.Name); err == nil && table == p.table {
			r.record = p.record
			return p, nil
		}
	}
	return p, r.plan(ctx, p, args)
}

func (r *run) keep(p *prepared) {
	size := len(r.statement.Shape) + len(r.text.Text)/50 // the tree's names keep the text alive
	if size > maxShapeBytes {
		return
	}
	if r.preparedBytes += size; r.preparedBytes > maxCacheBytes {
		clear(r.prepared)
		r.preparedBytes = size
	}
	r.prepared[string(r.statement.Shape)] = p
}

func (r *run) plan(ctx context.Context, p *prepared, args []value.Value) error {
	var err error
	p.table, p.allowScan = nil, r.allowScan
	p.plan, err = r.planAfresh(ctx, p.tree)
	var access *plan.Access
	if err == nil {
		access = plan.AccessOf(p.plan)
	}
	wantsAnIndex := errors.Is(err, diag.ScanRequired) || errors.Is(err, diag.LSICrossPartition)
	if explain := p.tree.Explain; (access != nil || wantsAnIndex) && (explain == nil || explain.Analyze) {
		r.db.withBooks(func() { p.record = r.db.workload.Record(r.statement.Shape, r.text.Body(), args) })
		r.record = p.record
	}
	if insert, ok := p.plan.(*plan.Insert); ok && err == nil {
		p.table = insert.Table
	} else if access != nil && len(access.Warnings) == 0 { // a warning may quote the statement
		p.table = access.Table
	}
	return err
}

// planAfresh plans the statement, and does so again if a remote back end can tell more of its table.
func (r *run) planAfresh(ctx context.Context, tree *grammar.Statement) (plan.Plan, error) {
	var described, doubted string
	env := planner.Env{
		Describe: func(name string) (*schema.Table, error) {
			described = name
			return r.db.backend.Describe(ctx, name)
		},
		Tables:    func() ([]string, error) { return r.db.backend.Tables(ctx) },
		AllowScan: r.allowScan,
		Doubt:     func(table string) { doubted = table },
	}
	planned, err := planner.Plan(&r.statement, tree, env)
	if r.db.remote != nil && errors.Is(err, diag.IndexNotFound) {
		r.db.remote.Expire(described) // someone else may have just made the index
		planned, err = planner.Plan(&r.statement, tree, env)
	}
	if doubted == "" {
		return planned, err
	}
	failure := r.vet(ctx, doubted)
	if failure == nil {
		return planner.Plan(&r.statement, tree, env)
	}
	remark := "checking the indexes of " + quote.Name(doubted) + " failed: " + diag.From(failure, diag.Remote).Message
	if r.summary.Notes = append(r.summary.Notes, remark); err != nil {
		diag.From(err, diag.ScanRequired).Message += "; " + remark
	}
	return planned, err
}
