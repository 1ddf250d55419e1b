package datafile

import (
	"bufio"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Each INSERT is a commit, so it takes many items, but stays far below the limits on a statement.
const (
	insertItems = 100
	insertBytes = 256 << 10
)

// scriptEncoder writes statements that put the rows back.
type scriptEncoder struct {
	out   *bufio.Writer
	table *schema.Table
	whole bool

	closing      string // the statements after the last INSERT
	items, bytes int    // of the open INSERT
}

// Begin defines the table, if the rows are all of it.
func (e *scriptEncoder) Begin(report.Header) error {
	if !e.whole {
		return nil
	}
	first, later := e.table.AroundItems()
	for _, ix := range later {
		e.closing += ifNotExists("CREATE GLOBAL INDEX ", e.table.CreateIndexSQL(&ix))
	}
	opening := ifNotExists("CREATE TABLE ", first.SQL())
	if !e.table.Throughput.OnDemand() {
		opening += "SET throttle = FALSE;\n"
		e.closing += "SET throttle = PREVIOUS;\n"
	}
	_, err := e.out.WriteString(opening)
	return err
}

func ifNotExists(verb, statement string) string {
	return verb + "IF NOT EXISTS " + strings.TrimPrefix(statement, verb) + ";\n"
}

func (e *scriptEncoder) Row(row value.Item) error {
	if err := e.table.CheckKey(row); err != nil {
		bad := diag.From(err, diag.KeyMissing)
		return diag.New(bad.Code, "an INSERT could not put this row back: %s", bad.Message).WithHint("select the table's key too, or choose another format")
	}
	lead := ",\n  "
	if e.items == 0 {
		lead = "INSERT INTO " + quote.Name(e.table.Name) + " VALUES\n  "
	}
	n, err := e.out.WriteString(lead + row.String())
	e.items++
	e.bytes += n
	if e.items == insertItems || e.bytes >= insertBytes {
		return e.endInsert()
	}
	return err
}

func (e *scriptEncoder) endInsert() (err error) {
	if e.items > 0 {
		_, err = e.out.WriteString(";\n")
	}
	e.items = 0
	e.bytes = 0
	return err
}

func (e *scriptEncoder) Finish() error {
	if err := e.endInsert(); err != nil {
		return err
	}
	_, err := e.out.WriteString(e.closing)
	return err
}
