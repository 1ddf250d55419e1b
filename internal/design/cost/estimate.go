package cost

import (
	"math"
	"slices"
	"strconv"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/keyrange"
	"github.com/keyql/keyql/internal/text/isotime"
	"github.com/keyql/keyql/internal/workload"
	"github.com/keyql/keyql/value"
)

// share is the items of one cohort that have some values.
type share struct {
	cohort *Cohort
	group  *group // those of them in its sample, or nil
	items  float64
}

// sharesOf returns the cohorts that have items with some values, in the room of a slice that is no longer needed.
// With no attributes, that is all their items.
func (s *Statistics) sharesOf(room []share, attributes []string, values value.Value) []share {
	const usualCohorts = 4
	shares, unseen := room[:0], make([]share, 0, usualCohorts)
	for _, c := range s.Cohorts {
		if len(attributes) == 0 {
			shares = append(shares, share{c, &c.whole, c.Count})
		} else if seen := c.groupedBy(attributes).group(values); seen != nil {
			shares = append(shares, share{c, seen, c.extrapolationBy(attributes).itemsWith(len(seen.members))})
		} else if items := c.extrapolationBy(attributes).itemsWith(0); items > 0 {
			unseen = append(unseen, share{c, nil, items})
		}
	}
	for _, part := range unseen {
		// Where every item has a value of its own, one that is found elsewhere is not here too.
		if len(shares) == 0 || !part.cohort.extrapolationBy(attributes).unique {
			shares = append(shares, part)
		}
	}
	return slices.DeleteFunc(shares, func(part share) bool { return part.items == 0 || len(part.cohort.items) == 0 })
}

// totals are sums over the entries of a range.
type totals struct {
	entries, bytes float64
	matched        float64
	fetchUnits     float64
	targets        []target
}

// estimate prices the read of a range from some of its items, or from items like them.
func (c *caller) estimate(keys keyrange.Range) (cost rangeCost) {
	attributes := c.equalAttributes(keys)
	filtered, isFiltered := c.filterLookup(keys)
	if c.number == 0 {
		c.result.guesses = slices.Concat(
			c.statistics.guesses(c.Table.Name, attributes), c.statistics.guesses(c.Table.Name, filtered.attributes))
	}

	var all totals
	counts := c.countsMatches()
	c.shares = c.statistics.sharesOf(c.shares, attributes, backend.PartitionValue(keys.Equal))
	for _, part := range c.shares {
		entries := c.entriesOf(part, keys)
		c.addSizes(&all, entries)
		if counts && !isFiltered {
			c.addMatches(&all, entries, filtered, keys.Equal)
		}
	}
	if len(keys.Equal) == 0 {
		all.bytes = c.Size(c.route.Index).Bytes // which is known exactly
	}

	if counts && isFiltered {
		c.addLookedUp(&all, filtered, keys)
		all.matched = min(all.matched, all.entries)
	}

	part := 1.0 // of the range that is read before the limit is met
	cost.matched, cost.targets = all.matched, all.targets
	if all.matched > c.wanted() {
		// So many matches, at random places, cut the entries into one more stretch than that.
		cost.matched = math.Ceil(c.wanted())
		part = min(1, cost.matched/(all.matched+1)*(all.entries+1)/all.entries)
	}
	cost.read, cost.fetchUnits = part*all.entries, part*all.fetchUnits
	cost.entryUnits = c.pagedUnits(part*all.bytes, cost.read, cost.fetchUnits)
	return cost
}

// countsMatches reports whether it matters how many entries pass the filter.
func (c *caller) countsMatches() bool {
	return !c.CostsOnly || c.route.Method != access.Scan || c.step.Verb != workload.Read || c.stops()
}

