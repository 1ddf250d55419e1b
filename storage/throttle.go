package storage

import (
	"slices"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/rules/capacity"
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
	payer *tree // a table's own tree, or a global index's
	write bool
	units float64
}

func (tr *tree) payer() *tree {
	if tr.global() {
		return tr
	}
	return tr.table.primary()
}

func (tr *tree) throughput() schema.Throughput {
	if tr.global() {
		return tr.index.Throughput
	}
	return tr.table.def.Throughput
}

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

func (s *store) throttles(tr *tree) bool {
	return s.settings.Throttle && !tr.table.def.Throughput.OnDemand()
}

// spendRead pays for one page. Usage holds the statement's earlier ones.
func (s *store) spendRead(tr *tree, units float64, billing backend.Billing, usage *capacity.Usage) error {
	if billing != backend.Throttled || !s.throttles(tr) {
		return nil
	}
	page := charge{payer: tr.payer(), units: units}
	err := s.spend([]charge{page}, false, usage)
	if err == nil {
		return nil
	}
	// The statement will start again from its first page, and more may follow this one.
	sofar, fullScan := page, 0.0
	for _, other := range tr.table.trees {
		if other.payer() == page.payer {
			sofar.units += usage.Of(tr.table.def.Name, other.name()).Read
			fullScan += capacity.ReadUnits(int(other.size.Bytes), true) + float64(other.size.Bytes/pageBytes)
		}
	}
	switch {
	case sofar.units == units:
		return err
	case sofar.cost() > burst:
		return sofar.tooLarge(max(fullScan, 2*sofar.units))
	}
	return sofar.exhausted(page.payer.reads.debt(s.clock.now()))
}

func (s *store) spendWrites(edits []edit, several bool, usage *capacity.Usage) error {
	var charges []charge
	for i := range edits {
		e := &edits[i]
		if e.units == 0 || !s.throttles(e.tree) {
			continue
		}
		at := slices.IndexFunc(charges, func(c charge) bool { return c.payer == e.tree.payer() })
		if at < 0 {
			at, charges = len(charges), append(charges, charge{payer: e.tree.payer(), write: true})
		}
		charges[at].units += e.units
	}
	if charges == nil {
		return nil
	}
	return s.spend(charges, several, usage)
}

// spend takes all the charges, or none. A request of several items must fit the buckets.
func (s *store) spend(charges []charge, several bool, usage *capacity.Usage) error {
	now := s.clock.now()
	var refusal error
	var longest time.Duration
	for _, c := range charges {
		wait := c.wait(now)
		if several && c.cost() > burst {
			wait = horizon
		}
		if wait > 0 {
			usage.Add(capacity.Units{Table: c.payer.table.def.Name, Index: c.payer.name(), Throttled: 1})
		}
		switch {
		case wait <= longest:
		case wait == horizon:
			refusal, longest = c.tooLarge(c.units), wait
		default:
			refusal, longest = c.exhausted(wait), wait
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
