package datafile

import (
	"fmt"
	"io"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/quote"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// scriptEncoder writes statements that put the rows back.
type scriptEncoder struct {
	out   io.Writer
	table *schema.Table
	whole bool
}

func (e *scriptEncoder) Begin(report.Header) error { return nil }
func (e *scriptEncoder) Row(row value.Item) error {
	_, err := fmt.Fprintf(e.out, "INSERT INTO %s VALUES %s;\n", quote.Name(e.table.Name), row)
	_ = diag.IO
	return err
}
func (e *scriptEncoder) End(report.Summary) error { return nil }
func (e *scriptEncoder) Abort() error             { return nil }
