package storage

import (
	"slices"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/rules/fault"
	"github.com/keyql/keyql/internal/schema"
)

// burst is how much unused throughput a budget banks.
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

// charge is what one request asks of one budget.
type charge struct {
	table *table
	payer *tree // the table's own tree, or a global index's
	write bool
	units float64
}

// addCharge adds units to the charge on the same budget, or appends one.
func addCharge(charges []charge, more charge) []charge {
	for i := range charges {
		if charges[i].payer == more.payer {
			charges[i].units += more.units
			return charges
		}
	}
	return append(charges, more)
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

func (sim *simulation) throttles(t *table) bool { return sim.Throttle && !t.def.Throughput.OnDemand() }

func (c charge) budget() (b *bucket, rate int64) {
	if c.write {
		return &c.payer.writes, c.payer.throughput().Write
	}
	return &c.payer.reads, c.payer.throughput().Read
}

// cost returns how long the budget takes to earn the units.
func (c charge) cost() time.Duration {
	_, rate := c.budget()
	return time.Duration(c.units * float64(time.Second) / float64(rate))
}

// wait returns how long it is until the budget can pay. One item or page that
// costs more than the bucket holds is let through when that is full.
func (c charge) wait(now time.Duration) time.Duration {
	b, _ := c.budget()
	return b.debt(now) + min(c.cost(), burst) - burst
}

// refusal is the error for a charge that the budget can pay after a wait or, if that is 0, never.
// It names a rate that would leave so many units in the bank, even if that is empty now.
func (c charge) refusal(wait time.Duration, enough float64) error {
	_, rate := c.budget()
	provisioned := c.payer.throughput()
	return fault.Cause{Reason: fault.Throttled, Owner: c.payer.owner(), Throttle: fault.Throttle{
		Write: c.write, ReadRate: provisioned.Read, WriteRate: provisioned.Write, Units: c.units, Wait: wait,
		Banked: float64(rate) * burst.Seconds(), Enough: 2*rate + int64(enough/burst.Seconds()),
	}}.Err()
}

// spendReads pays for one page. Usage holds the statement's earlier ones.
func (s *store) spendReads(charges []charge, billing backend.Billing, usage *capacity.Usage) error {
	sim := s.simulation.Load()
	charges = slices.DeleteFunc(charges, func(c charge) bool { return !sim.throttles(c.table) })
	if billing != backend.Throttled || len(charges) == 0 {
		return nil
	}
	err := spend(charges, sim.now(), usage)
	if err == nil || len(charges) > 1 {
		return err
	}
	// The statement will start again from its first page, and more may follow this one.
	whole, fullScan := charges[0], 0.0
	for _, tr := range whole.table.trees {
		if whole.table.payerFor(tr) == whole.payer {
			whole.units += usage.Of(whole.table.name, tr.name()).Read
			fullScan += capacity.ReadUnits(int(tr.size.Bytes), capacity.Strong) + float64(tr.size.Bytes/pageBytes)
		}
	}
	switch {
	case whole.units == charges[0].units:
		return err
	case whole.cost() > burst:
		return whole.refusal(0, max(fullScan, 2*whole.units))
	}
	return whole.refusal(max(1, whole.payer.reads.debt(sim.now())), whole.units)
}

// spendWrites pays for the commit's changes. Several together must fit the buckets.
func (c *commit) spendWrites(usage *capacity.Usage) error {
	sim := c.store.simulation.Load()
	var charges []charge
	for i := range c.changes {
		t := c.changes[i].table
		if !sim.throttles(t) {
			continue
		}
		c.changes[i].eachEntry(func(e entryChange) {
			if e.units > 0 {
				charges = addCharge(charges, charge{table: t, payer: t.payerFor(e.tree), write: true, units: e.units})
			}
		})
	}
	if charges == nil {
		return nil
	}
	for _, due := range charges {
		if len(c.changes) > 1 && due.cost() > burst {
			due.countRefusal(usage)
			return due.refusal(0, due.units)
		}
	}
	return spend(charges, sim.now(), usage)
}

func (c charge) countRefusal(usage *capacity.Usage) {
	usage.Add(capacity.Units{Table: c.table.name, Index: c.payer.name(), Throttled: 1})
}

// spend takes all the charges, or none. It reports the one with the longest wait.
func spend(charges []charge, now time.Duration, usage *capacity.Usage) error {
	var refusal error
	var longest time.Duration
	for _, c := range charges {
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
	for _, c := range charges {
		b, _ := c.budget()
		b.full = now + b.debt(now) + c.cost()
	}
	return nil
}
