package cost

import (
	"math"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// caller works out the calls of one step, one after another.
type caller struct {
	*Model
	step        *workload.Step
	route       *access.Route
	key         signedKey // that the route reads
	keyNames    []string
	tableKey    []string
	entryFilter *expr.Condition
	conjuncts   []*expr.Condition // of the whole filter
	merges      bool              // whether the limit ends the read of each range
	effort      int               // how many items one call may examine
	measurers   map[*Sample]*measurer
	result      *reading
	shortfall   int // how many more examples should have passed a test by now

	// Room that each call takes over from the last.
	ranges   []keyrange.Range
	shares   []share
	examined []position

	progress
}

// progress is how far one call has come.
type progress struct {
	*workload.Call
	number int
	rate   float64 // how many calls a second it stands for
	draws  int
	enough int // how many items tell the sizes of those that it reads

	units            float64
	read, matched    float64 // items
	written, changed float64
}

func (c *caller) call() error {
	if c.route == nil {
		return c.putAll()
	}
	ranges, err := c.route.Ranges(c.ranges[:0], c.Args)
	if err != nil {
		return err
	}
	c.ranges = ranges
	if c.route.Reverse {
		slices.Reverse(ranges)
	}

	switch {
	case c.route.Method == access.Scan:
		return c.readRange(keyrange.Range{Interval: keyrange.Everything})
	case c.route.Method == access.Get && c.step.Verb != workload.Read:
		return c.writeKeys(ranges)
	}
	for _, keys := range ranges {
		if c.wanted() <= 0 {
			break
		}
		if c.route.Method == access.Get {
			c.get(keys.Equal)
		} else if err := c.readRange(keys); err != nil {
			return err
		}
	}
	return nil
}

// stops reports whether the limit ends the read.
func (c *caller) stops() bool { return c.Limit > 0 && (c.route.Sorted || c.merges) && !c.step.ReadsAll }

// wanted returns how many more matches would end the read.
func (c *caller) wanted() float64 {
	if !c.stops() {
		return math.Inf(1)
	}
	const roundingError = 1e-9
	if c.merges {
		return float64(c.Limit) - roundingError
	}
	return float64(c.Limit) - c.matched - roundingError
}

func (c *caller) returned() float64 {
	switch {
	case c.step.Verb != workload.Read || c.step.Copies:
		return 0
	case c.step.OneRow:
		return 1
	}
	return c.used()
}

// used returns how many of the matches are of use.
func (c *caller) used() float64 {
	if c.Limit > 0 && !c.step.ReadsAll {
		return min(c.matched, float64(c.Limit))
	}
	return max(c.matched, c.written)
}

func (c *caller) idleShare() float64 {
	if c.written > 0 && c.changed == 0 && c.step.Verb != workload.Check {
		return 1
	}
	return 0
}

// matches reports whether an item that a lookup has found meets the rest of the condition.
func (c *caller) matches(item value.Item) bool {
	return c.route.Filter.Holds(item, c.Args) && (c.Keep == nil || c.Keep(item))
}

func (c *caller) pay(to *Charge, partition value.Value, units float64) {
	c.units += units
	to.add(partition, KeyUnits{Read: units * c.rate, Draws: c.draws})
}

// payForFetches charges the table for the items behind some entries. A local index shares their partition.
func (c *caller) payForFetches(partition value.Value, units float64) {
	if units == 0 {
		return
	}
	if !c.route.Index.Local {
		partition = value.Value{}
	}
	c.pay(&c.result.fetches, partition, units)
}

func (c *caller) get(key []value.Value) {
	item := c.stored(key)
	if item == "" && c.statistics.isSampled() {
		item = c.typical() // the sample lacks most keys that the table has
	}
	consistency := c.route.Consistency()
	if c.step.Transactional {
		consistency = capacity.Transactional
	}
	c.pay(&c.result.entries, key[0], capacity.ReadUnits(item.Size(), consistency))
	if item == "" {
		return
	}
	c.read++
	if c.matches(item) {
		c.matched++
	}
}

// stored returns the item with a key of the table, if a sample has it.
func (c *caller) stored(key []value.Value) value.Item {
	for _, cohort := range c.statistics.Cohorts {
		if item := cohort.find(c.tableKey, key); item != "" {
			return item
		}
	}
	return ""
}

// typical returns an item of the table, another for each call, or none if the table is empty.
func (c *caller) typical() value.Item { return c.statistics.itemAt(scatter(c.number)) }

// scatter returns the nth of a sequence that covers the numbers from 0 to 1 evenly.
func scatter(n int) float64 {
	turns := float64(float64(n+1) * math.Phi) // rounded here, so that it is the same on every processor
	return turns - math.Floor(turns)
}

// readRange follows the read item by item if it can, and otherwise estimates it.
func (c *caller) readRange(keys keyrange.Range) error {
	if c.statistics.isExact() {
		if walked, ok := c.walk(keys); ok {
			return c.settle(keys, walked)
		}
	}
	return c.settle(keys, c.estimate(keys))
}

// rangeCost is what the read of one range of keys takes and finds.
type rangeCost struct {
	entryUnits, fetchUnits float64
	read, matched          float64
	targets                []target // the matches of a write
}

// target is an item that stands for so many.
type target struct {
	item  value.Item
	count float64
}

func (c *caller) settle(keys keyrange.Range, cost rangeCost) error {
	var partition value.Value
	if len(keys.Equal) > 0 {
		partition = backend.PartitionValue(keys.Equal[:c.key.Partitions])
	}
	c.pay(&c.result.entries, partition, cost.entryUnits)
	c.payForFetches(partition, cost.fetchUnits)
	c.read += cost.read
	c.matched += cost.matched
	for _, t := range cost.targets {
		if err := c.change(t.item, t.count); err != nil {
			return err
		}
	}
	return nil
}

// ordered returns a group's entries. They are sorted only if the order can change the cost.
func (c *caller) ordered(sample *Sample, members *group, keys keyrange.Range) *run {
	if c.stops() {
		return sample.runOf(members, c.key, len(keys.Equal))
	}
	return c.unordered(sample, members, keys)
}

// unordered returns a group's entries. They are sorted only if the range leaves some out.
func (c *caller) unordered(sample *Sample, members *group, keys keyrange.Range) *run {
	if keys.Interval == keyrange.Everything {
		return sample.runOf(members, c.key, len(c.key.Attributes))
	}
	return sample.runOf(members, c.key, len(keys.Equal))
}

// equalAttributes returns the attributes that a range fixes.
func (c *caller) equalAttributes(keys keyrange.Range) []string {
	return slices.Clip(c.keyNames[:len(keys.Equal)])
}
