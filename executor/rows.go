package executor

import (
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/value"
)

// These make the cells of the rows that describe the database.

// text is absent if it is empty.
func text(column, s string) value.Attribute {
	if s == "" {
		return value.Attribute{Name: column}
	}
	return value.Attribute{Name: column, Value: value.String(s)}
}

func count[N int | int64](column string, n N) value.Attribute {
	return value.Attribute{Name: column, Value: value.Int(int64(n))}
}

func amount(column string, n float64) value.Attribute {
	return value.Attribute{Name: column, Value: number(n)}
}

func rounded(column string, n float64) value.Attribute { return amount(column, capacity.Round(n)) }

func number(n float64) value.Value {
	v, _ := value.ParseNumber(capacity.Decimal(n)) // what no number can hold is shown as absent
	return v
}

func flag(column string, b bool) value.Attribute {
	return value.Attribute{Name: column, Value: value.Bool(b)}
}

// listing is rows that are all known before the first is sent.
type listing struct {
	header report.Header
	rows   []value.Item
}

func newListing(layout report.Layout, columns ...string) *listing {
	return &listing{header: report.Header{Columns: columns, Layout: layout}}
}

func (l *listing) add(cells ...value.Attribute) { l.rows = append(l.rows, value.NewItem(cells...)) }

func (r *run) send(l *listing) error {
	if err := r.client.Begin(l.header); err != nil {
		return err
	}
	for _, row := range l.rows {
		if err := r.client.Row(row); err != nil {
			return err
		}
	}
	r.summary.Count = len(l.rows)
	return nil
}

// document sends text that is shown as it is.
func (r *run) document(column, content string) error {
	l := newListing(report.Document, column)
	l.add(text(column, content))
	return r.send(l)
}

// sendListing sends rows that are all known, unless there is an error.
func (r *run) sendListing(l *report.Listing, err error) error {
	if err != nil {
		return err
	}
	r.summary.Message = l.Message
	r.summary.Notes = append(r.summary.Notes, l.Notes...)
	r.summary.Warnings = append(r.summary.Warnings, l.Warnings...)
	return r.send(&listing{header: l.Header, rows: l.Rows})
}
