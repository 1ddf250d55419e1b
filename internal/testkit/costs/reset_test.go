package costs

import "testing"

// BenchmarkSeededTables compares the ways to give a test 10,000 items with two indexes, ready to be read.
func BenchmarkSeededTables(b *testing.B) {
	file, seeded := ordersFile(b, 10_000), inMemory(b)
	seeded.loadOrders("orders", file)
	if err := seeded.session.KeepStart(); err != nil {
		b.Fatal(err)
	}

	b.Run("import", func(b *testing.B) {
		for b.Loop() {
			c := inMemory(b)
			c.loadOrders("orders", file)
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
