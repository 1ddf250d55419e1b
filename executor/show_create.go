package executor

import (
	"context"

	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/plan"
)

func (r *run) showCreate(ctx context.Context, p *plan.ShowCreate) error {
	format := p.Format
	if p.Index != "" {
		return r.showCreateIndex(ctx, p)
	}
	table, err := r.tableWithOptions(ctx, p.Table)
	if err != nil {
		return err
	}
	definition := table.SQL() + ";"
	if format != "" {
		definition, err = model.Write(&table.Definition, format)
		if err != nil {
			return err
		}
	}
	r.summary.Warnings = append(r.summary.Warnings, model.LeftOut(table, format)...)
	return r.document("definition", definition)
}

func (r *run) showCreateIndex(ctx context.Context, p *plan.ShowCreate) error {
	format := p.Format
	table, err := r.table(ctx, p.Table)
	if err != nil {
		return err
	}
	index, err := table.FindIndex(p.Index)
	if err != nil {
		return err
	}
	definition, err := model.WriteIndex(&table.Definition, index, format)
	if err != nil {
		return err
	}
	r.summary.Warnings = append(r.summary.Warnings, model.IndexWarnings(&table.Definition, index, format)...)
	return r.document("definition", definition)
}
