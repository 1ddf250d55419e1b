package storage

import (
	"slices"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
)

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
	page := b.charges[slices.IndexFunc(b.charges, func(c charge) bool { return c.partition == "" && c.payer.owner() == fault.Of(err).Owner })]
	whole, fullScan := page, 0.0
	for _, tr := range page.table.trees {
		if page.table.payerFor(tr) == page.payer {
			whole.units += usage.Of(page.table.name, tr.name()).Read
			fullScan += capacity.ReadUnits(int(tr.size.Bytes), capacity.Strong) + float64(tr.size.Bytes/backend.PageBytes)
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

// spendWrites pays for the commit's changes. Several together must fit the buckets.
func (c *commit) spendWrites(usage *capacity.Usage) error {
	b := bill{sim: c.store.simulation.Load()}
	for i := range c.changes {
		t := c.changes[i].table
		if !b.sim.limits(t) {
			continue
		}
		c.changes[i].eachEntry(func(e entryChange) {
			if e.units > 0 {
				b.add(budget{table: t, payer: t.payerFor(e.tree), write: true, partition: e.place().partition()}, e.units)
			}
		})
	}
	for _, due := range b.charges {
		if len(c.changes) > 1 && due.cost() > due.banks() {
			due.countRefusal(usage)
			return due.refusal(0, due.units)
		}
	}
	return b.pay(usage)
}
