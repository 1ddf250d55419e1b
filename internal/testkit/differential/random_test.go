package differential

import (
	"flag"
	"fmt"
	"net/http"
	"testing"

	"github.com/keyql/keyql/internal/testkit/randomsql"
	"github.com/keyql/keyql/value"
)

var seeds = flag.Uint64("seeds", 30, "how many random tables are compared")

func (p *pair) generator(seed uint64) *randomsql.Generator {
	return randomsql.New(seed, "things", randomsql.Options{MultiAttributeKeys: p.server.multiAttributeKeys})
}

func TestRandomStatements(t *testing.T) {
	const rounds, writes, selects = 3, 15, 40
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			p := newPair(t)
			g := p.generator(seed)
			p.must(g.CreateTable())
			for range 20 {
				p.run(g.Put(1))
			}
			for round := 0; round < rounds && !t.Failed(); round++ {
				for i := 0; i < writes && !t.Failed(); i++ {
					p.run(g.Write()...)
					p.must("SELECT * FROM things CONSISTENT")
				}
				if p.server.laterIndexes {
					p.must(g.ChangeIndexes())
				}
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

// TestItemRules sends items to the server itself, since keyql would refuse the bad ones before they got there.
func TestItemRules(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			p := newPair(t)
			g := p.generator(seed)
			p.must(g.CreateTable())
			for range 40 {
				item := g.Item()
				ours := p.on(p.embedded, textOf("REPLACE INTO things VALUES "+item.String()))
				status, answer := p.post("PutItem", append(value.AppendTypedJSON([]byte(`{"TableName": "things", "Item": `), item), '}'))
				if status == http.StatusOK && p.server.overlooks(ours.err) {
					tally.add(uncheckedWrites)
					p.alignRemote()
					continue
				}
				if ours.failed() != (status != http.StatusOK) {
					t.Fatalf("%s\n%s\n  embedded: %s\n  remote:   %s", g.CreateTable(), item, ours, answer)
				}
			}
			p.must("SELECT * FROM things CONSISTENT", "CHECK TABLE things", "SHOW TABLES")
		})
	}
}
