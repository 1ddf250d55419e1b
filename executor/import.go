package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor/internal/resume"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/fileerror"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

func (r *run) importItems(ctx context.Context, p *plan.Import) error {
	if err := r.mayChangeNow("IMPORT"); err != nil {
		return err
	}
	from, err := r.files(p.From)
	if err != nil {
		return err
	}
	options := datafile.Options{
		Format: p.Format, Columns: p.Columns, Dates: p.Dates, Delimiter: p.Delimiter,
		Decimal: p.Decimal, Table: p.Table,
	}
	options.ReadingAhead = r.progressOf(ctx, "examining", from)
	reader, err := datafile.OpenSeries(from.path, options)
	if err != nil {
		return cmp.Or(ctx.Err(), from.locate(err))
	}
	defer reader.Close()

	r.summary.Verb = "imported"
	load := &backend.Load{Table: p.Table, Replace: p.Replace, PassOver: p.PassOver, MaxBytes: importLimit(reader)}
	offered := 0
	load.Rows = rowsAfter(p.Skip, r.rowsIn(ctx, reader, from), &offered)
	r.summary.Count, err = r.engine.Load(ctx, load, r.usage())
	reader.Close()
	r.summary.Notes, r.summary.Warnings = reader.Remarks()
	if overwritten := reader.Rows() - r.summary.Count; err == nil && overwritten > 0 {
		r.summary.Notes = append(r.summary.Notes, "later rows replaced "+quote.Count(overwritten, "row"))
	}
	if bad, ok := errors.AsType[*backend.ItemError](err); ok {
		err = source.At(from.span, atLine(bad, reader))
	}
	if err != nil {
		return from.locate(r.partlyWritten(ctx, err, p.Table, resume.OfLoad(load.Unfinished).Unknown, func() string {
			return resume.Import(p, load)
		}))
	}
	r.notePassedOver(p.PassOver, offered)
	return nil
}

// atLine names the file and the line in an error about an item, and those of an earlier item with its key.
func atLine(bad *backend.ItemError, reader *datafile.Series) error {
	located := *diag.From(bad.Err, diag.Import)
	name, line := reader.Locate(bad.Position)
	if cause := fault.Of(bad.Err); cause != nil && cause.Reason == fault.KeyTaken && cause.Actual > 0 {
		earlierName, earlierLine := reader.Locate(int(cause.Actual))
		earlier := fmt.Sprintf("line %d", earlierLine)
		if earlierName != name {
			earlier += " of " + earlierName
		}
		located.Message = fmt.Sprintf("%s has the same key, %.200s", earlier, cause.Value)
	}
	located.Message = fmt.Sprintf("%s:%d: %s", name, line, located.Message)
	return &located
}

// importLimit bounds what a small file can make the embedded store hold, as by a huge name in its header.
func importLimit(reader *datafile.Series) int64 {
	const least, timesTheFile = 128 << 20, 200
	if _, size := reader.Progress(); size > 0 {
		return max(least, timesTheFile*size)
	}
	return 0
}

// progressOf returns a function that shows how far a file has been read, and fails once ctx has ended.
func (r *run) progressOf(ctx context.Context, verb string, f file) func(done, total int64) error {
	task := verb + " " + filepath.Base(f.name)
	return func(done, total int64) error {
		r.client.Progress(report.Progress{Task: task, Done: done, Total: total, Bytes: true})
		return ctx.Err()
	}
}

func (r *run) rowsIn(ctx context.Context, reader *datafile.Series, from file) iter.Seq2[backend.Row, error] {
	const rowsBetweenReports = 256
	return func(yield func(backend.Row, error) bool) {
		showProgress := r.progressOf(ctx, "importing", from)
		for n := 0; ; n++ {
			item, line, err := reader.Next()
			if errors.Is(err, io.EOF) {
				r.client.Progress(report.Progress{Task: "storing the items", Done: int64(n)})
				return
			}
			if err == nil && n%rowsBetweenReports == 0 {
				err = showProgress(reader.Progress())
			}
			if !yield(backend.Row{Item: item, Line: line}, err) || err != nil {
				return
			}
		}
	}
}

// rowsAfter leaves out the first rows, and counts the others.
func rowsAfter(passed int, rows iter.Seq2[backend.Row, error], count *int) iter.Seq2[backend.Row, error] {
	return func(yield func(backend.Row, error) bool) {
		for row, err := range rows {
			if err == nil && passed > 0 {
				passed--
				continue
			}
			*count++
			if !yield(row, err) {
				return
			}
		}
	}
}

func (r *run) importModel(ctx context.Context, p *plan.ImportModel) error {
	if err := r.mayChangeNow("IMPORT MODEL"); err != nil {
		return err
	}
	from, err := r.file(p.From)
	if err != nil {
		return err
	}
	varFiles, err := r.varFiles(p.VarFiles, from)
	if err != nil {
		return err
	}
	m, err := model.Read(ctx, from.path, model.Options{
		Given: p.Given, VarFiles: varFiles, Lasting: r.engine.IsPersistent() && !r.engine.IsRemote(),
	})
	if err != nil {
		return source.At(from.span, from.locate(err))
	}
	if varFiles != nil && m.Format != model.Terraform {
		m.Warnings = append(m.Warnings, "ignored var_file, which is only for Terraform")
	}
	r.summary.Verb = "imported"
	if err := r.createAll(ctx, m.Tables); err != nil {
		return source.At(from.span, err)
	}
	created := make([]string, len(m.Tables))
	for i, t := range m.Tables {
		created[i] = t.Definition.Owner(nil).String() + withIndexes(&schema.Table{Definition: t.Definition})
	}
	r.remember(*m)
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

// varFiles returns the paths of Terraform's files of variables. Each is found as any file is or, failing that,
// from the module's folder, as Terraform would find it.
func (r *run) varFiles(names []plan.Name, module file) (paths []string, err error) {
	folder := module.path
	if info, err := os.Stat(folder); err != nil || !info.IsDir() {
		folder = filepath.Dir(folder)
	}
	for _, name := range names {
		f, err := r.file(name)
		if err != nil {
			return nil, err
		}
		if _, absent := os.Stat(f.path); absent != nil {
			f.path = source.Resolve(folder, f.name)
			if _, err := os.Stat(f.path); err != nil {
				return nil, source.At(f.span, fileerror.Cannot("read", f.name, absent))
			}
		}
		paths = append(paths, f.path)
	}
	return paths, nil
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
			finish := func() string { return resume.Model(tables[i:], load, len(made) > i) }
			told := *diag.From(r.partlyWritten(ctx, err, load.Table, resume.OfLoad(load.Unfinished).Unknown, finish),
				diag.Remote)
			told.Message += "; these new tables remain: " + quote.Names(made)
			return &told
		}
	}
	return nil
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
