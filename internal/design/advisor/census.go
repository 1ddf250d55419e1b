package advisor

import (
	"cmp"
	"maps"
	"slices"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// census is what an index would hold.
type census struct {
	size               backend.Size
	writeUnits         float64 // to write every entry once
	mistyped, missized int
	partitions         int
	fullest            value.Value // the partition key with most entries
	inFullest          int
}

func (s *sample) census(table *schema.Table, index *schema.Index) (c census) {
	var values []value.Value
	counts := map[value.Value]int{}
	for _, item := range s.items {
		values = index.Key.Values(values[:0], item)
		switch index.Key.Fit(values) {
		case schema.Fits:
			size := table.EntrySize(index, item, item.Size())
			c.size.Add(backend.Size{Items: 1, Bytes: int64(size)})
			c.writeUnits += capacity.WriteUnits(size)
			partition := backend.PartitionValue(values[:index.Key.Partitions])
			counts[partition]++
			if counts[partition] > c.inFullest {
				c.fullest, c.inFullest = partition, counts[partition]
			}
		case schema.Mistyped:
			c.mistyped++
		case schema.Missized:
			c.missized++
		case schema.Lacking:
		}
	}
	c.partitions = len(counts)
	return c
}

// unitsPerWrite returns what the index adds to writing one of its items.
func (c census) unitsPerWrite() float64 { return max(1, c.writeUnits/float64(max(1, c.size.Items))) }

func (c census) fullestShare() float64 { return float64(c.inFullest) / float64(max(1, c.size.Items)) }

// crowded reports whether the partition key has only a few values, or one with much of the whole.
func (c census) crowded() bool {
	const fewestValues, largestShare = 10, 0.2
	return c.partitions > 0 && (c.partitions < fewestValues || c.fullestShare() > largestShare)
}

func (d *draft) sayCrowding(index *schema.Index, held census) {
	if held.crowded() {
		d.say("Beware: its partition key, %s, has %s, and %.100s holds %.0f%% of the entries. If writes spread likewise, the index stops at %.0f WCU a second, and throttles the table.",
			quote.Names(schema.Names(index.Key.Partition())), quote.Count(held.partitions, "value"), held.fullest, 100*held.fullestShare(), capacity.PartitionWriteUnits/held.fullestShare())
	}
}

// entries counts an index's entries, for a person.
func (s *sample) entries(size backend.Size) string {
	text := quote.Count(int(size.Items), "entry")
	if s.partial {
		text += " in a sample of " + quote.Count(len(s.items), "item")
	}
	return text
}

// kindOf returns the type that the first item with an attribute gives it.
func (s *sample) kindOf(attribute string) value.Kind {
	for _, item := range s.items {
		if v := item.Get(attribute); !v.Missing() {
			return v.Kind()
		}
	}
	return value.KindMissing
}

// spread returns runs that a query has not had: its values, for partitions from the smallest to the largest.
func (s *sample) spread(q *query) (runs []workload.Sample) {
	const steps = 8
	bound := q.now.boundPartition()
	if bound == nil {
		return nil
	}
	groups := s.groupedBy(bound[0].Name)
	bySize := slices.SortedFunc(maps.Keys(groups), func(a, b value.Value) int {
		return cmp.Or(cmp.Compare(len(groups[a]), len(groups[b])), value.Compare(a, b))
	})
	count := min(steps, len(bySize))
	for step := range count {
		items := groups[bySize[step*(len(bySize)-1)/max(1, count-1)]]
		all, _ := q.now.keyable()
		runs = append(runs, q.like(items[0], bound), q.like(items[len(items)/2], all))
	}
	return runs
}

// like returns the query's run with an item's values where it sets these attributes equal.
func (q *query) like(item value.Item, attributes []schema.Attribute) workload.Sample {
	run := q.Sample
	run.Args = slices.Clone(run.Args)
	for test := range q.Pattern.Where.Tests() {
		test = test.KeyTest()
		if test == nil || !test.IsEquality() {
			continue
		}
		name := test.Operands[0].Path.Attribute
		if v := item.Get(name); !v.Missing() && v.Kind() == schema.KindOf(attributes, name) {
			run.Args[test.Operands[1].Slot] = v
		}
	}
	return run
}
