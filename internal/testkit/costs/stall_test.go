package costs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/keyql/keyql/diag"
)

// longWork is statements that each go through the whole of the table orders.
var longWork = []struct{ name, statement string }{
	{"scan", "SELECT COUNT(*) FROM orders WHERE " + manyOrs(3000) + " ALLOW SCAN"},
	{"sort", "SELECT * FROM orders ORDER BY total ALLOW SCAN"},
	{"check", "CHECK TABLE orders"},
	{"update", "UPDATE orders SET total = total + 1 WHERE total >= 0 ALLOW SCAN"},
	{"index", "CREATE GLOBAL INDEX by_total ON orders (total)"},
}

func manyOrs(count int) string {
	tests := make([]string, count)
	for i := range tests {
		tests[i] = fmt.Sprintf("total = -%d", 1+i)
	}
	return strings.Join(tests, " OR ")
}

// watchedContext calls a function whenever a statement asks whether it has ended.
type watchedContext struct {
	context.Context
	asked func()
}

func (c watchedContext) Err() error {
	c.asked()
	return c.Context.Err()
}

// The statement stands still wherever it looks at its context, so a get that waited for it would never end.
func TestAGetDoesNotWaitForWorkOnAnotherTable(t *testing.T) {
	c := inMemory(t)
	c.createSmall()
	c.loadOrders("orders", ordersFile(t, 100))
	for _, work := range longWork {
		reader := c.another()
		if _, err := c.session.Exec(watchedContext{t.Context(), reader.getSmall}, work.statement); err != nil {
			t.Errorf("%s: %v", work.name, err)
		}
	}
}

func TestLongWorkStopsWhenItIsCancelled(t *testing.T) {
	const items, mostBetweenLooks = 3000, 1024
	c := inMemory(t)
	c.loadOrders("orders", ordersFile(t, items))
	for _, work := range longWork {
		ctx, cancel := context.WithCancel(t.Context())
		looks := 0
		_, err := c.session.Exec(watchedContext{ctx, func() {
			looks++
			if looks > 1+items/mostBetweenLooks {
				cancel()
			}
		}}, work.statement)
		cancel()
		if !errors.Is(err, diag.Cancelled) {
			t.Errorf("%s: got %v after %d looks at the context, want %s", work.name, err, looks, diag.Cancelled)
		}
	}
}

func TestACancelledQueryYieldsNoMoreRows(t *testing.T) {
	c := inMemory(t)
	c.loadOrders("orders", ordersFile(t, 100))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var results []error
	for _, err := range c.session.Query(ctx, "SELECT * FROM orders") {
		results = append(results, err)
		cancel()
	}
	if len(results) != 2 || !errors.Is(results[1], diag.Cancelled) {
		t.Errorf("got %v, want one row and then %s", results, diag.Cancelled)
	}
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

// BenchmarkGetBesideLongWork gets an item of another table every millisecond.
func BenchmarkGetBesideLongWork(b *testing.B) {
	c := inMemory(b)
	c.createSmall()
	c.loadOrders("orders", ordersFile(b, 500_000))
	for _, work := range longWork {
		b.Run(work.name, func(b *testing.B) {
			var slowest time.Duration
			for b.Loop() {
				var done atomic.Bool
				go func() {
					defer done.Store(true)
					ctx, cancel := context.WithTimeout(b.Context(), 5*time.Second) // the scan would take minutes
					defer cancel()
					if _, err := c.db.Session().Exec(ctx, work.statement); err != nil && !errors.Is(err, diag.Cancelled) {
						b.Error(err)
					}
				}()
				for ; !done.Load(); time.Sleep(time.Millisecond) {
					start := time.Now()
					c.getSmall()
					slowest = max(slowest, time.Since(start))
				}
				c.run("DROP INDEX IF EXISTS by_total")
			}
			b.ReportMetric(milliseconds(slowest), "ms-slowest-get")
		})
	}
}

func BenchmarkDeadline(b *testing.B) {
	const allowed = 200 * time.Millisecond
	c := inMemory(b)
	c.loadOrders("orders", ordersFile(b, 1_000_000))
	for _, work := range longWork {
		b.Run(work.name, func(b *testing.B) {
			var latest time.Duration
			for b.Loop() {
				start := time.Now()
				ctx, cancel := context.WithTimeout(b.Context(), allowed)
				_, err := c.session.Exec(ctx, work.statement)
				latest = max(latest, time.Since(start)-allowed)
				cancel()
				if !errors.Is(err, diag.Cancelled) {
					b.Fatalf("got %v, want %s", err, diag.Cancelled)
				}
			}
			b.ReportMetric(milliseconds(latest), "ms-late")
		})
	}
}
