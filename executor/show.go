package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/help"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
)

func (r *run) list(ctx context.Context, p *plan.List) error {
	tables, err := r.sizedTables(ctx, p.Only)
	if r.engine.IsRemote() && p.What != plan.Capacity {
		r.summary.Notes = []string{"DynamoDB renews its counts of items and bytes about every six hours"}
	}
	switch {
	case err != nil:
		return err
	case p.What == plan.Tables:
		return r.send(listTables(tables))
	case p.What == plan.Indexes:
		return r.send(listIndexes(tables))
	case p.What == plan.Capacity:
		return r.showCapacity(tables)
	default:
		return r.showCost(tables)
	}
}

func (r *run) table(ctx context.Context, name plan.Name) (*schema.Table, error) {
	table, err := r.engine.Describe(ctx, name.Text)
	return table, source.At(name.Span, err)
}

// tableWithOptions is table, with what takes more requests on DynamoDB. A caller who may not make those gets a warning.
func (r *run) tableWithOptions(ctx context.Context, name plan.Name) (*schema.Table, error) {
	table, err := r.table(ctx, name)
	if err != nil {
		return nil, err
	}
	whole := *table
	whole.Options, err = r.engine.Options(ctx, table.Name)
	if errors.Is(err, fault.ErrDenied) {
		r.summary.Warnings = append(r.summary.Warnings, "left out the options that you may not read: "+diag.From(err, diag.Remote).Message)
		err = nil
	}
	return &whole, source.At(name.Span, err)
}

// sizedTable is a definition, with the size of each index by name and of the table under "".
type sizedTable struct {
	*schema.Table
	sizes map[string]backend.Size
}

// sizedTables returns the named table or, if there is no name, all of them.
func (r *run) sizedTables(ctx context.Context, only *plan.Name) ([]sizedTable, error) {
	var names, denied []string
	var err error
	if only != nil {
		names = []string{only.Text}
		_, err = r.table(ctx, *only)
	} else {
		names, err = r.engine.Tables(ctx)
	}
	var tables []sizedTable
	for i := 0; i < len(names) && err == nil; i++ {
		var t sizedTable
		t.sizes, err = r.engine.Sizes(ctx, names[i])
		if err == nil {
			t.Table, err = r.engine.Describe(ctx, names[i])
		}
		switch {
		case err == nil:
			tables = append(tables, t)
		case only == nil && errors.Is(err, diag.TableNotFound):
			err = nil // someone has dropped it since it was listed
		case only == nil && errors.Is(err, fault.ErrDenied):
			denied = append(denied, names[i])
			err = nil
		}
	}
	if denied != nil {
		r.summary.Warnings = []string{fmt.Sprintf("left out %s that you may not describe: %.200s", quote.Count(len(denied), "table"), quote.Names(denied))}
	}
	return tables, err
}

func nameList(attributes []schema.Attribute) string {
	return strings.Join(schema.Names(attributes), ", ")
}

func listTables(tables []sizedTable) *listing {
	l := newListing(report.Grid, "table", "partition_key", "sort_key", "billing", "items", "bytes")
	for _, t := range tables {
		l.add(text("table", t.Name), text("partition_key", nameList(t.Key.Partition())), text("sort_key", nameList(t.Key.Sort())),
			text("billing", billing(t.Throughput)), count("items", t.sizes[""].Items), count("bytes", t.sizes[""].Bytes))
	}
	return l
}

func listIndexes(tables []sizedTable) *listing {
	l := newListing(report.Grid, "table", "index", "kind", "partition_key", "sort_key", "projection", "status", "items", "bytes")
	for _, t := range tables {
		for _, ix := range t.Indexes {
			kind := "GSI"
			if ix.Local {
				kind = "LSI"
			}
			l.add(text("table", t.Name), text("index", ix.Name), text("kind", kind),
				text("partition_key", nameList(ix.Key.Partition())), text("sort_key", nameList(ix.Key.Sort())),
				text("projection", ix.Projection.String()), text("status", t.StateOf(&ix).Status.String()),
				count("items", t.sizes[ix.Name].Items), count("bytes", t.sizes[ix.Name].Bytes))
		}
	}
	return l
}

func (r *run) describe(ctx context.Context, name plan.Name) error {
	t, err := r.tableWithOptions(ctx, name)
	if err != nil {
		return err
	}
	l := newListing(report.Grid, "kind", "name", "detail")
	add := func(kind, name, detail string) { l.add(text("kind", kind), text("name", name), text("detail", detail)) }
	add("table", t.Name, billing(t.Throughput))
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
	for _, option := range t.Options.SQL() {
		name, setting, _ := strings.Cut(option, " = ")
		add("option", name, setting)
	}
	add("quota", "local indexes", fmt.Sprintf("%d of %d", len(t.LocalIndexes()), schema.LocalQuota))
	add("quota", "global indexes", fmt.Sprintf("%d of %d", len(t.GlobalIndexes()), r.settings().GSIQuota))
	add("quota", "projected attributes", fmt.Sprintf("%d of %d", t.ProjectedCount(), schema.ProjectedQuota))
	return r.send(l)
}

func (r *run) check(ctx context.Context, name plan.Name) error {
	checks, err := r.engine.Check(ctx, name.Text, r.usage())
	if err != nil {
		return source.At(name.Span, err)
	}
	l := newListing(report.Grid, "index", "ok", "entries", "missing_key", "invalid_key", "broken_promise")
	for _, c := range checks {
		l.add(text("index", c.Index), flag("ok", c.OK), count("entries", c.Entries),
			count("missing_key", c.MissingKey), count("invalid_key", c.InvalidKey), count("broken_promise", c.BrokenPromise))
	}
	return r.send(l)
}

func (r *run) help(p *plan.Help) error {
	text, err := help.Topic(p.Topic)
	if err != nil {
		return err
	}
	return r.document("help", text)
}
