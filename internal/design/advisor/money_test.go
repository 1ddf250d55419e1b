package advisor_test

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/keyql/keyql/value"
)

func (s *shop) number(row value.Item, column string) float64 {
	s.Helper()
	n, err := strconv.ParseFloat(row.Get(column).String(), 64)
	if err != nil {
		s.Fatalf("%s of %v: %v", column, row, err)
	}
	return n
}

// bill returns the dollars a month of the patterns and the storage.
func (s *shop) bill() (dollars float64) {
	for _, row := range s.rows("SHOW WORKLOAD BY INDEX") {
		dollars += s.number(row, "on_demand_month") + s.number(row, "storage_month")
	}
	return dollars
}

const newOrders = `SET horizon = '0 days'; CREATE PATTERN buy RATE 50/s AS INSERT INTO orders VALUES
	{customer: 'c1', id: 1000, status: 's1', day: 1, total: 5, city: 'city1'};`

func TestNetsAreTheChangeOfTheBillAndComeLargestFirst(t *testing.T) {
	s := newShop(t, ", LOCAL INDEX idle (total), GLOBAL INDEX spare (city)", "")
	s.script(newOrders + `SET samples = 50;
		CREATE PATTERN move RATE 5/s AS UPDATE orders SET day = 77 WHERE customer = 'c1' AND id = 1;
		CREATE PATTERN daily RATE 30/s AS SELECT id FROM orders WHERE day = zipf(40);
		CREATE PATTERN board RATE 500/s AS SELECT id FROM orders WHERE status = 's' || zipf(15)`)
	before := s.bill()
	var indexes []string
	var nets []float64
	promised := 0.0
	for _, finding := range s.rows("ADVISE") {
		indexes = append(indexes, field(finding, "index"))
		nets = append(nets, -s.number(finding, "net_month"))
		promised += s.number(finding, "net_month")
		s.script(field(finding, "fix"))
	}
	if want := []string{"by_status", "idle", "spare", "by_day"}; !slices.Equal(indexes, want) ||
		!slices.IsSorted(nets) {
		t.Errorf("got %v at costs of %v, want %v", indexes, nets, want)
	}
	if saved := before - s.bill(); math.Abs(saved-promised) > 0.001*saved {
		t.Errorf("the fixes saved %v, and promised %v", saved, promised)
	}
	if again := s.rows("ADVISE"); len(again) > 0 {
		t.Errorf("after the fixes there are still findings: %v", again)
	}
}

func TestAnIndexThatCostsMoreThanItSavesIsNotAdvised(t *testing.T) {
	s := newShop(t, "", "")
	s.script(newOrders + "CREATE PATTERN report RATE 1/h AS SELECT id FROM orders WHERE day = zipf(40)")
	finding := s.only()
	s.wantText(finding, "finding", "cost more than it saves", "$82.1")
	if field(finding, "fix") != "" || s.number(finding, "net_month") != 0 {
		t.Errorf("got %v, want no fix", finding)
	}
}

func TestHotPartitionsGoByHeadroom(t *testing.T) {
	s := newShop(t, "", "")
	const pattern = "CREATE OR REPLACE PATTERN count RATE %d/s AS " +
		"UPDATE orders SET total = total + 1 WHERE customer = 'c1' AND id = 1"
	s.script(fmt.Sprintf(pattern, 400))
	if findings := s.rows("ADVISE"); len(findings) > 0 {
		t.Errorf("got %v, want none", findings)
	}
	s.script(fmt.Sprintf(pattern, 800))
	s.wantText(s.only(), "finding", "'c1'", "headroom is 1.25")
}

func TestAHotPartitionThatAFixCoolsSaysSo(t *testing.T) {
	s := newShop(t, "", "")
	s.script("CREATE PATTERN daily RATE 5000/s AS SELECT id FROM orders WHERE day = 3")
	findings := s.rows("ADVISE")
	if len(findings) != 3 {
		t.Fatalf("got %v, want a scan, the quota and a hot partition", findings)
	}
	s.wantText(findings[0], "finding", "headroom 1.2 on its own key")
	s.wantText(findings[1], "finding", "Within the quota", "The other fixes raise that")
	s.wantText(findings[2], "finding", "The other fixes take all its traffic away")
}

func TestLocalAndGlobalSideBySideMatchTheRealIndexes(t *testing.T) {
	const patterns = newOrders + `CREATE PATTERN find RATE 2000/s AS
		SELECT id FROM orders WHERE customer = 'c1' AND status = pick('s4', 's5')`
	s := newShop(t, "", "")
	s.script(patterns)
	loadOf := func(kind string) value.Item {
		built := newShop(t, ", "+kind+" INDEX ix (customer, status) PROJECTION KEYS_ONLY", "")
		built.script(patterns)
		return built.rows("SHOW WORKLOAD BY INDEX")[1]
	}
	local, global := loadOf("LOCAL"), loadOf("GLOBAL")
	s.wantText(
		s.rows("ADVISE")[0],
		"finding",
		fmt.Sprintf(
			"headroom %v on the table's key; 'c1' meets the limit of 10GB in %v days; only a new table",
			local.Get("headroom"),
			local.Get("days_to_limit"),
		),
		fmt.Sprintf("headroom %v on its own key; no limit of size; it can be dropped", global.Get("headroom")),
	)
}

func TestNoIndexThatWouldRefuseAPatternsWrites(t *testing.T) {
	s := newShop(t, "", "")
	s.script(`CREATE PATTERN odd RATE 1/h AS INSERT INTO orders VALUES {customer: 'c1', id: 1000, day: 'soon'};
		CREATE PATTERN daily RATE 30/s AS SELECT id FROM orders WHERE day = zipf(40)`)
	if fix := field(s.only(), "fix"); fix != "" {
		t.Errorf("got the fix %s", fix)
	}
}

func TestANetCountsStorage(t *testing.T) {
	netAt := func(price int) float64 {
		s := newShop(t, "", "")
		s.script(
			fmt.Sprintf(
				"SET price_storage = %d; CREATE PATTERN daily RATE 50/s AS SELECT * FROM orders WHERE day = zipf(40)",
				price,
			),
		)
		net, _ := strconv.ParseFloat(s.only().Get("net_month").Text(), 64)
		return net
	}
	s := newShop(t, ", GLOBAL INDEX by_day (day NUMBER)", "")
	s.script("SET price_storage = 10000")
	storage, _ := strconv.ParseFloat(s.rows("SHOW COST")[1].Get("storage_month").Text(), 64)
	if lost := netAt(0) - netAt(10_000); storage < 0.5 || math.Abs(lost-storage) > 0.02 {
		t.Errorf("the net falls by %v for storage that costs %v", lost, storage)
	}
}
