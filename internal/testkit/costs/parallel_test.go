package costs

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/keyql/keyql/value"
)

// perSecond has each of so many goroutines repeat a step, and returns the rate of them all.
func (c client) perSecond(goroutines, steps int, step func(c client, goroutine, n int)) float64 {
	var crowd sync.WaitGroup
	start := time.Now()
	for goroutine := range goroutines {
		crowd.Go(func() {
			own := c.another()
			for n := range steps {
				step(own, goroutine, n)
			}
		})
	}
	crowd.Wait()
	return float64(goroutines*steps) / time.Since(start).Seconds()
}

// BenchmarkWriters flushes to the disk that holds the temporary folder. Package storage counts the flushes.
func BenchmarkWriters(b *testing.B) {
	c := onFile(b, "always")
	c.run("CREATE TABLE events (id NUMBER PARTITION KEY)")
	c.run("INSERT INTO events VALUES {id: 1, n: 0}")
	update := func(c client, _, _ int) { c.run("UPDATE events SET n = n + 1 WHERE id = 1") }
	var alone, together float64
	for b.Loop() {
		alone += c.perSecond(1, 1000, update)
		together += c.perSecond(32, 200, update)
	}
	b.ReportMetric(alone/float64(b.N), "commits/s-alone")
	b.ReportMetric(together/alone, "times-with-32")
}

func BenchmarkReadersOfTwoTables(b *testing.B) {
	const items = 10_000
	c, file := inMemory(b), ordersFile(b, items)
	var gets, scans []string
	for _, table := range []string{"first", "second"} {
		c.loadOrders(table, file)
		gets = append(gets, "SELECT * FROM "+table+" WHERE customer = ? AND id = ?")
		scans = append(scans, "SELECT COUNT(*) FROM "+table+" WHERE total < 500 ALLOW SCAN")
	}
	customers := make([]value.Value, items)
	for id := range customers {
		customers[id] = value.String(fmt.Sprintf("customer-%06d", id/10))
	}
	compare := func(name string, steps int, step func(c client, goroutine, n int)) {
		b.Run(name, func(b *testing.B) {
			var alone, together float64
			for b.Loop() {
				alone += c.perSecond(1, steps, step)
				together += c.perSecond(2, steps, step)
			}
			b.ReportMetric(together/alone, "times-with-2")
		})
	}
	compare("get", 200_000, func(c client, table, n int) { c.run(gets[table], customers[n%items], number(n%items)) })
	compare("scan", 100, func(c client, table, _ int) { c.run(scans[table]) })
}

func TestANewSessionParsesNothingThatAnotherHas(t *testing.T) {
	c := inMemory(t)
	c.createSmall()
	const most = 40 // parsing this get takes hundreds
	if got := testing.AllocsPerRun(100, func() { c.another().getSmall() }); got > most {
		t.Errorf("got %.0f allocations, want at most %d", got, most)
	}
}

func BenchmarkGet(b *testing.B) {
	c := inMemory(b)
	c.createSmall()
	b.Run("same-session", func(b *testing.B) {
		for b.Loop() {
			c.getSmall()
		}
	})
	b.Run("new-session", func(b *testing.B) {
		for b.Loop() {
			c.another().getSmall()
		}
	})
}
