package costs

import (
	"fmt"
	"testing"
)

func lagging(tb testing.TB) client {
	c := inMemory(tb)
	c.run("SET clock = 'manual'")
	c.run("SET gsi_lag = '1h'")
	c.run("SET read_lag = '1h'")
	return c
}

func BenchmarkInsertThenReadALaggingIndex(b *testing.B) {
	for _, count := range []int{500, 5000, 50_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				c := lagging(b)
				c.run("CREATE TABLE jobs (id NUMBER PARTITION KEY, state STRING, GLOBAL INDEX by_state (state, id))")
				for id := range count {
					c.run("INSERT INTO jobs VALUES (?, 'new')", number(id))
					c.run("SELECT * FROM jobs USING INDEX by_state WHERE state = 'new' LIMIT 1")
				}
				c.close()
			}
		})
	}
}

// createTables makes so many tables of one item.
func (c client) createTables(count int) {
	for n := range count {
		c.run(fmt.Sprintf("CREATE TABLE table%d (id NUMBER PARTITION KEY)", n))
		c.run(fmt.Sprintf("INSERT INTO table%d VALUES (1)", n))
	}
}

func (c client) dropTables(count int) {
	for n := range count {
		c.run(fmt.Sprintf("DROP TABLE table%d", n))
	}
}

func BenchmarkGetBesideLaggingTables(b *testing.B) {
	for _, count := range []int{0, 2000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			c := lagging(b)
			c.createSmall()
			c.createTables(count)
			for b.Loop() {
				c.getSmall()
			}
		})
	}
}

func TestDroppingTablesTakesLinearWork(t *testing.T) {
	allocated := func(count int) float64 {
		c := onFile(t, "never")
		c.createTables(count)
		return allocatedBy(func() { c.dropTables(count) })
	}
	if few, many := allocated(100), allocated(800); many > 9*few {
		t.Errorf("eight times as many took %.0f bytes, against %.0f", many, few)
	}
}

func BenchmarkDropTables(b *testing.B) {
	for _, count := range []int{2000, 20_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				c := onFile(b, "never") // flushes would hide the rest
				c.createTables(count)
				b.StartTimer()
				c.dropTables(count)
				c.close()
			}
		})
	}
}
