package executor

import (
	"context"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/quote"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
)

func (r *run) importModel(ctx context.Context, tree *grammar.Import) error {
	if err := r.mayChangeNow("IMPORT MODEL"); err != nil {
		return err
	}
	if tree.Format != nil || tree.Columns != nil || tree.Delimiter != nil || tree.Replace {
		return diag.New(diag.Syntax, "IMPORT MODEL takes only a file; FORMAT, COLUMNS, DELIMITER and REPLACE are for IMPORT INTO")
	}
	from, err := r.file(&tree.File)
	if err != nil {
		return err
	}
	m, err := model.Read(from.path)
	if err != nil {
		return source.At(from.span, from.blame(err))
	}
	if err := r.checkRoomFor(ctx, m.Tables); err != nil {
		return source.At(from.span, err)
	}
	r.summary.Verb = "imported"
	if made, err := r.createAll(ctx, m.Tables); err != nil {
		return source.At(from.span, r.undoImport(ctx, made, err))
	}
	created := make([]string, len(m.Tables))
	for i, t := range m.Tables {
		created[i] = t.Definition.Owner(nil) + withIndexes(t.Definition)
	}
	r.summary.Message, r.summary.Warnings = "created "+strings.Join(created, ", "), m.Warnings
	if r.summary.Count > 0 {
		r.summary.Message += "; imported " + quote.Count(r.summary.Count, "item")
	}
	return nil
}

// checkRoomFor finds, before any table is made, the refusals that need no attempt.
func (r *run) checkRoomFor(ctx context.Context, tables []model.Table) error {
	existing, err := r.db.backend.Tables(ctx)
	if err != nil {
		return err
	}
	for _, t := range tables {
		if name := t.Definition.Name; slices.Contains(existing, name) {
			return diag.From(schema.TableExists(name), diag.TableExists).
				WithHint("to replace it, first: DROP TABLE %s;", quote.Name(name))
		}
		if r.db.simulator != nil {
			if err := t.Definition.CheckGlobalQuota(r.db.simulator.Simulation().GSIQuota); err != nil {
				return err
			}
		}
	}
	return nil
}

// createAll makes and fills the tables. It returns the names of those it made, also with an error.
func (r *run) createAll(ctx context.Context, tables []model.Table) (made []string, err error) {
	for _, t := range tables {
		if err := r.db.backend.CreateTable(ctx, t.Definition); err != nil {
			return made, err
		}
		made = append(made, t.Definition.Name)
		if err := r.fill(ctx, t); err != nil {
			return made, err
		}
	}
	return made, nil
}

// undoImport drops what a failed import made, and returns its error with the names
// of any tables that remain. On DynamoDB they all do, since others may be using them.
func (r *run) undoImport(ctx context.Context, made []string, cause error) error {
	if r.db.remote == nil {
		r.summary.Count, r.summary.Units = 0, nil
		made = slices.DeleteFunc(made, func(name string) bool {
			return r.db.backend.DropTable(context.WithoutCancel(ctx), name) == nil
		})
	}
	if len(made) == 0 {
		return cause
	}
	told := *diag.From(r.halfDone(ctx, cause), diag.IO)
	told.Message += "; these new tables remain: " + quote.Names(made)
	return &told
}

func (r *run) fill(ctx context.Context, t model.Table) error {
	table, err := r.db.backend.Describe(ctx, t.Definition.Name)
	if err != nil {
		return err
	}
	stored, err := r.db.backend.Load(ctx, &backend.Load{Table: table, Rows: func(yield func(backend.Row, error) bool) {
		for _, item := range t.Items {
			if !yield(backend.Row{Item: item}, nil) {
				return
			}
		}
	}}, r.usage())
	r.summary.Count += stored
	return err
}
