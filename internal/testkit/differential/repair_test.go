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

// alignRemote gives the server the embedded store's items, after a write that the two did not make alike.
// It reads only the server's keys, since a value that the server failed to check may be unreadable.
func (p *pair) alignRemote() {
	for _, t := range p.tables() {
		items := p.rows(p.embedded, "SELECT * FROM "+t.name+" CONSISTENT")
		selectKeys := "SELECT " + quote.Names(t.key) + " FROM " + t.name + " USING PRIMARY CONSISTENT"
		wanted := p.rows(p.embedded, selectKeys)
		for _, key := range p.rows(p.remote, selectKeys) {
			if !slices.Contains(wanted, key) {
				p.remove(p.remote, t, key)
			}
		}
		var refused []string
		for _, item := range items {
			if put := "REPLACE INTO " + t.name + " VALUES " + item.String(); p.on(p.remote, textOf(put)).failed() {
				refused = append(refused, put)
			}
		}
		if refused != nil {
			p.withoutGlobalIndexes(t, refused)
		}
	}
}

// withoutGlobalIndexes makes writes that an index refuses: those of the items that it left out when it was added.
func (p *pair) withoutGlobalIndexes(t table, writes []string) {
	var drops, creates []string
	for _, row := range p.rows(p.embedded, "DESCRIBE "+t.name) {
		if definition, global := strings.CutPrefix(row.Get("detail").Text(), "global "); global {
			index := quote.Name(row.Get("name").Text()) + " ON " + t.name
			drops, creates = append(drops, "DROP INDEX "+index), append(creates, "CREATE GLOBAL INDEX "+index+" "+definition)
		}
	}
	for _, statement := range slices.Concat(drops, writes, creates) {
		p.rows(p.remote, statement)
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
