package cost

import (
	"math"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// walker follows a read of known items, page by page, as DynamoDB meters it.
type walker struct {
	*caller
	cost     rangeCost
	items    []value.Item // of the sample
	measurer *measurer
	entries  []position // those not yet read
	pageSize int        // how many matches end a page, or 0
}

// walk reports false if the read examines too many items to follow.
func (c *caller) walk(keys keyrange.Range) (rangeCost, bool) {
	sample := c.statistics.Cohorts[0].Sample
	w := walker{caller: c, items: sample.items, measurer: c.measurerOf(sample)}
	members := &sample.whole
	if len(keys.Equal) > 0 {
		members = sample.groupedBy(c.equalAttributes(keys)).group(backend.PartitionValue(keys.Equal))
	}
	if members != nil {
		w.entries = c.ordered(sample, members, keys).within(keys.Interval)
	}
	if !c.stops() && len(w.entries) > c.effort {
		return rangeCost{}, false
	}

	w.pageSize = w.stillWanted()
	for {
		passed, full := w.readPage()
		if w.cost.read > float64(max(c.effort, c.Limit)) {
			return rangeCost{}, false
		}
		w.deliver(passed)
		if !full || w.satisfied() {
			return w.cost, true
		}
		if c.Keep != nil || c.route.FetchesByKey() {
			w.pageSize *= 2 // the reader cannot tell how many of the next will match
		} else {
			w.pageSize = w.stillWanted()
		}
	}
}

// stillWanted returns 0 if the read goes to the end.
func (w *walker) stillWanted() int {
	if !w.stops() {
		return 0
	}
	return int(math.Ceil(w.wanted() - w.cost.matched))
}

func (w *walker) satisfied() bool { return w.cost.matched >= w.wanted() }

func (w *walker) next() (at position) {
	if last := len(w.entries) - 1; w.route.Reverse {
		at, w.entries = w.entries[last], w.entries[:last]
	} else {
		at, w.entries = w.entries[0], w.entries[1:]
	}
	return at
}

// readPage returns the items whose entries pass the filter, and whether the page ended before the range did.
func (w *walker) readPage() (passed []position, full bool) {
	fetchesInPage := w.route.Fetch && !w.route.FetchesByKey()
	bytes, fetchedBlocks := 0, 0
	for len(w.entries) > 0 && !full && w.cost.read <= float64(max(w.effort, w.Limit)) {
		at := w.next()
		w.cost.read++
		bytes += w.measurer.entrySize(at)
		if fetchesInPage {
			fetchedBlocks += capacity.ReadBlocks(w.measurer.itemSize(at))
		}
		if w.entryFilter.Holds(w.items[at], w.Args) {
			passed = append(passed, at)
		}
		full = capacity.PageIsFull(bytes, fetchedBlocks) || w.pageSize > 0 && len(passed) == w.pageSize
	}
	w.cost.entryUnits += capacity.ReadUnits(bytes, w.route.Consistency())
	w.cost.fetchUnits += float64(fetchedBlocks) * w.route.Consistency().BlockUnits()
	return passed, full
}

func (w *walker) deliver(passed []position) {
	for _, at := range passed {
		if w.satisfied() {
			return
		}
		if w.route.FetchesByKey() {
			w.cost.fetchUnits += w.fetchUnits(w.measurer.itemSize(at))
		}
		if !w.matches(w.items[at]) {
			continue
		}
		w.cost.matched++
		if w.step.Verb != workload.Read {
			w.cost.targets = append(w.cost.targets, target{w.items[at], 1})
		}
	}
}

// fetchUnits returns the cost of the item behind an entry. What is to be written or copied is fetched consistently.
func (c *caller) fetchUnits(size int) float64 {
	return capacity.ReadUnits(size, capacity.StrongIf(c.route.Consistent || c.step.Copies || c.step.Find.Writes))
}
