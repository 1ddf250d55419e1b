package schema

import (
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/value"
)

func TestLimitsOfKeys(t *testing.T) {
	multi := Index{Name: "multi", Key: Key{[]Attribute{str("p1"), str("p2"), str("s1"), str("s2")}, 2}}
	table := build(t, define(global("g", str("gp"), str("gs")), local("l", str("ls")), multi))
	four := func(p1, p2, s1, s2 int) value.Item {
		return keyed.With("p1", text(p1)).With("p2", text(p2)).With("s1", text(s1)).With("s2", text(s2))
	}
	for _, c := range []struct {
		name string
		item value.Item
		want fault.Reason
	}{
		{"no index key", keyed, accepted},
		{"no sort key", keyed.With("sk", value.Value{}), fault.KeyMissing},
		{"a number for a string", keyed.With("pk", value.Int(1)), fault.KeyType},
		{"an empty key", keyed.With("sk", text(0)), fault.KeyEmpty},
		{"an empty attribute", keyed.With("other", text(0)), accepted},
		{"the longest keys", keyed.With("pk", text(2048)).With("sk", text(1024)).With("ls", text(1024)), accepted},
		{"a long partition key", keyed.With("pk", text(2049)), fault.PartitionKeySize},
		{"a long sort key", keyed.With("sk", text(1025)), fault.SortKeySize},
		{"a NULL index key", keyed.With("gp", value.Null()), fault.KeyType},
		{"an empty index key", keyed.With("gp", text(0)), fault.KeyEmpty},
		{"a long index partition key", keyed.With("gp", text(2049)), fault.PartitionKeySize},
		{"a long local sort key", keyed.With("ls", text(1025)), fault.SortKeySize},
		{"the longest sums", four(2000, 48, 1000, 24), accepted},
		{"a long partition sum", four(2000, 49, 1, 1), fault.PartitionKeySize},
		{"a long sort sum", four(1, 1, 1000, 25), fault.SortKeySize},
		{"the longest name", keyed.With(strings.Repeat("n", 65535), text(1)), accepted},
		{"a long name", keyed.With(strings.Repeat("n", 65536), text(1)), fault.AttributeNameLength},
		{"an empty name", keyed.With("", text(1)), fault.AttributeNameLength},
	} {
		expectReason(t, c.name, table.CheckItem("", c.item), c.want)
	}

	bad := keyed.With("gp", value.Int(1)).With("ls", value.Int(1))
	for want, item := range map[string]value.Item{"g": bad, "": bad.With("pk", value.Int(1))} {
		if cause := fault.Of(table.CheckItem("", item)); cause == nil || cause.Owner.Index != want {
			t.Errorf("%s: got %v, want the error of index %q", item, cause, want)
		}
	}
	expectReason(t, "an update of another attribute", table.CheckItem(bad, bad.With("other", text(1))), accepted)
	expectReason(t, "an update of the bad key", table.CheckItem(bad, bad.With("gp", value.Int(2))), fault.KeyType)
}

func TestAnItemSharesItsLimitWithEachLocalEntry(t *testing.T) {
	whole, wholeGlobal := local("all", str("x")), global("g", str("x"))
	whole.Projection.All, wholeGlobal.Projection.All = true, true
	keysOnly := local("keys", str("x")) // its entry has 8 bytes
	for _, c := range []struct {
		name    string
		indexes []Index
		size    int
		want    fault.Reason
	}{
		{"no index", nil, 409_600, accepted},
		{"no index, over", nil, 409_601, fault.ItemSize},
		{"global", []Index{wholeGlobal}, 409_600, accepted},
		{"ALL", []Index{whole}, 204_800, accepted},
		{"ALL, over", []Index{whole}, 204_801, fault.ItemAndEntrySize},
		{"KEYS_ONLY", []Index{keysOnly}, 409_592, accepted},
		{"KEYS_ONLY, over", []Index{keysOnly}, 409_593, fault.ItemAndEntrySize},
		{"not summed over indexes", []Index{whole, keysOnly}, 204_800, accepted},
		{"not in the index", []Index{local("l", str("absent"))}, 409_600, accepted},
	} {
		item := keyed.With("x", text(1)).With("y", text(c.size-9))
		expectReason(t, c.name, build(t, define(c.indexes...)).CheckItem("", item), c.want)
	}
}

