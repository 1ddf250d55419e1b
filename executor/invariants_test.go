package executor_test

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/testkit/randomsql"
	"github.com/keyql/keyql/value"
)

func TestEveryIndexEqualsOneRebuiltFromTheTable(t *testing.T) {
	forEachWorld(t, func(w *world) {
		for range 25 {
			w.stir(5)
			items := w.items()
			w.checkIndexes(items)
			for _, check := range w.must("CHECK TABLE things") {
				ix := w.index(check.Get("index").Text())
				entries, keyed := len(w.inIndex(ix, items)), len(keep(items, func(item value.Item) bool {
					return !slices.ContainsFunc(ix.Key.Attributes(), func(name string) bool {
						return item.Get(name).Missing()
					})
				}))
				want := fmt.Sprintf(
					"{'broken_promise': 0, 'entries': %d, 'index': '%s', 'invalid_key': %d, 'missing_key': %d, "+
						"'ok': TRUE}",
					entries, ix.Name, keyed-entries, len(items)-keyed)
				if check.String() != want {
					w.failf("CHECK TABLE gave %s, want %s", check, want)
				}
			}
		}
	})
}

// The store gathers changes that nobody reads, and makes them in batches of thousands.
func TestAFloodOfWritesArrivesInOrder(t *testing.T) {
	forEachWorld(t, func(w *world) {
		pool := make([]value.Item, 200)
		for i := range pool {
			pool[i] = w.Item()
		}
		stored := map[value.Item]value.Item{} // by key
		for range 50 {
			batch := make([]value.Value, 0, 200)
			for len(batch) < cap(batch) {
				if item := pool[w.IntN(len(pool))]; w.storable(item) {
					batch, stored[item.Pick(w.Key.Attributes())] = append(batch, value.Map(item)), item
				}
			}
			w.must("REPLACE INTO things VALUES ?"+strings.Repeat(", ?", len(batch)-1), batch...)
			for _, v := range batch[:3] {
				key := v.Item().Pick(w.Key.Attributes())
				w.must("DELETE FROM things WHERE " + equalTo(key).String())
				delete(stored, key)
			}
		}
		items := slices.Collect(maps.Values(stored))
		w.wantSame("the table", w.items(), items)
		w.checkIndexes(items)
		w.checkTotals(w.must("SHOW TABLES")[0], "", w.Key, items)
	})
}

// storable reports whether each attribute of the item that may be a key is fit to be one.
func (w *world) storable(item value.Item) bool {
	keys := w.Key.Attributes()
	for _, ix := range w.Indexes {
		keys = append(keys, ix.Key.Attributes()...)
	}
	return !slices.ContainsFunc(keys, func(name string) bool {
		v := item.Get(name)
		return !v.Missing() && (v.Kind() != w.Kind(name) || v.Size() == 0)
	})
}

func (w *world) checkIndexes(items []value.Item) {
	w.Helper()
	for _, ix := range w.Indexes {
		w.wantSame("index "+ix.Name, w.must("SELECT * FROM things USING INDEX "+ix.Name+" ALLOW SCAN"),
			w.entries(&ix, items))
	}
}

func (w *world) index(name string) *randomsql.Index {
	if i := slices.IndexFunc(w.Indexes, func(ix randomsql.Index) bool { return ix.Name == name }); i >= 0 {
		return &w.Indexes[i]
	}
	return nil
}

func (w *world) entries(ix *randomsql.Index, items []value.Item) []value.Item {
	entries := w.inIndex(ix, items)
	for i, item := range entries {
		entries[i] = w.entryOf(ix, item)
	}
	return entries
}

func TestAFailedStatementChangesNothing(t *testing.T) {
	failures := map[diag.Code]int{}
	forEachWorld(t, func(w *world) {
		w.must("SET collection_limit = '4KB'")
		w.must("ALTER TABLE things SET THROUGHPUT (READ 1000000, WRITE 1)")
		w.stir(20)
		for range 100 {
			before := w.everything()
			var err error
			for _, statement := range w.Write() {
				_, err = w.try(statement)
				if err != nil || statement != "COMMIT" && w.session.InTransaction() || statement == "ROLLBACK" {
					w.wantSame("after "+statement, w.everything(), before)
				}
			}
			if err != nil {
				failures[diag.From(err, diag.IO).Code]++
			}
			if errors.Is(err, diag.Throttled) {
				w.must("WAIT 30s")
			}
		}
	})
	for _, code := range []diag.Code{diag.DuplicateKey, diag.KeyType, diag.InvalidExpression,
		diag.TransactionCancelled, diag.CollectionLimit, diag.Throttled} {
		if failures[code] == 0 && len(failures) > 0 {
			t.Errorf("no statement failed with %s: %v", code, failures)
		}
	}
}

