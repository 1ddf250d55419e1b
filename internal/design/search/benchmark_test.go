package search_test

import (
	"fmt"
	"strings"
	"testing"
)

const benchmarkTables = 10

// forEachTable repeats statements, with each table's name in place of $t.
func forEachTable(statements string) (script string) {
	for n := range benchmarkTables {
		script += strings.ReplaceAll(statements, "$t", fmt.Sprint("orders", n))
	}
	return script
}

var benchmarkItems = forEachTable(`CREATE TABLE $t (id STRING PARTITION KEY);
INSERT INTO $t SELECT uuid() AS id, 'c' || zipf(1000) AS customer, 'p' || random_int(1, 500) AS product, n AS placed,
  CASE WHEN n % 50 = 0 THEN 'open' ELSE 'sent' END AS status, n % 100 AS total, repeat('x', 300) AS body
  FROM generate_series(1, 10000) AS n;
`)

var benchmarkPatterns = forEachTable(`
CREATE PATTERN $t_place RATE 50/s AS INSERT INTO $t VALUES {id: uuid(), customer: 'c' || random_int(1, 100000),
  product: 'p' || random_int(1, 500), placed: now(), status: 'sent', total: 5, body: repeat('x', 300)};
CREATE PATTERN $t_one RATE 100/s AS SELECT * FROM $t WHERE id = uuid();
CREATE PATTERN $t_mine RATE 200/s AS SELECT * FROM $t WHERE customer = 'c' || zipf(1000) ORDER BY placed DESC LIMIT 10;
CREATE PATTERN $t_sales RATE 5/s AS SELECT total FROM $t WHERE product = 'p' || random_int(1, 500) AND placed < 2000;
CREATE PATTERN $t_open RATE 2/s AS SELECT id, total FROM $t WHERE status = 'open' ORDER BY placed LIMIT 10;
`)

func BenchmarkLoadTenTables(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		open(b, benchmarkItems)
	}
}

func BenchmarkDesignTenTables(b *testing.B) {
	// At the last size an index passes its quota, so no design is sound and few can be ruled out early.
	for _, items := range []int{1e6, 1e9, 1e10} {
		b.Run(fmt.Sprint("assuming ", items), func(b *testing.B) {
			assumption := forEachTable(fmt.Sprintf("ASSUME $t HAS %d ITEMS;", items))
			d := open(b, benchmarkItems+benchmarkPatterns+assumption+"SET samples = 1000;")
			b.ReportAllocs()
			for b.Loop() {
				d.designs()
			}
		})
	}
}
