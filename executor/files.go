package executor

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/plan"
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

// RefuseExports makes every EXPORT fail, for a reason. It is for keyql serve.
func (s *Session) RefuseExports(why string) { s.whyNoExports = why }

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
	if r.whyNoExports != "" {
		return file{}, source.At(named.Span, diag.New(diag.Unsupported, "nothing was exported: %s", r.whyNoExports))
	}
	return r.placeFile(named, "write", r.db.scratch.ForWriting)
}

// placeFile is the only way from a statement to a path, so that what it refuses is refused for all of them.
func (r *run) placeFile(named plan.Name, verb string, place func(string) (string, error)) (file, error) {
	if r.text.NoFiles {
		return file{}, source.At(named.Span,
			diag.New(diag.Unsupported, "a statement sent to the server cannot read or write a file").
				WithHint("give it to keyql serve in a script, with -c or with --finally"))
	}
	name := named.Text
	path, err := place(source.Resolve(r.text.Dir, name))
	if err != nil {
		return file{}, source.At(named.Span, fileerror.Cannot(verb, name, err))
	}
	return file{name, path, named.Span}, nil
}

// locate points an error at the file, and calls it as the script does, wherever that is run from.
func (f file) locate(err error) error {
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
		return to.locate(err)
	}
	defer writer.Abort()
	if err := r.selectRows(ctx, p.Rows, writer, readOptions{inSegments: p.Whole, billing: backend.Metered}); err != nil {
		return to.locate(err)
	}
	r.summary.Message = "exported " + quote.Count(r.summary.Count, "row") + " to " + to.name
	return to.locate(writer.Commit())
}
