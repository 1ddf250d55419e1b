package storage

import (
	"slices"
	"strings"
	"time"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
)

// burst is how much unused throughput a provisioned budget banks.
const burst = 300 * time.Second

// bucket is a token bucket, kept as the time at which it will be full again.
// Whole nanoseconds, unlike fractions of a unit, add up exactly.
type bucket struct{ full time.Duration }

// debt returns how long the bucket needs to fill.
func (b bucket) debt(now time.Duration) time.Duration { return max(0, b.full-now) }

// rescale keeps what was spent, as far as a bucket of the new rate can hold it.
func (b *bucket) rescale(now time.Duration, from, to int64) {
	debt := 0.0
	if to > 0 {
		debt = min(float64(b.debt(now))*float64(from)/float64(to), float64(burst))
	}
	b.full = now + time.Duration(debt)
}

// buckets are a tree's budgets for reads, or for writes.
type buckets struct {
	whole      bucket
	partitions map[string]*bucket // of those that have been used lately
	sweepAt    int                // how many of those make it time to forget the idle ones
}

func (bs *buckets) ofPartition(partition string, now time.Duration) *bucket {
	if b := bs.partitions[partition]; b != nil {
		return b
	}
	if len(bs.partitions) >= bs.sweepAt {
		busy := map[string]*bucket{}
		for key, b := range bs.partitions {
			if b.debt(now) > 0 {
				busy[key] = b
			}
		}
		bs.partitions, bs.sweepAt = busy, max(1024, 2*len(busy))
	}
	b := &bucket{}
	bs.partitions[strings.Clone(partition)] = b
	return b
}

// budget names one bucket.
type budget struct {
	table     *table
	payer     *tree // the table's own tree, or a global index's
	write     bool
	partition string // empty for the whole of the payer
}

// charge is what one request asks of one budget.
type charge struct {
	budget
	units float64
}

func (t *table) payerFor(tr *tree) *tree {
	if tr.global() {
		return tr
	}
	return t.primary()
}

func (l layout) throughput() schema.Throughput {
	if l.global() {
		return l.index.Throughput
	}
	return l.def.Throughput
}

// limit returns a budget's kind and its units a second, which are 0 for no limit.
func (b budget) limit() (fault.Budget, schema.Throughput) {
	switch {
	case b.partition != "":
		return fault.PartitionBudget, schema.Throughput{
			Read:  capacity.PartitionReadUnits,
			Write: capacity.PartitionWriteUnits,
		}
	case !b.payer.throughput().OnDemand():
		return fault.ProvisionedBudget, b.payer.throughput()
	case b.payer.global():
		return fault.MaximumBudget, b.payer.index.Limits.Maximum
	}
	return fault.MaximumBudget, b.payer.def.Options.Limits.Maximum
}

func (b budget) rate() int64 {
	_, limit := b.limit()
	if b.write {
		return limit.Write
	}
	return limit.Read
}

// burstWindow returns how much unused throughput the budget keeps.
func (b budget) burstWindow() time.Duration {
	if kind, _ := b.limit(); kind == fault.ProvisionedBudget {
		return burst
	}
	return time.Second
}

func (b budget) bucket(now time.Duration) *bucket {
	bs := &b.payer.reads
	if b.write {
		bs = &b.payer.writes
	}
	if b.partition == "" {
		return &bs.whole
	}
	return bs.ofPartition(b.partition, now)
}

// cost returns how long the budget takes to earn the units.
func (c charge) cost() time.Duration {
	return time.Duration(c.units * float64(time.Second) / float64(c.rate()))
}

// wait returns how long it is until the budget can pay. One item or page that
// costs more than the bucket holds is let through when that is full.
func (c charge) wait(now time.Duration) time.Duration {
	return c.bucket(now).debt(now) + min(c.cost(), c.burstWindow()) - c.burstWindow()
}

// refusal is the error for a charge that the budget can pay after a wait or, if that is 0, never.
// It names a rate that would leave so many units in the bank, even if that is empty now.
func (c charge) refusal(wait time.Duration, enough float64) error {
	kind, limit := c.limit()
	return fault.Cause{Reason: fault.Throttled, Owner: c.payer.owner(), Throttle: fault.Throttle{
		Budget: kind, Write: c.write, OnDemand: c.payer.throughput().OnDemand(),
		ReadRate: limit.Read, WriteRate: limit.Write, Units: c.units, Wait: wait,
		Banked: float64(c.rate()) * c.burstWindow().Seconds(), Enough: 2*c.rate() + int64(enough/burst.Seconds()),
	}}.Err()
}

