package differential

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Some listed differences would leave the back ends with different items. These keep them alike.

// table is a row of SHOW TABLES.
type table struct {
	name string // as a statement spells it
	key  []string
}

// keyNames returns the key in a row of SHOW TABLES or SHOW INDEXES.
func keyNames(row value.Item) []string {
	return slices.DeleteFunc([]string{row.Get("partition_key").Text(), row.Get("sort_key").Text()}, func(name string) bool { return name == "" })
}

func (p *pair) tables() (tables []table) {
	for _, row := range p.rows(p.embedded, "SHOW TABLES") {
		tables = append(tables, table{quote.Name(row.Get("table").Text()), keyNames(row)})
	}
	return tables
}

func (p *pair) rows(session *executor.Session, statement string) []value.Item {
	o := p.on(session, textOf(statement))
	if o.failed() {
		p.Fatalf("%.300s\n%s", statement, o)
	}
	return o.rows
}

func (p *pair) remove(session *executor.Session, from table, item value.Item) {
	var tests []string
	for _, name := range from.key {
		tests = append(tests, quote.Name(name)+" = "+item.Get(name).String())
	}
	p.rows(session, "DELETE FROM "+from.name+" WHERE "+strings.Join(tests, " AND "))
}

// undo takes back what DynamoDB did of a statement that failed on the embedded store.
func (p *pair) undo() {
	for _, t := range p.tables() {
		all := "SELECT * FROM " + t.name + " CONSISTENT"
		want, got := p.rows(p.embedded, all), p.rows(p.remote, all)
		for _, item := range got {
			if !slices.Contains(want, item) {
				p.remove(p.remote, t, item)
			}
		}
		for _, item := range want {
			if !slices.Contains(got, item) {
				p.rows(p.remote, "REPLACE INTO "+t.name+" VALUES "+item.String())
			}
		}
	}
}

// removeMisfits deletes the items that do not suit a new index of the embedded
// store, before DynamoDB Local tries to backfill them.
func (p *pair) removeMisfits() {
	for _, t := range p.tables() {
		for _, item := range p.rows(p.embedded, "SELECT * FROM "+t.name) {
			p.rows(p.embedded, "BEGIN")
			refused := p.on(p.embedded, textOf("REPLACE INTO "+t.name+" VALUES "+item.String())).failed()
			if p.rows(p.embedded, "ROLLBACK"); refused {
				tally.add(backfill)
				p.remove(p.embedded, t, item)
				p.remove(p.remote, t, item)
			}
		}
	}
}

// refill writes again the items that DynamoDB Local's backfill skipped.
func (p *pair) refill() {
	for _, t := range p.tables() {
		for _, index := range p.rows(p.embedded, "SHOW INDEXES ON "+t.name) {
			all := "SELECT * FROM " + t.name + " USING INDEX " + quote.Name(index.Get("index").Text()) + " FETCH ALLOW SCAN"
			got := p.rows(p.remote, all)
			for _, item := range p.rows(p.embedded, all) {
				if !slices.Contains(got, item) {
					tally.add(backfill)
					p.remove(p.remote, t, item)
					p.rows(p.remote, "INSERT INTO "+t.name+" VALUES "+item.String())
				}
			}
		}
	}
}

// indexKey returns the attributes of an index's key.
func (p *pair) indexKey(table, index string) []string {
	for _, row := range p.rows(p.embedded, "SHOW INDEXES ON "+quote.Name(table)) {
		if row.Get("index").Text() == index {
			return keyNames(row)
		}
	}
	return nil
}
