package report

import (
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/value"
)

// Listing is rows that are all known before the first is sent, with what is to be said of them.
type Listing struct {
	Header          Header
	Rows            []value.Item
	Message         string // for the status line; if empty, that counts the rows
	Notes, Warnings []string
}

// NewListing returns a listing without rows.
func NewListing(layout Layout, columns ...string) *Listing {
	return &Listing{Header: Header{Columns: columns, Layout: layout}}
}

// Add appends a row.
func (l *Listing) Add(cells ...value.Attribute) { l.Rows = append(l.Rows, value.NewItem(cells...)) }

// Text is a cell, which is absent if the text is empty.
func Text(column, text string) value.Attribute {
	if text == "" {
		return value.Attribute{Name: column}
	}
	return value.Attribute{Name: column, Value: value.String(text)}
}

// Count is a cell with a whole number.
func Count[N int | int64](column string, n N) value.Attribute {
	return value.Attribute{Name: column, Value: value.Int(int64(n))}
}

// Amount is a cell with any number. It is absent if no NUMBER can hold that.
func Amount(column string, n float64) value.Attribute {
	v, _ := value.ParseNumber(capacity.Decimal(n))
	return value.Attribute{Name: column, Value: v}
}

// Rounded is an Amount with a few significant digits.
func Rounded(column string, n float64) value.Attribute { return Amount(column, capacity.Round(n)) }

// Flag is a cell that is TRUE or FALSE.
func Flag(column string, b bool) value.Attribute {
	return value.Attribute{Name: column, Value: value.Bool(b)}
}
