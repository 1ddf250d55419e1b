package executor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor/internal/inspect"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
)

// mayChangeNow refuses a change that cannot wait for a COMMIT.
func (r *run) mayChangeNow(what string) error {
	if err := r.engine.CheckWritable(); err != nil {
		return err
	}
	return r.outsideTransaction(what)
}

// changeSchema makes a change of schema, if one may be made now, and points its error at a name.
func (r *run) changeSchema(name source.Span, change func() error) error {
	if err := r.mayChangeNow("a change of schema"); err != nil {
		return err
	}
	return source.At(name, change())
}

func (r *run) leaveAsItIs(p *plan.Nothing) error {
	r.summary.Message = p.Reason
	if p.Declared != nil {
		r.engine.Declare(p.Declared)
	}
	return nil
}

func (r *run) setOptions(ctx context.Context, p *plan.SetOptions) error {
	r.summary.Message = "changed the options of table " + quote.Name(p.Table)
	return r.withSpinner("changing the options", func() error { return r.engine.SetOptions(ctx, p.Table, p.Change) })
}

func (r *run) setThroughput(ctx context.Context, p *plan.SetThroughput) error {
	r.summary.Message = fault.Owner{Table: p.Table, Index: p.Index}.String() + " is now " +
		inspect.Billing(p.Throughput)
	return r.withSpinner("changing the throughput", func() error {
		return r.engine.SetThroughput(ctx, p.Table, p.Index, p.Throughput)
	})
}

func (r *run) setPromise(ctx context.Context, p *plan.SetPromise) error {
	if p.Drop {
		r.summary.Message = fmt.Sprintf("table %s does not promise %s", quote.Name(p.Table), p.Promise)
		return r.engine.DropPromise(ctx, p.Table, p.Promise)
	}
	r.summary.Message = fmt.Sprintf("table %s promises %s", quote.Name(p.Table), p.Promise)
	if err := r.engine.MakePromise(ctx, p.Table, p.Promise); err != nil {
		return err
	}
	switch {
	case !r.engine.IsRemote(): // it has just been tested
	case p.Rely:
		r.engine.Trust(p.Table, p.Promise)
		r.summary.Notes = []string{"on your word, for this run; CHECK TABLE tests it"}
	default:
		r.summary.Notes = []string{"for this run; it is tested before a query relies on it"}
	}
	return nil
}

func withIndexes(table *schema.Table) string {
	var parts []string
	if n := len(table.LocalIndexes()); n > 0 {
		parts = append(parts, quote.Count(n, "local index"))
	}
	if n := len(table.GlobalIndexes()); n > 0 {
		parts = append(parts, quote.Count(n, "global index"))
	}
	if len(parts) == 0 {
		return ""
	}
	return " with " + strings.Join(parts, " and ")
}

func (r *run) createTable(ctx context.Context, table *schema.Table) error {
	r.summary.Message = "created " + table.Owner(nil).String() + withIndexes(table)
	return r.withSpinner("creating the table", func() error { return r.engine.CreateTable(ctx, table) })
}

// checkExported keeps the items of a table whose EXPORT has just failed.
// A paste at the prompt goes on after an error, and so does --keep-going.
func (r *run) checkExported(table, undone string) error {
	if r.failedExport == "" || table != r.failedExport {
		return nil
	}
	return diag.New(diag.Cancelled, "table %s was not %s, because the EXPORT just before it failed",
		quote.Name(table), undone).
		WithHint("mend the EXPORT first, or the items would be lost")
}

func (r *run) truncate(ctx context.Context, p *plan.Truncate) error {
	table := quote.Name(p.Table.Text)
	if r.engine.IsRemote() {
		return diag.New(diag.Unsupported, "TRUNCATE is not supported on DynamoDB, which deletes items one by one").
			WithHint("DELETE FROM %s ALLOW SCAN does that, and pays for each", table)
	}
	if err := cmp.Or(r.mayChangeNow("TRUNCATE"), r.checkExported(p.Table.Text, "emptied")); err != nil {
		return err
	}

	removed, err := r.engine.Simulator().Truncate(ctx, p.Table.Text)
	if err != nil {
		return source.At(p.Table.Span, err)
	}
	r.summary.Count = removed
	r.summary.Message = "removed " + quote.Count(removed, "item") + " from table " + table
	return nil
}

func (r *run) dropTable(ctx context.Context, table string) error {
	if err := r.checkExported(table, "dropped"); err != nil {
		return err
	}
	if err := r.confirm("Drop table " + quote.Name(table) + " and all its items"); err != nil {
		return err
	}
	if err := r.withSpinner("dropping the table", func() error { return r.engine.DropTable(ctx, table) }); err != nil {
		return err
	}
	r.summary.Message = "dropped table " + quote.Name(table)
	return nil
}

func (r *run) dropIndex(ctx context.Context, p *plan.DropIndex) error {
	owner := "global index " + quote.Name(p.Index)
	if err := r.confirm("Drop " + owner + " of table " + quote.Name(p.Table)); err != nil {
		return err
	}
	if err := r.withSpinner("dropping the index",
		func() error { return r.engine.DropIndex(ctx, p.Table, p.Index) }); err != nil {
		return err
	}
	r.summary.Message = "dropped " + owner
	return nil
}

func (r *run) createIndex(ctx context.Context, p *plan.CreateIndex) error {
	var census *backend.Census
	err := r.withSpinner("creating the index", func() (err error) {
		census, err = r.engine.CreateIndex(ctx, p.Table, p.Index, r.usage())
		return err
	})
	if err == nil && p.Rely {
		r.engine.Trust(p.Table, schema.Promise{KeysTogether: p.Index.Name})
	}
	if err == nil {
		err = r.engine.AwaitBackfill(ctx, p.Table, r.client.Progress)
	}
	if err != nil {
		return err
	}
	r.summary.Message = "created global index " + quote.Name(p.Index.Name)
	if census != nil {
		r.summary.Message += backfilled(census)
	}
	if table, err := r.engine.Describe(ctx, p.Table); err == nil {
		if ix := table.Index(p.Index.Name); ix != nil && table.StateOf(ix).Status != schema.Active {
			r.summary.Notes = []string{table.StateOf(ix).Status.String() + " until its backfill ends"}
		}
		if promise := (schema.Promise{KeysTogether: p.Index.Name}); slices.Contains(table.Broken, promise) {
			r.summary.Warnings = append(r.summary.Warnings,
				"some items break "+promise.String()+", so no query relies on it")
		}
	}
	return nil
}

func backfilled(census *backend.Census) string {
	var reasons []string
	if census.MissingKey > 0 {
		reasons = append(reasons, quote.Count(census.MissingKey, "item")+" without its key")
	}
	if census.InvalidKey > 0 {
		reasons = append(reasons, quote.Count(census.InvalidKey, "item")+" with a key of the wrong type or size")
	}
	text := " with " + quote.Count(census.Entries, "entry")
	if reasons != nil {
		text += "; left out " + strings.Join(reasons, " and ")
	}
	return text
}
