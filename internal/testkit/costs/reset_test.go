package costs

import (
	"testing"

	"github.com/keyql/keyql/value"
)

// BenchmarkSeededTables compares the ways to give a test 10,000 items with two indexes, ready to be read.
func BenchmarkSeededTables(b *testing.B) {
	file := ordersFile(b, 10_000)
	b.Run("shared-partitions", func(b *testing.B) { benchmarkSeeding(b, func(c client) { c.loadOrders("orders", file) }) })

	c := inMemory(b)
	c.loadOrders("orders", file)
	c.run("UPDATE orders SET ends = 4000000000 + id ALLOW SCAN")
	expiring := writeFile(b, "expiring.csv", nil)
	c.run("EXPORT orders TO ?", expiring)
	b.Run("own-partitions-ttl-stream", func(b *testing.B) { benchmarkSeeding(b, func(c client) { c.loadApart(expiring) }) })
}

// loadApart makes a table that has the most to copy for each item.
func (c client) loadApart(file value.Value) {
	c.run(`CREATE TABLE orders (id NUMBER PARTITION KEY, day NUMBER, product STRING, ends NUMBER,
		GLOBAL INDEX by_day (day), GLOBAL INDEX by_product (product, day)) WITH (ttl = 'ends', stream = 'NEW_IMAGE')`)
	c.run("IMPORT INTO orders FROM ?", file)
	c.settleOrders("orders")
}

func benchmarkSeeding(b *testing.B, load func(client)) {
	seeded := inMemory(b)
	load(seeded)
	if err := seeded.session.KeepStart(); err != nil {
		b.Fatal(err)
	}

	b.Run("import", func(b *testing.B) {
		for b.Loop() {
			c := inMemory(b)
			load(c)
			c.close()
		}
	})
	b.Run("copy", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			db, session, err := seeded.db.CopyOfStart()
			if err != nil {
				b.Fatal(err)
			}
			c := client{b, db, session}
			c.settleOrders("orders")
			c.close()
		}
	})
	b.Run("reset", func(b *testing.B) {
		for b.Loop() {
			seeded.run("RESET DATABASE")
			seeded.settleOrders("orders")
		}
	})
}
