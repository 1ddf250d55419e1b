package costs

import (
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/value"
)

// updateALargeItem reads nothing, since a read would settle the backlog.
func (c client) updateALargeItem(times int) {
	c.run("CREATE TABLE documents (id NUMBER PARTITION KEY, n NUMBER, GLOBAL INDEX by_n (n))")
	c.run("INSERT INTO documents VALUES {id: 1, n: 0, body: ?}", value.String(strings.Repeat("x", 390<<10)))
	for range times {
		c.run("UPDATE documents SET n = n + 1 WHERE id = 1")
	}
}

func TestOldVersionsOfAnItemAreLetGo(t *testing.T) {
	before := liveBytes()
	inMemory(t).updateALargeItem(400)
	if held := (liveBytes() - before) / megabyte; held > 50 {
		t.Errorf("%.0f MB are held for one item", held)
	}
}

func BenchmarkUpdatesOfALargeItem(b *testing.B) {
	var peak float64
	for b.Loop() {
		c := inMemory(b)
		peak = max(peak, peakDuring(func() { c.updateALargeItem(5000) }))
		c.close()
	}
	b.ReportMetric(peak/megabyte, "MB-peak")
}

func BenchmarkUpdateOfAMillionItems(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(30)) // near what the keyql command has for a large heap
	file := ordersFile(b, 1_000_000)
	for _, attribute := range []string{"total", "day"} { // the second moves every entry of both indexes
		b.Run(attribute, func(b *testing.B) {
			var loading, updating time.Duration
			var loadPeak, loaded, updatePeak float64
			for b.Loop() {
				c := inMemory(b)
				start := time.Now()
				loadPeak = peakDuring(func() { c.loadOrders("orders", file) })
				loading += time.Since(start)
				loaded = liveBytes()
				updatePeak = peakDuring(func() {
					start = time.Now()
					c.run("UPDATE orders SET " + attribute + " = " + attribute + " + 1 WHERE total >= 0 ALLOW SCAN")
					c.settleOrders("orders")
					updating += time.Since(start)
				})
				c.close()
			}
			b.ReportMetric(loadPeak/megabyte, "MB-load-peak")
			b.ReportMetric(loaded/megabyte, "MB-loaded")
			b.ReportMetric(updatePeak/megabyte, "MB-update-peak")
			b.ReportMetric(loading.Seconds()/float64(b.N), "s-load")
			b.ReportMetric(updating.Seconds()/float64(b.N), "s-update")
		})
	}
}
