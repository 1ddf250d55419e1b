package costs

import "testing"

func BenchmarkScans(b *testing.B) {
	c := inMemory(b)
	c.loadOrders("orders", ordersFile(b, 100_000))
	for name, statement := range map[string]string{
		"count": "SELECT COUNT(*) FROM orders WHERE total > 50000 ALLOW SCAN",
		"group": "SELECT day, SUM(total) FROM orders WHERE total > 50000 GROUP BY day ORDER BY day ALLOW SCAN",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c.run(statement)
			}
		})
	}
}
