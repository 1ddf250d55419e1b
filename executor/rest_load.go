package executor

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// maxListedBytes is the most that a hint spells out of items. More go into a file.
const maxListedBytes = 32 << 10

const onConflict = " ON CONFLICT DO NOTHING"

// putting is how a statement stores whole items.
type putting struct {
	table             *schema.Table
	replace, passOver bool
}

func puttingOf(load *backend.Load) putting { return putting{load.Table, load.Replace, load.PassOver} }

// rest returns the statements that store what is left. An item whose fate is unknown may be there already.
func (p putting) rest(left remainder) []string {
	if p.replace || p.passOver {
		return p.statements(slices.Concat(left.unknown, left.unsent))
	}
	return append(putting{table: p.table, passOver: true}.statements(left.unknown), p.statements(left.unsent)...)
}

// statements returns the statement that stores some items, if there are any.
func (p putting) statements(items []value.Item) []string {
	if len(items) == 0 {
		return nil
	}
	verb, name, option := "INSERT", quote.Name(p.table.Name), ""
	if p.passOver {
		option = onConflict
	}
	if p.replace {
		verb = "REPLACE"
	}
	if size(items) > maxListedBytes {
		if path, err := keepInFile(items); err == nil { // failing that, a long hint loses nothing
			if p.replace {
				option = " REPLACE"
			}
			return []string{fmt.Sprintf("IMPORT INTO %s FROM %s%s;", name, quote.String(path), option)}
		}
	}
	rows := make([]string, len(items))
	for i, item := range items {
		rows[i] = item.String()
	}
	return []string{fmt.Sprintf("%s INTO %s VALUES %s%s;", verb, name, strings.Join(rows, ", "), option)}
}

func size(items []value.Item) (bytes int) {
	for _, item := range items {
		bytes += len(item)
	}
	return bytes
}

// keepInFile writes items to a new temporary folder, which only the user can read.
func keepInFile(items []value.Item) (path string, err error) {
	folder, err := os.MkdirTemp("", "keyql-rest-")
	if err != nil {
		return "", err
	}
	path = filepath.Join(folder, "items.ddbjson")
	writer, err := datafile.Create(path, datafile.WriteOptions{})
	if err != nil {
		return "", err
	}
	defer writer.Abort()
	if err := writer.Begin(report.Header{Open: true}); err != nil {
		return "", err
	}
	for _, item := range items {
		if err := writer.Row(item); err != nil {
			return "", err
		}
	}
	return path, writer.Commit()
}

// leftOf returns what a load that stopped had taken and not stored.
func leftOf(unfinished []backend.UnfinishedRow) (left remainder) {
	for _, row := range unfinished {
		left.add(row.Item, row.Status)
	}
	return left
}

// restOfImport returns the statements that finish an IMPORT, which had passed over so many items at the start.
// The last is the same IMPORT from a later item on. Those before it store what is left of the earlier items.
func restOfImport(load *backend.Load, same string, passed int) []string {
	done, unfinished := load.Taken, load.Unfinished
	for len(unfinished) > 0 {
		last := unfinished[len(unfinished)-1]
		if last.Number != done || last.Status != backend.NotMade {
			break
		}
		done, unfinished = done-1, unfinished[:len(unfinished)-1]
	}
	earlier := puttingOf(load).rest(leftOf(unfinished))
	return append(earlier, fmt.Sprintf("%s AFTER ITEM %d;", same, passed+done))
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
