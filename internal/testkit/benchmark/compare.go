//go:build unix

package main

import (
	"errors"
	"fmt"
	"slices"
)

// A job is one row of the table: the same work, as a script for each program.
type job struct {
	name, file    string
	keyql, sqlite part
}

func (j job) keyqlFile() string  { return j.file + ".keyql.sql" }
func (j job) sqliteFile() string { return j.file + ".sqlite.sql" }

const (
	count     = "SELECT COUNT(*) AS n FROM orders WHERE total > %d"
	group     = "SELECT day, SUM(total) AS sum FROM orders WHERE total > %d GROUP BY day ORDER BY day"
	top       = "SELECT id, total FROM orders WHERE total > %d ORDER BY total DESC, id LIMIT 10"
	postpone  = "UPDATE orders SET day = day + 1"
	allowScan = " ALLOW SCAN"
)

func jobs() []job {
	load := small.inserts()
	gets, queries := both(load, small.gets(200_000)), both(load, small.queries(50_000))
	ours := literal("IMPORT INTO orders FROM 'orders.csv';\n")
	theirs := literal(".import --csv --skip 1 orders.csv orders\n")
	varied := small.variedGets(10_000)
	return []job{
		{"100,000 single-row `INSERT`s", "insert", load, load},
		{"that, then 200,000 `SELECT`s by full key", "get", gets, gets},
		{"that load, then 50,000 index queries", "query", queries, queries},
		{"`IMPORT` of CSV", "csv", ours, theirs},
		{"that, then 50 filtered counts on no key, each after an `UPDATE`", "count",
			both(ours, small.scans(50, count+allowScan)), both(theirs, small.scans(50, count))},
		{"that import, then 20 filtered `GROUP BY` sums, each after an `UPDATE`", "group",
			both(ours, small.scans(20, group+allowScan)), both(theirs, small.scans(20, group))},
		{"that import, then 20 times the top 10 by no index, each after an `UPDATE`", "top",
			both(ours, small.scans(20, top+allowScan)), both(theirs, small.scans(20, top))},
		{"that import, then three `UPDATE`s of every item, in both indexes' keys", "update",
			both(ours, thrice(postpone+allowScan)), both(theirs, thrice(postpone))},
		{"that import, then 10,000 gets, each of another structure", "structure",
			both(ours, varied), both(theirs, varied)},
		{"`IMPORT` of JSON Lines", "jsonl", literal("IMPORT INTO orders FROM 'orders.jsonl';\n"), theirs},
	}
}

const (
	startFile  = "start.sql"
	adviseFile = "advise.sql"
)

// advice has a pattern that an index serves, one that scans and one that writes.
const advice = `IMPORT INTO orders FROM 'orders.csv';
CREATE PATTERN history RATE 100/s AS SELECT * FROM orders WHERE customer = 'customer-00' || random_int(1000, 9999);
CREATE PATTERN by_total RATE 1/s AS SELECT * FROM orders WHERE total = random_int(0, 99999) ALLOW SCAN;
CREATE PATTERN place RATE 10/s AS INSERT INTO orders VALUES {customer: 'customer-00' || random_int(1000, 9999),
  id: random_int(100000, 999999999), day: 21000, product: 'product-00' || random_int(1000, 9999),
  total: random_int(0, 99999)};
ADVISE;
`

// startsPerRound makes up for how short a start is.
const startsPerRound = 20

// writeJobs writes the scripts, and the files that they import.
func (dir folder) writeJobs() error {
	err := errors.Join(
		dir.write("orders.csv", small.csv()...),
		dir.write("orders.jsonl", small.jsonLines()),
		dir.write(adviseFile, literal(keyqlSchema+advice)),
		dir.write(startFile, literal("SELECT 1 AS one;")),
	)
	for _, j := range jobs() {
		err = errors.Join(err,
			dir.write(j.keyqlFile(), literal(keyqlSchema), j.keyql, small.probe()),
			dir.write(j.sqliteFile(), literal(sqliteSchema), j.sqlite, small.probe(), literal("COMMIT;\n")),
		)
	}
	return err
}

