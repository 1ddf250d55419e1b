package executor_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/testkit/randomsql"
	"github.com/keyql/keyql/value"
)

// neighbour is one of several tables in a shared database. Its model is the same table in a database of its own.
type neighbour struct {
	*randomsql.Generator
	alone   *executor.Session
	history []string // the statements that made the table what it is
}

// neighbourhood is tables whose keys have the same names and types, and draw on the same few values.
type neighbourhood struct {
	*testing.T
	random  *rand.Rand
	options executor.Options
	db      *executor.DB
	shared  *executor.Session
	tables  []*neighbour
}

func newNeighbourhood(t *testing.T, seed uint64) *neighbourhood {
	n := &neighbourhood{T: t, random: rand.New(rand.NewPCG(seed, 0))}
	n.options = executor.Options{Path: filepath.Join(t.TempDir(), "shared.db"), Sync: "never"}
	n.db = openDB(t, n.options)
	n.shared = n.db.Session()
	for i, name := range []string{"first", "second", "third"} {
		table := &neighbour{
			Generator: randomsql.New(seed, name, randomsql.Options{MultiAttributeKeys: true}),
			alone:     memoryDB(t).Session(),
		}
		table.Rand = rand.New(rand.NewPCG(seed, uint64(i)+1))
		n.tables = append(n.tables, table)
		n.runOnBoth(table, table.CreateTable())
	}
	return n
}

// runAll runs every statement, and returns the first error.
func runAll(t testing.TB, session *executor.Session, statements ...string) (first error) {
	for _, statement := range statements {
		_, err := rowsOf(t, session, statement)
		if first == nil {
			first = err
		}
	}
	return first
}

func (n *neighbourhood) runOnBoth(table *neighbour, statements ...string) {
	got, want := runAll(n, n.shared, statements...), runAll(n, table.alone, statements...)
	if fmt.Sprint(got) != fmt.Sprint(want) {
		n.Fatalf("%s\namong other tables: %v\nalone: %v", statements, got, want)
	}
	table.history = append(table.history, statements...)
}

func inTransaction(statements ...string) []string {
	return slices.Concat([]string{"BEGIN"}, statements, []string{"COMMIT"})
}

// transact writes one key in every table at once. That must succeed just when each write would succeed alone.
func (n *neighbourhood) transact() {
	item := n.tables[0].Item()
	key := item.Pick(n.tables[0].Key.Attributes())
	var writes []string
	allSucceed := true
	for _, table := range n.tables {
		choices := []string{
			fmt.Sprintf("INSERT INTO %s VALUES %s", table.Table, key.With("owner", value.String(table.Table))),
			fmt.Sprintf("REPLACE INTO %s VALUES %s", table.Table, item),
			fmt.Sprintf("REPLACE INTO %s VALUES %s", table.Table, key),
			fmt.Sprintf("UPDATE %s ADD visits 1 WHERE %s", table.Table, equalTo(key)),
			fmt.Sprintf("DELETE FROM %s WHERE %s", table.Table, equalTo(key)),
		}
		write := choices[n.random.IntN(len(choices))]
		writes = append(writes, write)
		trial := memoryDB(n).Session()
		_ = runAll(n, trial, table.history...) // some of those failed the first time too
		allSucceed = allSucceed && runAll(n, trial, inTransaction(write)...) == nil
	}
	err := runAll(n, n.shared, inTransaction(writes...)...)
	if allSucceed != (err == nil) {
		n.Fatalf("%s\ngot %v, though whether each write succeeds alone is %t", writes, err, allSucceed)
	}
	for i := 0; allSucceed && i < len(writes); i++ {
		if err := runAll(n, n.tables[i].alone, writes[i]); err != nil {
			n.Fatal(err)
		}
		n.tables[i].history = append(n.tables[i].history, writes[i])
	}
}

func (n *neighbourhood) reopen() {
	if err := n.db.Close(); err != nil {
		n.Fatal(err)
	}
	n.db = openDB(n, n.options)
	n.shared = n.db.Session()
}

func (n *neighbourhood) compare(table *neighbour) {
	reads := []string{"SELECT * FROM " + table.Table, "CHECK TABLE " + table.Table, "SHOW INDEXES ON " + table.Table}
	for _, ix := range table.Indexes {
		reads = append(reads, "SELECT * FROM "+table.Table+" USING INDEX "+ix.Name+" ALLOW SCAN")
	}
	for _, read := range reads {
		got, err := rowsOf(n, n.shared, read)
		want, _ := rowsOf(n, table.alone, read)
		if err != nil || !slices.Equal(got, want) {
			n.Fatalf("%s: %v\namong other tables:%s\nalone:%s", read, err, lines(got), lines(want))
		}
	}
}

func TestTablesWithTheSameKeysDoNotTouchEachOther(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			n := newNeighbourhood(t, seed)
			for range 60 {
				table := n.tables[n.random.IntN(len(n.tables))]
				switch n.random.IntN(20) {
				case 0:
					n.reopen()
				case 1:
					n.runOnBoth(table, "DROP TABLE "+table.Table, table.CreateTable())
					table.history = []string{table.CreateTable()}
				case 2:
					n.runOnBoth(table, table.ChangeIndexes())
				case 3, 4, 5, 6, 7:
					n.transact()
				default:
					n.runOnBoth(table, table.Write()...)
				}
				for _, table := range n.tables {
					n.compare(table)
				}
			}
		})
	}
}
