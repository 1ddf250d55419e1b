//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

const keyqlSchema = `CREATE TABLE orders (customer STRING, id NUMBER, day NUMBER, product STRING, total NUMBER,
  PRIMARY KEY (customer, id), LOCAL INDEX by_day (customer, day), GLOBAL INDEX by_product (product, day));
`

// One transaction around everything is sqlite3's fastest way, for reads too.
const sqliteSchema = `CREATE TABLE orders (customer TEXT, id INTEGER, day INTEGER, product TEXT, total INTEGER,
  PRIMARY KEY (customer, id)) WITHOUT ROWID;
CREATE INDEX by_day ON orders (customer, day);
CREATE INDEX by_product ON orders (product, day);
BEGIN;
`

// perPartition is about how many orders a customer has, and how many a product.
const perPartition = 10

// maxTotal is above every order's total.
const maxTotal = 100_000

type order struct {
	customer string
	id, day  int
	product  string
	total    int
}

// orders is a number of made-up orders. Each is worked out from its id, so none need be kept.
type orders int

func (n orders) at(id int) order {
	random := rand.New(rand.NewPCG(uint64(id), 1))
	partitions := int(n) / perPartition
	return order{
		customer: fmt.Sprintf("customer-%06d", random.IntN(partitions)), id: id, day: 20_000 + random.IntN(1000),
		product: fmt.Sprintf("product-%06d", random.IntN(partitions)), total: random.IntN(maxTotal),
	}
}

// A part writes some of a file.
type part func(io.Writer)

func literal(text string) part { return func(w io.Writer) { fmt.Fprint(w, text) } }

func thrice(statement string) part { return literal(strings.Repeat(statement+";\n", 3)) }

func both(first, second part) part {
	return func(w io.Writer) {
		first(w)
		second(w)
	}
}

// each writes every order, in a random order.
func (n orders) each(format string) part {
	return func(w io.Writer) {
		for _, id := range rand.New(rand.NewPCG(1, 2)).Perm(int(n)) {
			o := n.at(id)
			fmt.Fprintf(w, format, o.customer, o.id, o.day, o.product, o.total)
		}
	}
}

func (n orders) inserts() part {
	return n.each("INSERT INTO orders (customer, id, day, product, total) VALUES ('%s', %d, %d, '%s', %d);\n")
}

func (n orders) csv() []part {
	return []part{literal("customer,id,day,product,total\n"), n.each("%s,%d,%d,%s,%d\n")}
}

func (n orders) jsonLines() part {
	return n.each(`{"customer":%q,"id":%d,"day":%d,"product":%q,"total":%d}` + "\n")
}

func (n orders) gets(count int) part {
	return func(w io.Writer) {
		random := rand.New(rand.NewPCG(3, 4))
		for range count {
			o := n.at(random.IntN(int(n)))
			fmt.Fprintf(w, "SELECT * FROM orders WHERE customer = '%s' AND id = %d;\n", o.customer, o.id)
		}
	}
}

// queries reads the local and the global index in turn.
func (n orders) queries(count int) part {
	return func(w io.Writer) {
		random := rand.New(rand.NewPCG(5, 6))
		for i := range count {
			o := n.at(random.IntN(int(n)))
			attribute, key := "customer", o.customer
			if i%2 == 1 {
				attribute, key = "product", o.product
			}
			fmt.Fprintf(w, "SELECT * FROM orders WHERE %s = '%s' AND day >= 20050 ORDER BY day;\n", attribute, key)
		}
	}
}

// probe reads the table and each index, so that there are rows to compare and no work is left undone.
func (n orders) probe() part {
	return func(w io.Writer) {
		fmt.Fprintf(w, "SELECT * FROM orders WHERE customer = '%s' ORDER BY id;\n", n.at(0).customer)
		n.queries(2)(w)
	}
}

// folder is where the work is written, and where the programs run.
type folder string

func (dir folder) path(name string) string { return filepath.Join(string(dir), name) }

func (dir folder) write(name string, parts ...part) error {
	file, err := os.Create(dir.path(name))
	if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	for _, write := range parts {
		write(buffered)
	}
	return errors.Join(buffered.Flush(), file.Close())
}

// scans runs a statement that filters on an attribute that is no key, with its bound raised each time.
// A small write comes before each, as in a table that is in use, so that no scan can reuse the work of the last.
func (n orders) scans(count int, format string) part {
	return func(w io.Writer) {
		random := rand.New(rand.NewPCG(9, 10))
		for i := range count {
			o := n.at(random.IntN(int(n)))
			fmt.Fprintf(w, "UPDATE orders SET total = %d WHERE customer = '%s' AND id = %d;\n",
				random.IntN(maxTotal), o.customer, o.id)
			fmt.Fprintf(w, format+";\n", i*maxTotal/count)
		}
	}
}

// variedGets reads a sum from each item by its key, in statements of which no two have the same structure.
func (n orders) variedGets(count int) part {
	return func(w io.Writer) {
		random := rand.New(rand.NewPCG(7, 8))
		for i := range count {
			o := n.at(random.IntN(int(n)))
			fmt.Fprintf(w, "SELECT %s FROM orders WHERE customer = '%s' AND id = %d;\n",
				anotherSum(i), o.customer, o.id)
		}
	}
}

// anotherSum spells a number's digits in base 3 as attributes, so that each statement has a structure of its own.
func anotherSum(i int) string {
	sum := "total"
	for ; i > 0; i /= 3 {
		sum += " + " + [...]string{"id", "day", "total"}[i%3]
	}
	return sum + " AS sum"
}