// pair runs two commands in turn. It fails unless they print the same rows.
func (dir folder) pair(rounds int, first, second command) (ours, theirs runs, err error) {
	got, err := dir.inTurn(rounds, first, second)
	if err != nil {
		return nil, nil, err
	}
	for round, a := range got[0] {
		if b := got[1][round]; a.digest != b.digest || a.lines == 0 {
			return nil, nil, fmt.Errorf("%s: the rows differ (%d lines, against %d from %s)",
				first.input, a.lines, b.lines, second.args[0])
		}
	}
	return got[0], got[1], nil
}

func (dir folder) compareWithSQLite() error {
	fmt.Println("| Work | keyql | sqlite3 | Ratio | Ratio of CPU time | Ratio of peak memory |")
	fmt.Println("|---|--:|--:|--:|--:|--:|")
	for _, j := range jobs() {
		ours, theirs, err := dir.pair(*rounds, keyql(j.keyqlFile()), sqlite(j.sqliteFile()))
		if err != nil {
			return err
		}
		us, them := ours.median(), theirs.median()
		fmt.Printf("| %s | %.2f s | %.2f s | %.2f | %.2f | %.1f |\n", j.name, wallTime(us), wallTime(them),
			wallTime(us)/wallTime(them), cpuTime(us)/cpuTime(them), peakMemory(us)/peakMemory(them))
	}
	ours, theirs, err := dir.pair(startsPerRound**rounds, keyql(startFile), sqlite(startFile))
	if err != nil {
		return err
	}
	fmt.Printf("\nStart-up, one statement and exit: %.1f ms, against %.1f.\n\n",
		wallTime(ours.median())*1000, wallTime(theirs.median())*1000)
	return dir.timeAdvice()
}

func (dir folder) timeAdvice() error {
	got, err := dir.inTurn(*rounds, keyql(adviseFile), keyql("csv.keyql.sql"))
	if err != nil {
		return err
	}
	advising, importing := wallTime(got[0].median()), wallTime(got[1].median())
	fmt.Printf("The import and then `ADVISE`: %.2f s, which is %.1f times the import alone.\n\n",
		advising, advising/importing)
	return nil
}

// compareWithBinary compares this keyql with another. Each ratio is taken within a round,
// where both met the same noise, and their range shows how much of that there was.
func (dir folder) compareWithBinary(other string) error {
	fmt.Println("| Work | This keyql | The other | Ratio | Its range | Ratio of CPU time | Ratio of peak memory |")
	fmt.Println("|---|--:|--:|--:|--:|--:|--:|")
	row := func(name, input string, rounds int) error {
		ours, theirs, err := dir.pair(rounds, keyql(input), keyqlAt(other, input))
		if err != nil {
			return err
		}
		wall := ratios(ours, theirs, wallTime)
		fmt.Printf("| %s | %.3f s | %.3f s | %.2f | %.2f to %.2f | %.2f | %.2f |\n", name,
			wallTime(ours.median()), wallTime(theirs.median()), median(wall), slices.Min(wall), slices.Max(wall),
			median(ratios(ours, theirs, cpuTime)), median(ratios(ours, theirs, peakMemory)))
		return nil
	}
	for _, j := range jobs() {
		if err := row(j.name, j.keyqlFile(), *rounds); err != nil {
			return err
		}
	}
	return row("start-up", startFile, startsPerRound**rounds)
}

func wallTime(o outcome) float64   { return o.wall.Seconds() }
func cpuTime(o outcome) float64    { return o.cpu.Seconds() }
func peakMemory(o outcome) float64 { return float64(o.resident) }

// ratios divides one figure of ours by theirs, round by round.
func ratios(ours, theirs runs, figure func(outcome) float64) []float64 {
	all := make([]float64, len(ours))
	for round := range all {
		all[round] = figure(ours[round]) / figure(theirs[round])
	}
	return all
}
