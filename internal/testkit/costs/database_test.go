package costs

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/value"
)

// client is a session that fails its test at any error.
type client struct {
	testing.TB
	db      *executor.DB
	session *executor.Session
}

func open(tb testing.TB, options executor.Options) client {
	db, err := executor.Open(tb.Context(), options)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = db.Close() })
	return client{tb, db, db.Session()}
}

func inMemory(tb testing.TB) client { return open(tb, executor.Options{}) }

func onFile(tb testing.TB, sync string) client {
	return open(tb, executor.Options{Path: filepath.Join(tb.TempDir(), "costs.db"), Sync: sync})
}

// another returns a client for another goroutine.
func (c client) another() client { return client{c.TB, c.db, c.db.Session()} }

func (c client) run(statement string, args ...value.Value) executor.Result {
	result, err := c.session.Exec(context.Background(), statement, args...)
	if err != nil {
		c.Errorf("%.80s: %v", statement, err)
	}
	return result
}

func (c client) close() {
	if err := c.db.Close(); err != nil {
		c.Error(err)
	}
}

func number(n int) value.Value { return value.Int(int64(n)) }

func writeFile(tb testing.TB, name string, content []byte) value.Value {
	path := filepath.Join(tb.TempDir(), name)
	if err := os.WriteFile(path, content, 0o600); err != nil {
		tb.Fatal(err)
	}
	return value.String(path)
}

// ordersFile writes so many orders in a random order, ten for each customer.
func ordersFile(tb testing.TB, count int) value.Value {
	content := bytes.NewBufferString("customer,id,day,product,total\n")
	random := rand.New(rand.NewPCG(1, 2))
	for _, id := range random.Perm(count) {
		fmt.Fprintf(content, "customer-%06d,%d,%d,product-%06d,%d\n", id/10, id, 20_000+random.IntN(1000), random.IntN(1+count/10), random.IntN(100_000))
	}
	return writeFile(tb, "orders.csv", content.Bytes())
}

// loadOrders makes a table with a local and a global index, and returns once all its keys are in order.
func (c client) loadOrders(table string, file value.Value) {
	c.run("CREATE TABLE " + table + ` (customer STRING, id NUMBER, day NUMBER, product STRING, total NUMBER,
		PRIMARY KEY (customer, id), LOCAL INDEX by_day (customer, day), GLOBAL INDEX by_product (product, day))`)
	c.run("IMPORT INTO "+table+" FROM ?", file)
	c.settleOrders(table)
}

func (c client) settleOrders(table string) {
	for _, path := range []string{"PRIMARY", "INDEX by_day", "INDEX by_product"} {
		c.run("SELECT * FROM " + table + " USING " + path + " LIMIT 1 ALLOW SCAN")
	}
}

// createSmall makes the table that getSmall reads.
func (c client) createSmall() {
	c.run("CREATE TABLE small (id NUMBER PARTITION KEY)")
	c.run("INSERT INTO small VALUES (1)")
}

func (c client) getSmall() {
	if c.run("SELECT * FROM small WHERE id = 1 CONSISTENT").Count != 1 {
		c.Error("the get found nothing")
	}
}
