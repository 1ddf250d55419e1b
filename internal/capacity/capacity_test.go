package capacity

import (
	"math"
	"sync"
	"testing"
)

func TestReadUnits(t *testing.T) {
	for bytes, want := range map[int][3]float64{
		0:         {0.5, 1, 2},
		4096:      {0.5, 1, 2},
		4097:      {1, 2, 4},
		1500 * 64: {12, 24, 48},
		409_600:   {50, 100, 200},
	} {
		got := [3]float64{ReadUnits(bytes, Eventual), ReadUnits(bytes, Strong), ReadUnits(bytes, Transactional)}
		if got != want {
			t.Errorf("%d bytes: got %v, want %v", bytes, got, want)
		}
	}
}

func TestWriteUnits(t *testing.T) {
	for bytes, want := range map[int]float64{0: 1, 1024: 1, 1025: 2, 3017: 3, 3584: 4, 409_600: 400} {
		plain, doubled := ItemWriteUnits(bytes, false), ItemWriteUnits(bytes, true)
		if WriteUnits(bytes) != want || plain != want || doubled != 2*want {
			t.Errorf("%d bytes: got %v, and %v in a transaction; want %v and twice that", bytes, plain, doubled, want)
		}
	}
}

func TestAPageEndsAtOneMegabyte(t *testing.T) {
	for _, c := range []struct {
		bytes, fetchedBlocks int
		want                 bool
	}{
		{1_048_575, 0, false},
		{1_048_576, 0, true},
		{4096, 254, false},
		{4097, 254, true}, // with fetches, the entries are rounded up too
		{1, 255, true},
	} {
		if got := PageIsFull(c.bytes, c.fetchedBlocks); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// A month has 730 hours, which is 2,628,000 seconds.
func TestListPrices(t *testing.T) {
	p := ListPrices
	for _, c := range []struct {
		name      string
		got, want float64
	}{
		{"a million reads", p.Requests(Units{Read: 1e6}), 0.125},
		{"a million writes", p.Requests(Units{Write: 1e6}), 0.625},
		{"a read a second", p.OnDemandMonth(Units{Read: 1}), 0.3285},
		{"a write a second", p.OnDemandMonth(Units{Write: 1}), 1.6425},
		{"100 RCU", p.ThroughputMonth(100, 0), 9.49},
		{"100 WCU", p.ThroughputMonth(0, 100), 47.45},
		{"70 reads a second need 100 RCU", p.ProvisionedMonth(Units{Read: 70}), 9.49},
		{"70 writes a second need 100 WCU", p.ProvisionedMonth(Units{Write: 70}), 47.45},
		{"a GB", p.StorageMonth(1 << 30), 0.25},
		{"a GB with 100 bytes for each item", p.StorageMonth(Stored(1<<20, 924<<20)), 0.25},
	} {
		if math.Abs(c.got-c.want) > 1e-9 {
			t.Errorf("%s: got $%v, want $%v", c.name, c.got, c.want)
		}
	}
}

func TestFormats(t *testing.T) {
	for _, c := range [][2]string{
		{Dollars(0), "$0"},
		{Dollars(0.000000125), "$0.000000125"},
		{Dollars(0.123456), "$0.1235"},
		{Dollars(1), "$1.00"},
		{Dollars(1234.567), "$1234.57"},
		{Decimal(Round(12.3456)), "12.35"},
		{Decimal(Round(12345.678)), "12345.68"},
		{FormatSize(1025), "1025B"},
		{FormatSize(1536 << 10), "1536KB"},
		{FormatSize(10 << 30), "10GB"},
		{RoughSize(1023), "1023 B"},
		{RoughSize(1536 << 10), "1.5 MB"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestParseSize(t *testing.T) {
	for text, want := range map[string]int64{"1": 1, "7B": 7, "400kb": 409_600, "1.5 GB": 3 << 29, "2TB": 2 << 40} {
		if got, ok := ParseSize(text); !ok || got != want {
			t.Errorf("%q: got %d, %v; want %d", text, got, ok, want)
		}
	}
	for _, text := range []string{"", "KB", "0", "0.5", "-1KB", "NaN", "Inf", "1e19", "1PB"} {
		if got, ok := ParseSize(text); ok {
			t.Errorf("%q was read as %d", text, got)
		}
	}
}

func TestMeterKeepsTablesAndIndexesApart(t *testing.T) {
	var meter Meter
	var group sync.WaitGroup
	for range 10 {
		group.Go(func() {
			meter.Add(Usage{{Table: "a", Read: 0.5}, {Table: "a", Index: "i", Write: 2}, {Table: "b", Throttled: 1}})
		})
	}
	group.Wait()
	expect := func(want ...Units) {
		t.Helper()
		for _, units := range want {
			if got := meter.Of(units.Table, units.Index); got != units {
				t.Errorf("got %+v, want %+v", got, units)
			}
		}
	}
	a, b := Units{Table: "a", Read: 5}, Units{Table: "b", Throttled: 10}
	expect(a, b, Units{Table: "a", Index: "i", Write: 20}, Units{Table: "b", Index: "i"})
	meter.ForgetIndex("a", "i")
	expect(a, b, Units{Table: "a", Index: "i"})
	meter.ForgetTable("a")
	expect(b, Units{Table: "a"})
	meter.Reset()
	expect(Units{Table: "b"})
}