// addSizes counts some entries, with what it takes to fetch their items.
func (c *caller) addSizes(all *totals, entries stretch) {
	if len(entries.like) == 0 || entries.count == 0 {
		return
	}
	all.entries += entries.count
	if c.route.Method == access.Scan && !c.route.Fetch {
		return // their bytes are known exactly
	}
	examples := c.examples(entries, c.enough)
	each := entries.count / float64(len(examples))
	measurer := c.measurerOf(entries.sample)
	for _, at := range examples {
		all.bytes += each * float64(measurer.entrySize(at))
		if c.route.Fetch && !c.route.FetchesByKey() {
			all.fetchUnits += each * capacity.ReadUnits(measurer.itemSize(at), c.route.Consistency())
		}
	}
	if c.route.Fetch && c.route.FetchesByKey() {
		fetched, each := c.passing(entries, func(item value.Item) bool { return c.entryFilter.Holds(item, c.Args) })
		for _, at := range fetched {
			all.fetchUnits += each * c.fetchUnits(measurer.itemSize(at))
		}
	}
}

// passing returns examples of the entries that pass a test, and how many each stands for. The fewer pass, the more
// it looks at. Unless a limit makes each call's own share matter, it is enough that many pass in all the calls.
func (c *caller) passing(entries stretch, test func(value.Item) bool) (passed []position, each float64) {
	const growth, fewestForALimit = 4, 8
	wanted := min(c.enough, c.shortfall)
	if c.stops() {
		wanted = max(c.enough, fewestForALimit)
	}
	for most := max(c.enough, wanted); ; most = min(growth*most, c.effort) {
		examples := c.examples(entries, most)
		passed = examples[:0]
		for _, at := range examples {
			if test(entries.sample.items[at]) {
				passed = append(passed, at)
			}
		}
		if len(passed) >= wanted || len(examples) < most || most >= c.effort {
			c.shortfall -= len(passed)
			return passed, entries.count / float64(max(1, len(examples)))
		}
	}
}

// pagedUnits returns the cost of reading some entries, each page being rounded up.
func (c *caller) pagedUnits(bytes, entries, fetchUnits float64) float64 {
	consistency := c.route.Consistency()
	filled := bytes
	if !c.route.FetchesByKey() {
		filled += fetchUnits / consistency.BlockUnits() * capacity.ReadBlock
	}
	units := func(bytes float64) float64 { return capacity.ReadUnits(int(math.Round(bytes)), consistency) }
	if filled < capacity.PageBytes {
		return units(bytes)
	}
	pageBytes := math.Ceil(capacity.PageBytes/(filled/entries)) * bytes / entries
	fullPages := math.Floor(bytes / pageBytes)
	return fullPages*units(pageBytes) + units(bytes-fullPages*pageBytes)
}

// stretch is the entries of one cohort in a range.
type stretch struct {
	sample *Sample
	count  float64
	like   []position // those of them that the sample has, or others like them
	most   int        // how many of those may stand for them
}

// examples returns at most so many items that stand for some entries, and others for each call.
// They last until it is asked again.
func (c *caller) examples(entries stretch, most int) []position {
	c.examined = evenly(c.examined[:0], entries.like, min(most, entries.most), c.number)
	return c.examined
}

// entriesOf returns the items of a share that lie in a range.
func (c *caller) entriesOf(part share, keys keyrange.Range) stretch {
	const enoughToTell = 30
	var own []position
	sample, seen := part.cohort.Sample, 0
	if part.group != nil {
		own, seen = c.unordered(sample, part.group, keys).within(keys.Interval), len(part.group.members)
	}
	found := float64(len(own))
	if part.cohort.scale() <= 1 || len(own) >= enoughToTell {
		return stretch{sample, part.items * found / float64(seen), own, len(own)}
	}
	// A few items say little, so all the sample's are asked, unless those few clearly differ from them.
	similar, inRange := c.pooled(part.cohort, keys)
	if seen > 0 && math.Abs(inRange*float64(seen)-found) > 2+2*math.Sqrt(found) {
		return stretch{sample, part.items * found / float64(seen), own, len(own)}
	}
	entries := part.items * inRange
	if len(own) > 0 && entries <= 2*found {
		return stretch{sample, entries, own, len(own)}
	}
	return stretch{sample, entries, similar, int(min(math.Ceil(entries), float64(len(similar))))}
}

