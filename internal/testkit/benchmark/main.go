//go:build unix

// Benchmark builds keyql, and times it against the sqlite3 command, or its server against others.
// It prints the tables of docs/performance.md.
//
//	go run ./internal/testkit/benchmark [-rounds N] [-keep FOLDER] [-scale=false]
//	go run ./internal/testkit/benchmark -server [-rounds N] [-dynalite FOLDER]
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

var (
	rounds = flag.Int("rounds", 5, "how many times to run each command")
	keep   = flag.String("keep", "", "a folder to write the work to, and leave it in")
	scale  = flag.Bool("scale", true, "also measure a million items")

	server   = flag.Bool("server", false, "measure keyql serve instead, on Linux")
	dynalite = flag.String("dynalite", "", "with -server, the folder of the npm package dynalite, to measure it too")
	fixed    = flag.String("fixed-reply", "", "be the server that only sends a fixed reply, at this address")
)

const small, large orders = 100_000, 1_000_000

func main() {
	flag.Parse()
	if *fixed != "" {
		log.Fatal(serveFixedReply(*fixed))
	}
	if err := measure(); err != nil {
		log.Fatal(err)
	}
}

func measure() (err error) {
	path := *keep
	if path == "" {
		path, err = os.MkdirTemp("", "keyql-benchmark")
		if err != nil {
			return err
		}
		defer os.RemoveAll(path)
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return err
	}
	dir := folder(path)
	if output, err := exec.Command("go", "build", "-o", dir.path("keyql"), "github.com/keyql/keyql").CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	if *server {
		return dir.measureServer()
	}
	if err := dir.compareWithSQLite(); err != nil || !*scale {
		return err
	}
	return dir.compareSizes()
}

func keyql(input string, flags ...string) command {
	return command{append([]string{"./keyql", "--format", "csv"}, flags...), input}
}

func sqlite(input string) command {
	return command{[]string{"sqlite3", "-init", os.DevNull, "-batch", "-bail", "-csv", "-header", ":memory:"}, input}
}

// compareWithSQLite compares the two programs.
func (dir folder) compareWithSQLite() error {
	const fromCSV = ".import --csv --skip 1 orders.csv orders\n"
	load := small.inserts()
	nothing := literal("")
	imported, importedBySQLite := literal("IMPORT INTO orders FROM 'orders.csv';\n"), literal(fromCSV)
	races := []struct {
		name, file   string
		ours, theirs part
		then         part
	}{
		{"100,000 single-row `INSERT`s", "insert", load, load, nothing},
		{"that, then 200,000 `SELECT`s by full key", "get", load, load, small.gets(200_000)},
		{"that load, then 50,000 index queries", "query", load, load, small.queries(50_000)},
		{"`IMPORT` of CSV", "csv", imported, importedBySQLite, nothing},
		{"that, then 50 filtered counts on no key", "count", both(imported, counts(50, " ALLOW SCAN")), both(importedBySQLite, counts(50, "")), nothing},
		{"that import, then 20 filtered `GROUP BY` sums", "group", both(imported, sums(20, " ALLOW SCAN")), both(importedBySQLite, sums(20, "")), nothing},
		{"that import, then 50,000 gets, each with another alias", "alias", imported, importedBySQLite, small.getsOf(50_000, anotherAlias)},
		{"that import, then 10,000 gets, each of another structure", "structure", imported, importedBySQLite, small.getsOf(10_000, anotherSum)},
		{"`IMPORT` of JSON Lines", "jsonl", literal("IMPORT INTO orders FROM 'orders.jsonl';\n"), importedBySQLite, nothing},
	}
	if err := errors.Join(dir.write("orders.csv", small.csv()...), dir.write("orders.jsonl", small.jsonLines())); err != nil {
		return err
	}
	fmt.Println("| Work | keyql | sqlite3 | Ratio | Ratio of CPU time | Ratio of peak memory |\n|---|--:|--:|--:|--:|--:|")
	for _, r := range races {
		ours, theirs := r.file+".keyql.sql", r.file+".sqlite.sql"
		err := errors.Join(dir.write(ours, literal(keyqlSchema), r.ours, r.then, small.probe()),
			dir.write(theirs, literal(sqliteSchema), r.theirs, r.then, small.probe(), literal("COMMIT;\n")))
		if err != nil {
			return err
		}
		got, err := dir.inTurn(*rounds, keyql(ours), sqlite(theirs))
		if err != nil {
			return err
		}
		us, them := got[0], got[1]
		if us.digest != them.digest || us.lines == 0 {
			return fmt.Errorf("%s: the rows differ (%d lines against sqlite3's %d)", r.name, us.lines, them.lines)
		}
		fmt.Printf("| %s | %.2f s | %.2f s | %.2f | %.2f | %.1f |\n", r.name, us.wall.Seconds(), them.wall.Seconds(),
			us.wall.Seconds()/them.wall.Seconds(), us.cpu.Seconds()/them.cpu.Seconds(), float64(us.resident)/float64(them.resident))
	}
	if err := dir.write("start.sql", literal("SELECT 1 AS one;")); err != nil {
		return err
	}
	got, err := dir.inTurn(20**rounds, keyql("start.sql"), sqlite("start.sql"))
	if err == nil {
		fmt.Printf("\nStart-up, one statement and exit: %.1f ms, against %.1f.\n\n", got[0].wall.Seconds()*1000, got[1].wall.Seconds()*1000)
	}
	return err
}

// compareSizes compares keyql with itself, at ten times the items.
func (dir folder) compareSizes() error {
	var results [2][]outcome
	for i, n := range []orders{small, large} {
		database := fmt.Sprintf("%d.db", n)
		err := errors.Join(
			os.RemoveAll(dir.path(database)),
			dir.write("grow.csv", n.csv()...),
			dir.write("grow-insert.sql", literal(keyqlSchema), n.inserts(), n.probe()),
			dir.write("grow-import.sql", literal(keyqlSchema), literal("IMPORT INTO orders FROM 'grow.csv';"), n.probe()),
			dir.write("grow-reopen.sql", n.probe()),
		)
		if err == nil {
			// Single writes leave the file in no order, which is the slowest to reopen.
			_, err = dir.run(keyql("grow-insert.sql", "--db", database, "--sync", "never"))
		}
		if err == nil {
			results[i], err = dir.inTurn(*rounds, keyql("grow-insert.sql"), keyql("grow-import.sql"), keyql("grow-reopen.sql", "--db", database))
		}
		if err != nil {
			return err
		}
	}
	fmt.Println("| Work | An item, of 100,000 | Of 1,000,000 | Growth | Peak memory an item, of 1,000,000 |\n|---|--:|--:|--:|--:|")
	for i, name := range []string{"single-row `INSERT`s", "`IMPORT` of CSV", "reopening the file"} {
		few := results[0][i].wall.Seconds() / float64(small) * 1e6
		many := results[1][i].wall.Seconds() / float64(large) * 1e6
		fmt.Printf("| %s | %.1f µs | %.1f µs | %.2f | %d B |\n", name, few, many, many/few, results[1][i].resident/int64(large))
	}
	return nil
}
