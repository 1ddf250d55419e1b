package executor

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

func (r *run) importModel(ctx context.Context, p *plan.ImportModel) error {
	if err := r.mayChangeNow("IMPORT MODEL"); err != nil {
		return err
	}
	from, err := r.file(p.From)
	if err != nil {
		return err
	}
	m, err := model.Read(ctx, from.path, p.Given...)
	if err != nil {
		return source.At(from.span, from.blame(err))
	}
	r.summary.Verb = "imported"
	if err := r.createAll(ctx, m.Tables); err != nil {
		return source.At(from.span, err)
	}
	created := make([]string, len(m.Tables))
	for i, t := range m.Tables {
		created[i] = t.Definition.Owner(nil).String() + withIndexes(&schema.Table{Definition: t.Definition})
	}
	r.summary.Message = "created " + strings.Join(created, ", ")
	r.summary.Warnings = m.Warnings
	if r.engine.IsRemote() {
		r.summary.Warnings = append(r.summary.Warnings, remoteWarnings(m.Tables)...)
	}
	if r.summary.Count > 0 {
		r.summary.Message += "; imported " + quote.Count(r.summary.Count, "item")
	}
	return nil
}

// remoteWarnings tells what DynamoDB is not given of some tables.
func remoteWarnings(tables []model.Table) (warnings []string) {
	isResource := func(t model.Table) bool { return t.Definition.Options.Resource != schema.Resource{} }
	if slices.ContainsFunc(tables, isResource) {
		warnings = append(warnings,
			"DynamoDB does not keep a resource's id, type, policies or lifecycle, so only this run can write it back")
	}
	if slices.ContainsFunc(tables, func(t model.Table) bool { return len(t.Definition.Options.Replicas) > 0 }) {
		warnings = append(warnings, "keyql makes no replicas, so the tables are in this Region alone")
	}
	return warnings
}

// createAll makes and fills the tables: on the embedded store all or none, on DynamoDB one by one.
func (r *run) createAll(ctx context.Context, tables []model.Table) error {
	existing, err := r.engine.Tables(ctx)
	if err != nil && !errors.Is(err, fault.ErrDenied) { // then creating a table shows whether it exists
		return err
	}
	loads := make([]backend.Load, len(tables))
	for i, t := range tables {
		if name := t.Definition.Name; slices.Contains(existing, name) {
			return diag.From(schema.TableExists(name), diag.TableExists).
				WithHint("give the table another name in the model, or import it into another database")
		}
		loads[i] = backend.Load{Table: &schema.Table{Definition: t.Definition}, Rows: rowsOf(t.Items)}
	}
	if !r.engine.IsRemote() {
		r.summary.Count, err = r.engine.Simulator().CreateAll(ctx, loads, r.usage())
		return err
	}
	var made []string
	for i := range loads {
		load := &loads[i]
		err = r.createTable(ctx, load.Table.WithoutReplicas())
		if err == nil {
			made = append(made, load.Table.Name)
			err = r.fill(ctx, load)
		}
		if err != nil && len(made) == 0 {
			return err
		}
		if err != nil {
			finish := func() string { return toFinish(restOfModel(tables[i:], load, len(made) > i)) }
			told := *diag.From(r.halfDone(ctx, err, load.Table, leftOf(load.Unfinished).unknown, finish), diag.Remote)
			told.Message += "; these new tables remain: " + quote.Names(made)
			return &told
		}
	}
	return nil
}

// restOfModel returns the statements that make and fill some tables. The load is that of the first, which may exist.
func restOfModel(tables []model.Table, load *backend.Load, exists bool) (statements []string) {
	left := leftOf(load.Unfinished)
	left.unsent = append(left.unsent, tables[0].Items[load.Taken:]...)
	for i, t := range tables {
		table := &schema.Table{Definition: t.Definition}
		if i > 0 {
			left = remainder{unsent: t.Items}
		}
		if i > 0 || !exists {
			statements = append(statements, table.WithoutReplicas().SQL()+";")
		}
		statements = append(statements, putting{table: table}.rest(left)...)
	}
	return statements
}

func (r *run) fill(ctx context.Context, load *backend.Load) error {
	table, err := r.engine.Describe(ctx, load.Table.Name)
	if err != nil {
		return err
	}
	load.Table = table
	stored, err := r.engine.Load(ctx, load, r.usage())
	r.summary.Count += stored
	return err
}

func rowsOf(items []value.Item) iter.Seq2[backend.Row, error] {
	return func(yield func(backend.Row, error) bool) {
		for _, item := range items {
			if !yield(backend.Row{Item: item}, nil) {
				return
			}
		}
	}
}
