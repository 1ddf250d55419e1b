package storage

import (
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
		return fault.PartitionBudget, schema.Throughput{Read: capacity.PartitionReadUnits, Write: capacity.PartitionWriteUnits}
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

// banks returns how much unused throughput the budget keeps.
func (b budget) banks() time.Duration {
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
	return c.bucket(now).debt(now) + min(c.cost(), c.banks()) - c.banks()
}

// refusal is the error for a charge that the budget can pay after a wait or, if that is 0, never.
// It names a rate that would leave so many units in the bank, even if that is empty now.
func (c charge) refusal(wait time.Duration, enough float64) error {
	kind, limit := c.limit()
	return fault.Cause{Reason: fault.Throttled, Owner: c.payer.owner(), Throttle: fault.Throttle{
		Budget: kind, Write: c.write, OnDemand: c.payer.throughput().OnDemand(), ReadRate: limit.Read, WriteRate: limit.Write,
		Units: c.units, Wait: wait, Banked: float64(c.rate()) * c.banks().Seconds(), Enough: 2*c.rate() + int64(enough/burst.Seconds()),
	}}.Err()
}
