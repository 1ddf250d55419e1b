package search_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/value"
)

// database is a session that fails its test at any error.
type database struct {
	testing.TB
	db      *executor.DB
	session *executor.Session
}

// open returns a database on which a script has run. A fix that rebuilds a table writes its file to a scratch folder.
func open(tb testing.TB, script string) database {
	tb.Helper()
	db, err := executor.Open(tb.Context(), executor.Options{ScratchExports: true})
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = db.Close() })
	d := database{tb, db, db.Session()}
	d.run("SET seed = 1; SET samples = 200;\n" + script)
	return d
}

func (d database) run(script string) {
	d.Helper()
	if _, err := d.session.ExecScript(d.Context(), strings.NewReader(script)); err != nil {
		d.Fatalf("%s\n%v", script, err)
	}
}

func (d database) rows(statement string) (rows []value.Item) {
	d.Helper()
	for row, err := range d.session.Query(d.Context(), statement) {
		if err != nil {
			d.Fatalf("%s\n%v", statement, err)
		}
		rows = append(rows, row)
	}
	return rows
}

// design is a row of DESIGN.
type design struct {
	definition, reasons, fix, unserved string
	month, headroom                    float64
}

func (d database) designs() (all []design) {
	d.Helper()
	for _, row := range d.rows("DESIGN") {
		all = append(all, design{
			definition: text(row, "definition"), reasons: text(row, "reasons"), fix: text(row, "fix"),
			unserved: text(row, "unserved"), month: number(row, "month"), headroom: number(row, "headroom"),
		})
	}
	return all
}

func text(row value.Item, column string) string {
	if row.Get(column).Missing() {
		return ""
	}
	return row.Get(column).Text()
}

func number(row value.Item, column string) (n float64) {
	_, _ = fmt.Sscan(text(row, column), &n) // an absent one is 0
	return n
}

// adopt runs each table's fix, and requires that DESIGN then has nothing to change.
func (d database) adopt(designs []design) {
	d.Helper()
	for _, chosen := range designs {
		d.run(chosen.fix)
	}
	for i, again := range d.designs() {
		if again.fix != "" {
			d.Errorf("DESIGN chose, at $%v,\n%s\nand then, at $%v,\n%s",
				designs[i].month, designs[i].definition, again.month, again.fix)
		}
	}
}

var derivedName = regexp.MustCompile(`_(shard|marked|open|failed)|^(has|tag|kind)_`)

// contents returns a query's rows as text, without the attributes that a design adds.
func (d database) contents(query string) (rows []string) {
	d.Helper()
	for _, row := range d.rows(query) {
		var cells []string
		for name, v := range row.All() {
			if !derivedName.MatchString(name) {
				cells = append(cells, name+": "+v.String())
			}
		}
		slices.Sort(cells)
		rows = append(rows, strings.Join(cells, ", "))
	}
	if !strings.Contains(query, "ORDER BY") {
		slices.Sort(rows)
	}
	return rows
}