// bill gathers what one request asks of the budgets that are enforced.
type bill struct {
	sim     *simulation
	charges []charge
	places  map[budget]int // of each in charges
}

// limits reports whether any of a table's budgets may be enforced.
func (sim *simulation) limits(t *table) bool {
	hasMaximum := func(tr *tree) bool {
		_, limit := budget{payer: tr}.limit()
		return !limit.OnDemand()
	}
	return sim.PartitionLimits || sim.Throttle && slices.ContainsFunc(t.trees, hasMaximum)
}

// add charges the whole of a payer and, unless that is empty, one of its partitions.
func (b *bill) add(due budget, units float64) {
	if due.partition != "" && b.sim.PartitionLimits {
		b.addTo(due, units)
	}
	due.partition = ""
	if b.sim.Throttle && due.rate() > 0 {
		b.addTo(due, units)
	}
}

func (b *bill) addTo(due budget, units float64) {
	at, known := b.places[due]
	if !known {
		if b.places == nil {
			b.places = map[budget]int{}
		}
		at = len(b.charges)
		b.places[due] = at
		b.charges = append(b.charges, charge{budget: due})
	}
	b.charges[at].units += units
}

// pay takes all the charges, or none. It reports the one with the longest wait.
func (b *bill) pay(usage *capacity.Usage) error {
	if len(b.charges) == 0 {
		return nil
	}
	now := b.sim.now()
	var refusal error
	var longest time.Duration
	for _, c := range b.charges {
		wait := c.wait(now)
		if wait > 0 {
			c.countRefusal(usage)
		}
		if wait > longest {
			refusal, longest = c.refusal(wait, c.units), wait
		}
	}
	if refusal != nil {
		return refusal
	}
	for _, c := range b.charges {
		paying := c.bucket(now)
		paying.full = now + paying.debt(now) + c.cost()
	}
	return nil
}

func (b budget) countRefusal(usage *capacity.Usage) {
	usage.Add(capacity.Units{Table: b.table.name, Index: b.payer.name(), Throttled: 1})
}

// payForPage is pay for a read. Usage holds the statement's earlier pages.
func (b *bill) payForPage(usage *capacity.Usage) error {
	err := b.pay(usage)
	if err == nil || fault.Of(err).Throttle.Budget != fault.ProvisionedBudget {
		return err
	}
	// The statement will start again from its first page, and more may follow this one.
	refused := func(c charge) bool { return c.partition == "" && c.payer.owner() == fault.Of(err).Owner }
	page := b.charges[slices.IndexFunc(b.charges, refused)]
	whole, fullScan := page, 0.0
	for _, tr := range page.table.trees {
		if page.table.payerFor(tr) == page.payer {
			whole.units += usage.Of(page.table.name, tr.name()).Read
			pages := tr.size.Bytes / capacity.PageBytes // each may round up by a unit
			fullScan += capacity.ReadUnits(int(tr.size.Bytes), capacity.Strong) + float64(pages)
		}
	}
	switch {
	case whole.units == page.units:
		return err
	case whole.cost() > burst:
		return whole.refusal(0, max(fullScan, 2*whole.units))
	}
	return whole.refusal(max(1, page.payer.reads.whole.debt(b.sim.now())), whole.units)
}

// payForWrites pays for the commit's changes. Several together must fit the buckets.
func (c *commit) payForWrites(usage *capacity.Usage) error {
	b := bill{sim: c.store.simulation.Load()}
	for i := range c.changes {
		t := c.changes[i].table
		if !b.sim.limits(t) {
			continue
		}
		c.changes[i].eachEntry(func(e *entryChange) {
			if e.units > 0 {
				due := budget{table: t, payer: t.payerFor(e.tree), write: true, partition: e.entry().partition()}
				b.add(due, e.units)
			}
		})
	}
	for _, due := range b.charges {
		if len(c.changes) > 1 && due.cost() > due.burstWindow() {
			due.countRefusal(usage)
			return due.refusal(0, due.units)
		}
	}
	return b.pay(usage)
}