// everything returns the items, the indexes' entries and the totals, as another session sees them.
func (w *world) everything() []value.Item {
	other := *w
	other.session = w.db.Session()
	all := slices.Concat(other.items(), other.must("SHOW TABLES"), other.must("SHOW INDEXES"))
	for _, ix := range w.Indexes {
		all = append(all, other.must("SELECT * FROM things USING INDEX "+ix.Name+" ALLOW SCAN")...)
	}
	return all
}

func TestAFileGivesBackWhatWasWritten(t *testing.T) {
	forEachWorld(t, func(w *world) {
		options := executor.Options{Path: filepath.Join(w.TempDir(), "things.db"), Sync: "never"}
		w.open(options)
		w.must(w.CreateTable())
		for range 4 {
			w.stir(25)
			before := slices.Concat(w.everything(), w.must("CHECK TABLE things"), w.must("SHOW CREATE TABLE things"))
			w.open(options)
			w.wantSame("after opening it again",
				slices.Concat(w.everything(), w.must("CHECK TABLE things"), w.must("SHOW CREATE TABLE things")), before)
		}
	})
}

func TestRunningTotalsEqualARecount(t *testing.T) {
	forEachWorld(t, func(w *world) {
		const limit = 5000
		w.must(fmt.Sprint("SET collection_limit = ", limit))
		for range 25 {
			w.stir(5)
			items := w.items()
			w.checkTotals(w.must("SHOW TABLES")[0], "", w.Key, items)
			for _, row := range w.must("SHOW INDEXES") {
				ix := w.index(row.Get("index").Text())
				w.checkTotals(row, " USING INDEX "+ix.Name, ix.Key, w.entries(ix, items))
			}
			for _, row := range w.must("SHOW PARTITIONS ON things") {
				bytes := w.collectionBytes(keep(items, func(item value.Item) bool {
					return item.Get("pk") == row.Get("partition")
				}))
				var want value.Value
				if bytes > 0 {
					want, _ = value.ParseNumber(fmt.Sprintf("%.2f", 100*float64(bytes)/limit))
				}
				if row.Get("limit_percent") != want || bytes > limit {
					w.failf("%s, but its item collection has %d of %d bytes", row, bytes, limit)
				}
			}
		}
	})
}

// checkTotals compares the size of the table or an index, and of each of its partitions, with its entries.
func (w *world) checkTotals(total value.Item, using string, key randomsql.Key, entries []value.Item) {
	w.Helper()
	measured := []string{"partition", "items", "bytes"}
	w.wantSame("the size of things"+using, []value.Item{total.Pick(measured)}, []value.Item{sizeRow(entries)})
	partitions := map[value.Value][]value.Item{}
	for _, entry := range entries {
		var values []value.Value
		for _, name := range key.Partition {
			values = append(values, entry.Get(name))
		}
		if len(values) > 1 {
			values[0] = value.List(values...)
		}
		partitions[values[0]] = append(partitions[values[0]], entry)
	}
	var got, want []value.Item
	for partition, members := range partitions {
		want = append(want, sizeRow(members).With("partition", partition))
	}
	for _, row := range w.must("SHOW PARTITIONS ON things" + using) {
		got = append(got, row.Pick(measured))
	}
	w.wantSame("the partitions of things"+using, got, want)
}

func sizeRow(entries []value.Item) value.Item {
	return value.NewItem(
		value.Attribute{Name: "items", Value: value.Int(int64(len(entries)))},
		value.Attribute{Name: "bytes", Value: value.Int(int64(bytesOf(entries)))})
}

func bytesOf(entries []value.Item) (bytes int) {
	for _, entry := range entries {
		bytes += entry.Size()
	}
	return bytes
}

// collectionBytes counts a partition's items and local index entries, or gives 0 if there is no local index.
func (w *world) collectionBytes(items []value.Item) int {
	const overhead = 100
	stored, limited := slices.Clone(items), false
	for _, ix := range w.Indexes {
		if ix.Local {
			stored, limited = append(stored, w.entries(&ix, items)...), true
		}
	}
	if !limited {
		return 0
	}
	return bytesOf(stored) + overhead*len(stored)
}
