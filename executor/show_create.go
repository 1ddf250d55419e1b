package executor

import (
	"context"
	"strings"

	"github.com/keyql/keyql/grammar"
	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/planner"
)

func (r *run) showCreate(ctx context.Context, show *grammar.ShowCreate) error {
	format := strings.ToLower(show.Format)
	if show.Index != nil {
		return r.showCreateIndex(ctx, show, format)
	}
	table, err := r.tableWithOptions(ctx, *show.Table)
	if err != nil {
		return err
	}
	definition := table.SQL() + ";"
	if format != "" {
		definition, err = model.Write(table, format)
		if err != nil {
			return err
		}
	}
	r.summary.Warnings = append(r.summary.Warnings, model.LeftOut(table, format)...)
	return r.document("definition", definition)
}

func (r *run) showCreateIndex(ctx context.Context, show *grammar.ShowCreate, format string) error {
	table, index, err := planner.ShownIndex(&r.statement, show, planner.Env{
		Describe: func(table string) (*schema.Table, error) { return r.engine.Describe(ctx, table) },
		Tables:   func() ([]string, error) { return r.engine.Tables(ctx) },
	})
	if err != nil {
		return err
	}
	definition, err := model.WriteIndex(table, index, format)
	if err != nil {
		return err
	}
	r.summary.Warnings = append(r.summary.Warnings, model.IndexWarnings(table, index, format)...)
	return r.document("definition", definition)
}
