package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"path/filepath"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/fileerror"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/storage"
)

// file is a file that a statement names.
type file struct {
	name string // as it was written
	path string // from the working directory, or to what stands in for the file
	span source.Span
}

// PathToRead returns where the latest content of a file is, which differs only with ScratchExports.
// It is for package repl.
func (s *Session) PathToRead(path string) string { return s.db.scratch.ForReading(path) }

// file returns a file to read.
func (r *run) file(named plan.Name) (file, error) {
	return r.placeFile(named, "read", func(path string) (string, error) { return r.PathToRead(path), nil })
}

// files returns a file, a folder or a pattern to read.
func (r *run) files(named plan.Name) (file, error) {
	return r.placeFile(named, "read", r.db.scratch.ForReadingAll)
}

// destination returns a file to write.
func (r *run) destination(named plan.Name) (file, error) {
	return r.placeFile(named, "write", r.db.scratch.ForWriting)
}

// placeFile is the only way from a statement to a path, so that what it refuses is refused for all of them.
func (r *run) placeFile(named plan.Name, verb string, place func(string) (string, error)) (file, error) {
	if r.text.NoFiles {
		return file{}, source.At(named.Span, diag.New(diag.Unsupported, "a statement sent to the server cannot read or write a file").
			WithHint("give it to keyql serve in a script, with -c or with --finally"))
	}
	name := named.Text
	path, err := place(source.Resolve(r.text.Dir, name))
	if err != nil {
		return file{}, source.At(named.Span, fileerror.Cannot(verb, name, err))
	}
	return file{name, path, named.Span}, nil
}

// blame points an error at the file, and calls it as the script does, wherever that is run from.
func (f file) blame(err error) error {
	if !errors.Is(err, diag.IO) && !errors.Is(err, diag.Import) && !errors.Is(err, diag.Unsupported) {
		return err
	}
	renamed := *diag.From(err, diag.IO)
	renamed.Message = strings.ReplaceAll(renamed.Message, f.path, f.name)
	if folder, _ := filepath.Split(f.path); folder != "" && strings.ContainsAny(filepath.Base(f.name), "*?[") {
		asWritten, _ := filepath.Split(f.name) // the error names a file that the pattern matched
		renamed.Message = strings.Replace(renamed.Message, folder, asWritten, 1)
	}
	return source.At(f.span, &renamed)
}

func (r *run) importItems(ctx context.Context, p *plan.Import) error {
	if err := r.mayChangeNow("IMPORT"); err != nil {
		return err
	}
	from, err := r.files(p.From)
	if err != nil {
		return err
	}
	options := datafile.Options{
		Format: p.Format, Columns: p.Columns, Dates: p.Dates, Delimiter: p.Delimiter, Decimal: p.Decimal, Table: p.Table,
	}
	options.ReadingAhead = r.progressOf(ctx, "examining", from)
	reader, err := datafile.OpenSeries(from.path, options)
	if err != nil {
		return cmp.Or(ctx.Err(), from.blame(err))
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
		err = source.At(from.span, locate(bad, reader))
	}
	if err != nil {
		return from.blame(r.halfDone(ctx, err, p.Table, leftOf(load.Unfinished).unknown, func() string {
			return toFinish(restOfImport(load, p.Text, p.Skip))
		}))
	}
	r.notePassedOver(p.PassOver, offered)
	return nil
}

// locate names the file and the line in an error about an item, and those of an earlier item with its key.
func locate(bad *backend.ItemError, reader *datafile.Series) error {
	located := *diag.From(bad.Err, diag.Import)
	name, line := reader.Locate(bad.Position)
	if cause := fault.Of(bad.Err); cause != nil && cause.Reason == fault.KeyTaken && cause.Actual > 0 {
		earlierName, earlierLine := reader.Locate(int(cause.Actual))
		earlier := fmt.Sprintf("line %d", earlierLine)
		if earlierName != name {
			earlier += " of " + earlierName
		}
		located.Message = strings.Replace(located.Message, fmt.Sprintf("line %d", cause.Actual), earlier, 1)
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

func (r *run) export(ctx context.Context, p *plan.Export) error {
	to, err := r.destination(p.To)
	if err != nil {
		return err
	}
	options := datafile.WriteOptions{Format: p.Format, Whole: p.Whole, IsDatabase: storage.IsDatabase}
	if a := plan.AccessOf(p); a != nil {
		options.Table = a.Table
	}
	writer, err := datafile.Create(to.path, options)
	if err != nil {
		return to.blame(err)
	}
	defer writer.Abort()
	if err := r.selectRows(ctx, p.Rows, writer, readOptions{anyOrder: p.Whole, billing: backend.Metered}); err != nil {
		return to.blame(err)
	}
	r.summary.Message = "exported " + quote.Count(r.summary.Count, "row") + " to " + to.name
	return to.blame(writer.Commit())
}
