package driver

import (
	"database/sql/driver"
	"errors"
	"io"
	"iter"
	"maps"
	"slices"

	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

// rows lets database/sql pull the rows that the executor pushes.
type rows struct {
	header report.Header
	ahead  []value.Item // read, and not yet asked for
	err    error        // the statement's, once it has ended

	yield func(value.Item) bool
	next  func() (value.Item, bool)
	stop  func()
}

var errClosed = errors.New("the rows were closed")

// startRows runs a statement until its columns are known: to its first row, or to its end if any row may add one.
func startRows(run func(client *rows) error) (*rows, error) {
	r := &rows{}
	r.next, r.stop = iter.Pull(func(yield func(value.Item) bool) {
		r.yield = yield
		r.err = run(r)
	})
	for row, ok := r.next(); ok; row, ok = r.next() {
		r.ahead = append(r.ahead, row)
		if !r.header.Open {
			break
		}
	}
	r.header.Columns = columnsOf(r.header, r.ahead)
	return r, r.err
}

func columnsOf(header report.Header, items []value.Item) []string {
	if !header.Open {
		return slices.Clone(header.Columns)
	}
	others := map[string]bool{}
	for _, item := range items {
		for name := range item.All() {
			others[name] = true
		}
	}
	for _, name := range header.Columns {
		delete(others, name)
	}
	return slices.Concat(header.Columns, slices.Sorted(maps.Keys(others)))
}

func (r *rows) Columns() []string { return r.header.Columns }

func (r *rows) Next(cells []driver.Value) error {
	row, ok := r.take()
	switch {
	case !ok && r.err != nil:
		return r.err
	case !ok:
		return io.EOF
	}
	for i, name := range r.header.Columns {
		cells[i] = fromValue(row.Get(name))
	}
	return nil
}

func (r *rows) take() (value.Item, bool) {
	if len(r.ahead) == 0 {
		return r.next()
	}
	row := r.ahead[0]
	r.ahead = r.ahead[1:]
	return row, true
}

func (r *rows) Close() error {
	r.stop()
	return nil
}

// The rest is the executor's side, report.Client.

func (r *rows) Begin(header report.Header) error {
	r.header = header
	return nil
}

func (r *rows) Row(row value.Item) error {
	if !r.yield(row) {
		return errClosed
	}
	return nil
}

func (*rows) Progress(report.Progress) {}
func (*rows) Confirm(string) bool      { return true }