// pooled returns the items of a cohort that would lie in a range if they had the values that it fixes, and their share.
func (c *caller) pooled(cohort *Cohort, keys keyrange.Range) (similar []position, share float64) {
	pool := c.unordered(cohort.Sample, &cohort.whole, keys)
	withValues := float64(len(cohort.items))
	if len(keys.Equal) > 0 {
		withValues = cohort.groupedBy(c.equalAttributes(keys)).frequencies.items
	}
	if similar = pool.within(keys.Interval); len(similar) == 0 {
		similar = pool.members
	}
	return similar, pool.countWithin(keys.Interval) / withValues
}

// countWithin is the length of within, with the fractions that lie between a bound and the nearest sampled values.
// So an hour is a small part of a year, even if no item of the sample falls in it.
func (r *run) countWithin(interval keyrange.Interval) float64 {
	const enoughToCount = 10
	count := float64(len(r.within(interval)))
	if len(r.next) < 2 || count >= enoughToCount {
		return count
	}
	first, end := interval.Bounds(r.next)
	low, lowKnown := r.rank(interval.Low, first)
	high, highKnown := r.rank(interval.High, end)
	if !lowKnown || !highKnown || high <= low {
		return count
	}
	return high - low
}

// rank places a cut, which so many values precede, on a scale where the nth value stands at n.
func (r *run) rank(cut keyrange.Cut, preceding int) (float64, bool) {
	if preceding == 0 || preceding == len(r.next) {
		return float64(min(preceding, len(r.next)-1)), true
	}
	at, isNumber := onLine(cut.Value)
	before, _ := onLine(r.next[preceding-1])
	after, _ := onLine(r.next[preceding])
	if !isNumber || at < before || at > after || before == after {
		return 0, false
	}
	return float64(preceding-1) + (at-before)/(after-before), true
}

// onLine returns a number, or a time in ISO 8601 as seconds.
func onLine(v value.Value) (float64, bool) {
	if v.Kind() == value.KindNumber {
		n, err := strconv.ParseFloat(v.Text(), 64)
		return n, err == nil
	}
	when, ok := isotime.Parse(v.Text())
	return float64(when.Unix()), ok
}

// evenly appends at most so many items, spread over a list, and others for each round.
func evenly(chosen, items []position, most, round int) []position {
	if len(items) <= most {
		return append(chosen, items...)
	}
	// Each comes from a random place in its stretch, since generated items repeat with a period.
	stretch := float64(len(items)) / float64(most)
	for i := range most {
		chosen = append(chosen, items[int((float64(i)+scatter(round*(most+1)+i*i))*stretch)])
	}
	return chosen
}

// withValues returns an item with other values for some attributes.
func withValues(item value.Item, attributes []string, values []value.Value) value.Item {
	for i, name := range attributes {
		if item.Get(name) != values[i] {
			item = item.With(name, values[i])
		}
	}
	return item
}

// isSampled reports whether the table has items that no sample has.
func (s *Statistics) isSampled() bool {
	return slices.ContainsFunc(s.Cohorts, func(c *Cohort) bool { return c.scale() > 1 })
}

// itemAt returns the item that stands at some share of the way through all the table's, or none if it is empty.
func (s *Statistics) itemAt(place float64) value.Item {
	all := 0.0
	for _, c := range s.Cohorts {
		all += c.Count
	}
	place *= all
	for _, c := range s.Cohorts {
		if place < c.Count && len(c.items) > 0 {
			return c.items[int(place/c.Count*float64(len(c.items)))]
		}
		place -= c.Count
	}
	return ""
}