func TestHowAnItemFitsAKey(t *testing.T) {
	for item, want := range map[value.Item]Fit{
		keyed.With("x", text(1)).With("y", value.Int(0)): Fits,
		keyed.With("x", text(0)).With("y", value.Int(0)): Missized,
		keyed.With("x", text(0)).With("y", text(1)):      Mistyped,
		keyed.With("x", value.Null()):                    Lacking,
	} {
		if got := key(str("x"), num("y")).FitOf(item); got != want {
			t.Errorf("%s has fit %d, want %d", item, got, want)
		}
	}
}

func TestWriteUnitsOfIndexes(t *testing.T) {
	g, l := global("g", str("gsiPk")), local("l", str("lsiSk"))
	g.Projection.Include, l.Projection.All = []string{"proj"}, true
	table := build(t, define(g, l))
	units := func(ix *Index, before, after value.Item) float64 {
		entry := func(item value.Item) IndexedItem {
			if ix.Key.FitOf(item) != Fits {
				return IndexedItem{}
			}
			size := table.EntrySize(ix, item, item.Size())
			if want := table.Entry(ix, item).Size(); size != want {
				t.Errorf("EntrySize is %d for an entry of %d bytes", size, want)
			}
			return IndexedItem{Item: item, Key: string(ix.Key.Of(item)), Size: size}
		}
		remove, write := table.IndexUnits(ix, new(entry(before)), new(entry(after)))
		return remove + write
	}
	// sized returns an item that is only in g, with an entry of so many bytes.
	sized := func(bytes int) value.Item { return keyed.With("gsiPk", text(1)).With("proj", text(bytes-16)) }
	moved := func(item value.Item) value.Item { return item.With("gsiPk", value.String("y")) }
	small := sized(18).With("lsiSk", text(1))
	for _, c := range []struct {
		name          string
		before, after value.Item
		g, l          float64
	}{
		{"in neither", "", keyed, 0, 0},
		{"new", "", small, 1, 1},
		{"unchanged", small, small, 0, 0},
		{"not projected", small, small.With("other", text(1)), 0, 1},
		{"projected", small, small.With("proj", text(1)), 1, 1},
		{"key removed", small, small.With("gsiPk", value.Value{}), 1, 1},
		{"deleted", small, "", 1, 1},
		{"global key changed", small, moved(small), 2, 1},
		{"local key changed", small, small.With("lsiSk", text(2)), 0, 2},
		{"large item, small entry", "", sized(18).With("other", text(3000)), 1, 0},
		{"one block", "", sized(1024), 1, 0},
		{"two blocks", "", sized(1025), 2, 0},
		{"large, deleted", sized(3017), "", 3, 0},
		{"shrunk", sized(3017), sized(18), 3, 0},
		{"grown", sized(18), sized(3017), 3, 0},
		{"moved, each rounded", sized(1517), moved(sized(1517)), 4, 0},
		{"moved and shrunk", sized(3017), moved(sized(18)), 4, 0},
	} {
		if onG, onL := units(&g, c.before, c.after), units(&l, c.before, c.after); onG != c.g || onL != c.l {
			t.Errorf("%s: got %v and %v units, want %v and %v", c.name, onG, onL, c.g, c.l)
		}
	}
}

func TestAStartKeyHasExactlyBothKeys(t *testing.T) {
	table := build(t, define(global("g", str("x"))))
	exact := keyed.With("x", text(1))
	for item, want := range map[value.Item]fault.Reason{
		exact:                         accepted,
		keyed:                         fault.StartKeyShape,
		exact.With("other", text(1)):  fault.StartKeyShape,
		exact.With("x", value.Int(1)): fault.StartKeyShape,
	} {
		expectReason(t, item.String(), table.CheckPosition(table.Index("g"), item), want)
	}
}
