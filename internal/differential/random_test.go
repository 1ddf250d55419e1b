package differential

import (
	"flag"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/files/itemjson"
	"github.com/keyql/keyql/internal/testkit/randomsql"
	"github.com/keyql/keyql/value"
)

var seeds = flag.Uint64("seeds", 30, "how many random tables are compared")

func TestRandomStatements(t *testing.T) {
	const rounds, writes, selects = 3, 15, 40
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			p, g := newPair(t), randomsql.New(seed, "things", randomsql.Options{})
			p.must(g.CreateTable())
			for range 20 {
				p.run(g.Put(1))
			}
			for round := 0; round < rounds && !t.Failed(); round++ {
				for i := 0; i < writes && !t.Failed(); i++ {
					p.run(g.Write()...)
					p.must("SELECT * FROM things CONSISTENT")
				}
				p.changeIndexes(g)
				p.must("CHECK TABLE things", "SHOW PARTITIONS ON things", "SHOW TABLES", "SHOW INDEXES")
				for _, index := range g.Indexes {
					p.must("SELECT * FROM things USING INDEX " + index.Name + " ALLOW SCAN")
				}
				for i := 0; i < selects && !t.Failed(); i++ {
					p.run(g.Select().String())
				}
			}
		})
	}
}

// changeIndexes adds or drops one, unless DynamoDB Local would never finish.
func (p *pair) changeIndexes(g *randomsql.Generator) {
	statement := g.ChangeIndexes()
	if words := strings.Fields(statement); words[0] == "DROP" && p.sharesItsKey(g.Table, words[2]) {
		tally.add(dropping)
		return
	}
	p.must(statement)
}

// sharesItsKey reports whether an index has no key attribute of its own, or shares one with another index.
func (p *pair) sharesItsKey(table, index string) bool {
	own := slices.DeleteFunc(p.indexKey(table, index), p.isTableKey(table))
	return len(own) == 0 || slices.ContainsFunc(p.rows(p.embedded, "SHOW INDEXES"), func(other value.Item) bool {
		return other.Get("index").Text() != index && slices.ContainsFunc(keyNames(other), func(name string) bool { return slices.Contains(own, name) })
	})
}

// TestItemRules sends items to DynamoDB Local itself, since keyql would refuse the bad ones before they got there.
func TestItemRules(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			p, g := newPair(t), randomsql.New(seed, "things", randomsql.Options{})
			p.must(g.CreateTable())
			for range 40 {
				item := g.Item()
				ours := p.on(p.embedded, textOf("REPLACE INTO things VALUES "+item.String()))
				status, answer := p.post("PutItem", append(itemjson.AppendTypedItem([]byte(`{"TableName": "things", "Item": `), item), '}'))
				if ours.failed() != (status != http.StatusOK) {
					t.Fatalf("%s\n%s\n  embedded: %s\n  remote:   %s", g.CreateTable(), item, ours, answer)
				}
			}
			p.must("SELECT * FROM things CONSISTENT", "CHECK TABLE things", "SHOW TABLES")
		})
	}
}
