package cost

import (
	"cmp"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// Change is an item before and after a write. Either is empty where there is none.
type Change struct {
	Before, After value.Item
	Rate          float64 // how many changes a second it stands for
	Invented      bool    // whether the table had no item, so that Before has only what the statement names
	draws         int
}

func (c *caller) record(before, after value.Item, count float64) {
	c.written += count
	if before != after {
		c.changed += count
	}
	c.result.changes = append(c.result.changes, Change{
		Before: before, After: after, Rate: count * c.rate, Invented: before != "" && c.typical() == "", draws: c.draws,
	})
}

// putAll stores the call's items. An INSERT is taken to succeed,
// as a pattern's rate is that of calls that do their work.
func (c *caller) putAll() error {
	for _, item := range c.Items {
		if err := c.Table.CheckKey(item); err != nil {
			return err
		}
		var before value.Item
		if c.step.Verb == workload.Replace {
			before = c.replaced(item)
		}
		c.record(before, item, 1)
	}
	return nil
}

// overwritten returns the item that a REPLACE or an UPSERT finds under a key, and whether it finds one.
// It may find one that no sample has, for which the caller then picks a likeness.
func (c *caller) overwritten(key []value.Value) (item value.Item, found bool) {
	share, modelled := c.statistics.Overwrites[c.step]
	if !modelled {
		item = c.stored(key)
		return item, item != ""
	}
	if scatter(c.number) >= share {
		return "", false
	}
	for _, cohort := range c.statistics.Cohorts {
		switch stored := cohort.find(c.tableKey, key); {
		case stored == "":
		case cohort.Drawn: // its item may be this very call's, so another call's stands in
			other := evenly(nil, cohort.whole.members, 1, c.number)[0]
			return withValues(cohort.items[other], c.tableKey, key), true
		default:
			return stored, true
		}
	}
	return "", true
}

// replaced returns what a REPLACE finds under an item's key.
func (c *caller) replaced(item value.Item) value.Item {
	key := c.Table.Key.Values(nil, item)
	if earlier, found := c.overwritten(key); earlier != "" || !found {
		return earlier
	}
	other := c.step.Calls[(c.number+1)%len(c.step.Calls)].Items
	if len(other) == 0 {
		return item
	}
	return withValues(other[0], c.tableKey, key)
}

func (c *caller) writeKeys(ranges []keyrange.Range) error {
	for _, keys := range ranges {
		before, err := c.itemToWrite(keys.Equal)
		if err != nil {
			return err
		}
		if c.step.ReadsFirst {
			c.read++
			c.pay(&c.result.entries, keys.Equal[0], capacity.ReadUnits(before.Size(), capacity.Strong))
		}
		if before == "" {
			err = c.create(c.Table.Key.Item(keys.Equal))
		} else {
			err = c.change(before, 1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// itemToWrite returns the item that a write by key works on, or none if it is to make one.
// Where the sample has no item that meets its condition under that key, another stands in.
func (c *caller) itemToWrite(key []value.Value) (value.Item, error) {
	item := c.stored(key)
	switch {
	case c.step.Verb == workload.Upsert:
		return c.itemToUpsert(key)
	case item != "" && c.matches(item):
		return item, nil
	}

	const tries = 32
	for try := range tries {
		if other := c.statistics.itemAt(scatter(c.number*tries + try)); other != "" && c.matches(other) {
			return withValues(other, c.tableKey, key), nil
		}
	}
	return c.madeToMatch(withValues(cmp.Or(item, c.typical()), c.tableKey, key)), nil
}

func (c *caller) itemToUpsert(key []value.Value) (value.Item, error) {
	if earlier, found := c.overwritten(key); earlier != "" || !found {
		return earlier, nil
	}
	if other := c.typical(); other != "" {
		return withValues(other, c.tableKey, key), nil
	}
	return c.step.Apply(c.Call, c.Table.Key.Item(key))
}

// madeToMatch gives an item the values that the condition asks for, and those that the update builds on.
func (c *caller) madeToMatch(item value.Item) value.Item {
	for _, conjunct := range c.conjuncts {
		switch test := conjunct.KeyTest(); {
		case conjunct.Holds(item, c.Args):
		case test != nil:
			item = item.With(test.Operands[0].Path.Attribute, c.Args[test.Operands[1].Slot])
		case conjunct.Op == expr.Not && conjunct.Terms[0].Op == expr.Exists:
			item = item.With(conjunct.Attributes()[0], value.Value{})
		}
	}
	return item
}

func (c *caller) create(key value.Item) error {
	after, err := c.step.Apply(c.Call, key)
	c.record("", after, 1)
	return err
}

// change makes the step's write to an item that stands for so many.
func (c *caller) change(before value.Item, count float64) error {
	after, err := c.step.Apply(c.Call, before)
	if err != nil && c.stored(c.Table.Key.Values(nil, before)) != before {
		after, err = before, nil // the item is made up, so it may lack what a real one has
	}
	c.record(before, after, count)
	return err
}

type upkeepKey struct {
	reading *reading
	index   layout
}

// upkeep returns what a step's changes cost an index or, if that is nil, the table.
func (m *Model) upkeep(r *reading, step *workload.Step, ix *schema.Index) Charge {
	s, key := m.statistics, upkeepKey{r, m.layoutOf(ix)}
	if s.upkeeps[key] == nil {
		charge := &Charge{Keys: make([]KeyCharge, 0, len(r.changes))}
		for _, change := range r.changes {
			if ix == nil {
				m.chargeTable(charge, change, step.Transactional)
			} else if change.Before != change.After {
				m.chargeIndex(charge, change, ix)
			}
		}
		if s.upkeeps == nil {
			s.upkeeps = map[upkeepKey]*Charge{}
		}
		s.upkeeps[key] = charge
	}
	return s.upkeeps[key].of(schema.NameOf(ix))
}

func (m *Model) chargeTable(charge *Charge, change Change, transactional bool) {
	units := capacity.ItemWriteUnits(max(change.Before.Size(), change.After.Size()), transactional)
	partition := cmp.Or(change.After, change.Before).Get(m.Table.Key.Attributes[0].Name)
	charge.add(partition, KeyUnits{Write: units * change.Rate, Draws: change.draws})
}

func (m *Model) chargeIndex(charge *Charge, change Change, ix *schema.Index) {
	before, oldPartition := m.filed(ix, change.Before)
	after, newPartition := m.filed(ix, change.After)
	vacate, write := m.Table.IndexUnits(ix, &before, &after)
	if vacate > 0 {
		charge.add(oldPartition, KeyUnits{Write: vacate * change.Rate, Draws: change.draws})
	}
	if write > 0 {
		charge.add(cmp.Or(newPartition, oldPartition), KeyUnits{Write: write * change.Rate, Draws: change.draws})
	}
}

// filed returns an item as an index holds it, and its partition there.
func (m *Model) filed(ix *schema.Index, item value.Item) (schema.IndexedItem, value.Value) {
	key := ix.Key.Values(make([]value.Value, 0, schema.MaxKeyLength), item)
	if ix.Key.Fit(key) != schema.Fits {
		return schema.IndexedItem{}, value.Value{}
	}
	filed := schema.IndexedItem{Item: item, Key: string(ix.Key.Item(key)), Size: m.entrySize(ix, item)}
	return filed, backend.PartitionValue(key[:ix.Key.Partitions])
}

// LoadUnits returns the write units that it takes to put all the items in an index or, if that is nil, in the table.
func (m *Model) LoadUnits(ix *schema.Index) (units float64) {
	const enoughToTell = 5000
	for _, c := range m.statistics.Cohorts {
		some := evenly(nil, c.whole.members, enoughToTell, 0)
		for _, at := range some {
			item := c.items[at]
			each := capacity.WriteUnits(item.Size())
			if ix != nil {
				entry, _ := m.filed(ix, item)
				_, each = m.Table.IndexUnits(ix, &schema.IndexedItem{}, &entry)
			}
			units += each * c.Count / float64(len(some))
		}
	}
	return units
}
