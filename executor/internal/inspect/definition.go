package inspect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/help"
	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
)

func findTable(ctx context.Context, e *engine.Engine, name plan.Name) (*schema.Table, error) {
	table, err := e.Describe(ctx, name.Text)
	return table, source.At(name.Span, err)
}

// findTableWithOptions adds what takes more requests on DynamoDB. A caller who may not make those gets a warning.
func findTableWithOptions(ctx context.Context, e *engine.Engine, name plan.Name) (*schema.Table, []string, error) {
	table, err := findTable(ctx, e, name)
	if err != nil {
		return nil, nil, err
	}
	whole := *table
	whole.Options, err = e.Options(ctx, table.Name)
	if errors.Is(err, fault.ErrDenied) {
		warning := "left out the options that you may not read: " + diag.From(err, diag.Remote).Message
		return &whole, []string{warning}, nil
	}
	return &whole, nil, source.At(name.Span, err)
}

// Describe is DESCRIBE.
func Describe(ctx context.Context, e *engine.Engine, p *plan.Describe) (*report.Listing, error) {
	t, warnings, err := findTableWithOptions(ctx, e, p.Table)
	if err != nil {
		return nil, err
	}
	l := report.NewListing(report.Grid, "kind", "name", "detail")
	l.Warnings = warnings
	add := func(kind, name, detail string) {
		l.Add(report.Text("kind", kind), report.Text("name", name), report.Text("detail", detail))
	}
	add("table", t.Name, Billing(t.Throughput))
	roles := []string{", partition key", ", sort key"}
	for _, a := range t.TypedAttributes() {
		detail := a.Kind.String()
		if at := t.Key.Position(a.Name); at >= 0 {
			detail += roles[at]
		}
		add("attribute", a.Name, detail)
	}
	for _, ix := range t.Indexes {
		detail := ix.Kind() + " " + t.IndexSQL(&ix)
		if t.StateOf(&ix).Status != schema.Active {
			detail += ", " + t.StateOf(&ix).Status.String()
		}
		add("index", ix.Name, detail)
	}
	for _, promise := range t.Promises() {
		detail := promise.String()
		switch {
		case slices.Contains(t.Broken, promise):
			detail += ", broken"
		case slices.Contains(t.Untested, promise):
			detail += ", untested"
		case t.Live && slices.Contains(t.Trusted, promise):
			detail += ", on trust"
		}
		add("promise", cmp.Or(promise.NotNull, promise.KeysTogether), detail)
	}
	for _, option := range t.Options.List() {
		add("option", option.Name, option.Value)
	}
	add("quota", "local indexes", fmt.Sprintf("%d of %d", len(t.LocalIndexes()), schema.LocalQuota))
	add("quota", "global indexes", fmt.Sprintf("%d of %d", len(t.GlobalIndexes()), e.Simulation().GSIQuota))
	add("quota", "projected attributes", fmt.Sprintf("%d of %d", t.ProjectedCount(), schema.ProjectedQuota))
	return l, nil
}

// ShowCreate is SHOW CREATE TABLE and SHOW CREATE INDEX.
func ShowCreate(
	ctx context.Context, e *engine.Engine, p *plan.ShowCreate, imported []model.Model,
) (*report.Listing, error) {
	if p.Index != "" {
		return showCreateIndex(ctx, e, p)
	}
	table, warnings, err := findTableWithOptions(ctx, e, p.Table)
	if err != nil {
		return nil, err
	}
	definition := table.SQL() + ";"
	if p.Format != "" {
		var risks []string
		definition, risks, err = writeDefinition(table.Definition, p.Format, imported)
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, risks...)
	}
	return document("definition", definition, append(warnings, model.LeftOut(table, p.Format)...)), nil
}

func showCreateIndex(ctx context.Context, e *engine.Engine, p *plan.ShowCreate) (*report.Listing, error) {
	table, err := findTable(ctx, e, p.Table)
	if err != nil {
		return nil, err
	}
	index, err := table.FindIndex(p.Index)
	if err != nil {
		return nil, err
	}
	definition, err := model.WriteIndex(&table.Definition, index, p.Format)
	if err != nil {
		return nil, err
	}
	return document("definition", definition, model.IndexWarnings(&table.Definition, index, p.Format)), nil
}

// Help is HELP.
func Help(p *plan.Help) (*report.Listing, error) {
	text, err := help.Topic(p.Topic)
	if err != nil {
		return nil, err
	}
	return document("help", text, nil), nil
}

// document returns text that is shown as it is.
func document(column, text string, warnings []string) *report.Listing {
	l := report.NewListing(report.Document, column)
	l.Add(report.Text(column, text))
	l.Warnings = warnings
	return l
}
