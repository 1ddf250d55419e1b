//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
)

// A sizedJob is a script that is run on tables of two sizes.
type sizedJob struct {
	name   string
	script []part
	flags  []string
}

func (n orders) sizedJobs(database string) []sizedJob {
	imported := literal(keyqlSchema + "IMPORT INTO orders FROM 'grow.csv';\n")
	return []sizedJob{
		{"single-row `INSERT`s", []part{literal(keyqlSchema), n.inserts()}, nil},
		{"`IMPORT` of CSV", []part{imported}, nil},
		{"that, then the 50 counts", []part{imported, n.scans(50, count+allowScan)}, nil},
		{"that import, then the three `UPDATE`s", []part{imported, thrice(postpone + allowScan)}, nil},
		{"reopening the file", nil, []string{"--db", database}},
	}
}

// compareSizes compares keyql with itself, at ten times the items.
func (dir folder) compareSizes() error {
	few, err := dir.runSizedJobs(small)
	if err != nil {
		return err
	}
	many, err := dir.runSizedJobs(large)
	if err != nil {
		return err
	}

	fmt.Println("| Work | An item, of 100,000 | Of 1,000,000 | Growth | Peak memory an item, of 1,000,000 |")
	fmt.Println("|---|--:|--:|--:|--:|")
	for i, j := range small.sizedJobs("") {
		ofFew := wallTime(few[i].median()) / float64(small) * 1e6
		ofMany := wallTime(many[i].median()) / float64(large) * 1e6
		memory := many[i].median().resident / int64(large)
		fmt.Printf("| %s | %.1f µs | %.1f µs | %.2f | %d B |\n", j.name, ofFew, ofMany, ofMany/ofFew, memory)
	}
	return nil
}

func (dir folder) runSizedJobs(n orders) ([]runs, error) {
	const mostRounds = 3
	database := fmt.Sprintf("%d.db", n)
	err := errors.Join(os.RemoveAll(dir.path(database)), dir.write("grow.csv", n.csv()...))
	var commands []command
	for i, j := range n.sizedJobs(database) {
		file := fmt.Sprintf("grow-%d.sql", i)
		err = errors.Join(err, dir.write(file, append(j.script, n.probe())...))
		commands = append(commands, keyql(file, j.flags...))
	}
	if err != nil {
		return nil, err
	}

	// Single writes leave the file in no order, which is the slowest to reopen.
	if _, err := dir.run(keyql(commands[0].input, "--db", database, "--sync", "never")); err != nil {
		return nil, err
	}
	return dir.inTurn(min(*rounds, mostRounds), commands...)
}
