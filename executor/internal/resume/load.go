package resume

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/datafile"
	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// maxListedBytes is the most that a hint spells out of items. More go into a file.
const maxListedBytes = 32 << 10

const onConflict = " ON CONFLICT DO NOTHING"

// Insert says how to store what is left of the rows of VALUES.
func Insert(p *plan.Insert, left Remainder) string {
	return toFinish(putting{p.Table, p.Verb == plan.ReplaceVerb, p.PassOver}.rest(left))
}

// Copy says how to finish an INSERT ... SELECT. If all its rows were read, it lists those that are left.
// If all is nil, the SELECT must be repeatable, and the same statement is run once more.
func Copy(load *backend.Load, all []backend.Row, same string) string {
	if all != nil {
		left := OfLoad(load.Unfinished)
		for _, row := range all[load.Taken:] {
			left.Unsent = append(left.Unsent, row.Item)
		}
		return toFinish(puttingOf(load).rest(left))
	}
	if load.Replace {
		return "too many rows are left to list; this stores them, and those before them again with the same values:\n" +
			same + ";"
	}
	if !load.PassOver {
		same += onConflict
	}
	return toFinish([]string{same + ";"})
}

// Import says how to finish an IMPORT. The last statement is the same IMPORT from a later item on.
// Those before it store what is left of the earlier items.
func Import(p *plan.Import, load *backend.Load) string {
	done, unfinished := load.Taken, load.Unfinished
	for len(unfinished) > 0 {
		last := unfinished[len(unfinished)-1]
		if last.Number != done || last.Status != backend.NotMade {
			break
		}
		done, unfinished = done-1, unfinished[:len(unfinished)-1]
	}
	earlier := puttingOf(load).rest(OfLoad(unfinished))
	return toFinish(append(earlier, fmt.Sprintf("%s AFTER ITEM %d;", p.Text, p.Skip+done)))
}

// Model says how to make and fill some tables. The load is that of the first, which may exist.
func Model(tables []model.Table, load *backend.Load, exists bool) string {
	var statements []string
	left := OfLoad(load.Unfinished)
	left.Unsent = append(left.Unsent, tables[0].Items[load.Taken:]...)
	for i, t := range tables {
		table := &schema.Table{Definition: t.Definition}
		if i > 0 {
			left = Remainder{Unsent: t.Items}
		}
		if i > 0 || !exists {
			statements = append(statements, table.WithoutReplicas().SQL()+";")
		}
		statements = append(statements, putting{table: table}.rest(left)...)
	}
	return toFinish(statements)
}

// putting is how a statement stores whole items.
type putting struct {
	table             *schema.Table
	replace, passOver bool
}

func puttingOf(load *backend.Load) putting { return putting{load.Table, load.Replace, load.PassOver} }

// rest returns the statements that store what is left. An item whose fate is unknown may be there already.
func (p putting) rest(left Remainder) []string {
	if p.replace || p.passOver {
		return p.statements(slices.Concat(left.Unknown, left.Unsent))
	}
	return append(putting{table: p.table, passOver: true}.statements(left.Unknown), p.statements(left.Unsent)...)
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
