package search

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/cost"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
)

// fault is a condition of a sound design that one breaks. One field is set.
type fault struct {
	scan       *Use
	hot        *forecast.Load
	full       *cost.Partition
	needlessly *schema.Index // a local index that no consistent read uses
}

func (f fault) String() string {
	switch {
	case f.scan != nil:
		return quote.Name(f.scan.Pattern.Name) + " scans on it, which costs more as the table grows"
	case f.hot != nil:
		return f.hot.Table.Owner(f.hot.Index).String() + " has no room for the rates to double"
	case f.full != nil:
		return fmt.Sprintf("its partition %.60s passes the limit of size before the horizon", f.full.Key)
	}
	return "no CONSISTENT pattern needs its local index " + quote.Name(f.needlessly.Name)
}

// findFaults tests a design against all the conditions.
func (s *searcher) findFaults(ctx context.Context, d *Design) error {
	d.faults = nil
	if s.Unrated {
		return nil
	}
	for i, use := range d.Uses {
		if s.scoreOfRead(use.Route, 0, 0).faults > 0 {
			d.faults = append(d.faults, fault{scan: &d.Uses[i]})
		}
	}
	locals := d.Table.LocalIndexes()
	for i, ix := range locals {
		needs := func(use Use) bool {
			return use.Route.IndexName() == ix.Name && (use.Step.Find.Consistent || use.lookup.find.Pinned())
		}
		if s.Extend == nil && !slices.ContainsFunc(d.Uses, needs) {
			d.faults = append(d.faults, fault{needlessly: &locals[i]})
		}
	}

	v := s.variant(d.Derived)
	patterns := func(t *forecast.Table) []*workload.Pattern { return s.patternsOn(d, t) }
	loads, err := s.worst(ctx, v, onDemand(d.Table.Definition), patterns)
	for i, load := range loads {
		if load.Headroom < LeastHeadroom && (load.Index == nil || !load.Index.Local) {
			d.faults = append(d.faults, fault{hot: &loads[i]})
		}
	}
	if err != nil || len(locals) == 0 {
		return err
	}
	largest, err := v.full.LargestAfter(ctx, d.Table.Definition, s.Over.Seconds)
	if largest.Stored >= float64(s.CollectionLimit) {
		d.faults = append(d.faults, fault{full: &largest})
	}
	return err
}

// isThrottled reports whether what the design adds to a definition cannot take today's rates, or fills a partition.
func (d *Design) isThrottled(present schema.Definition) bool {
	return slices.ContainsFunc(d.faults, func(f fault) bool {
		if f.hot == nil || f.hot.Index == nil {
			return d.needsNewTable(present) && (f.full != nil || f.hot != nil && f.hot.Headroom < 1)
		}
		return f.hot.Headroom < 1 && !hasIndex(&present, f.hot.Index)
	})
}

// provisioned returns a design whose throughput and maximums are raised to what its headroom takes.
func (s *searcher) provisioned(ctx context.Context, d *Design) (*Design, error) {
	if err := s.measureHeadroom(ctx, d); err != nil {
		return nil, err
	}
	definition := d.Table.Clone()
	for _, load := range d.Loads {
		if load.Index != nil && load.Index.Local {
			continue
		}
		throughput, limits := &definition.Throughput, &definition.Options.Limits
		if ix := definition.Index(schema.NameOf(load.Index)); ix != nil {
			throughput, limits = &ix.Throughput, &ix.Limits
			if old := s.Table.Index(ix.Name); old != nil {
				*throughput, limits.Maximum, limits.Scaled = old.Throughput, old.Limits.Maximum, old.Limits.Scaled
			}
		}
		raise := func(budget *schema.Throughput, reach schema.Throughput) {
			if raised := Raised(reach.Read, load.Spent.Read); raised > reach.Read {
				budget.Read = raised
			}
			if raised := Raised(reach.Write, load.Spent.Write); raised > reach.Write {
				budget.Write = raised
			}
		}
		raise(throughput, limits.Reach(*throughput))
		raise(&limits.Maximum, limits.Maximum)
	}
	changed := *d
	changed.Table = d.Table.With(definition)
	return &changed, nil
}

// Raised returns a budget that leaves room for so many units a second. A budget of 0 is none.
func Raised(budget int64, units float64) int64 {
	const spare = 1.1 // so that chance does not take the headroom just below what it must be
	if budget == 0 || float64(budget) >= LeastHeadroom*units {
		return budget
	}
	return min(int64(math.Ceil(spare*LeastHeadroom*units)), schema.MaxUnits)
}

// Unserved is a pattern that no design can serve.
type Unserved struct {
	Pattern string
	Cause   string
}

func (s *searcher) unserved(best *Design) (all []Unserved) {
	for _, f := range best.faults {
		switch {
		case f.scan != nil:
			all = append(all, Unserved{f.scan.Pattern.Name, s.whyItScans(f.scan.lookup, best)})
		case f.hot != nil:
			all = append(all, Unserved{s.heaviest(best, f.hot), whyItIsHot(f.hot)})
		case f.full != nil:
			all = append(all, Unserved{s.heaviest(best, nil), fmt.Sprintf(
				"it needs a local index, with which the partition %.60s passes %s before the horizon; "+
					"give that key more values, expire its items, or drop CONSISTENT",
				f.full.Key, capacity.FormatSize(s.CollectionLimit))})
		}
	}
	return all
}

func (s *searcher) whyItScans(l *lookup, best *Design) string {
	a := s.attributesOf(l, l.find, l.Calls[0].Args)
	switch {
	case l.find.Pinned():
		return "it names an index whose partition key it does not give; add that to WHERE, or drop its USING clause"
	case len(a.equal) == 0 && l.find.Where.Op == expr.Or:
		return "the sides of its OR have no = or IN on the same attribute; make each side a pattern of its own"
	case len(a.equal) == 0:
		return "a lookup needs = or IN on a string, number or binary attribute; store one to look up by, such as a month"
	case !l.find.Consistent:
		return "no index on " + quote.Names(schema.Names(a.equal)) + " can hold all its rows within the table's limits; " +
			"check that the items and the writes give those attributes the types that it compares them with"
	}

	cause := "it is CONSISTENT, so the table's partition key must be " + quote.Series(schema.Names(a.equal), "or")
	for _, use := range best.Uses {
		if other := use.lookup; other != l && use.Route.Method != access.Scan &&
			(other.mustGet() || other.find.Consistent) {
			return fmt.Sprintf("%s, and pattern %s needs it to be %s; "+
				"drop CONSISTENT, or give both patterns one such attribute",
				cause, quote.Name(use.Pattern.Name), quote.Name(best.Table.Key.Attributes[0].Name))
		}
	}
	return cause + ", and none can be: a key must be in every item, never be updated, " +
		"and tell items apart with one other attribute; drop CONSISTENT"
}

func whyItIsHot(load *forecast.Load) string {
	owner, headroom := load.Table.Owner(load.Index), capacity.Decimal(capacity.Round(load.Headroom))
	if load.LimitedBy == forecast.Quota {
		return fmt.Sprintf("%s has headroom %s within the quota of %d units a second; "+
			"ask AWS to raise that, or lower the rates", owner, headroom, capacity.TableQuota)
	}
	return fmt.Sprintf("the partition %.60s of %s has headroom %s, and no other key does better; "+
		"spread its calls over more keys, or cache it", load.Hottest[0].Key, owner, headroom)
}

// heaviest names the pattern that does most to a load or, for nil, the first that is consistent.
func (s *searcher) heaviest(best *Design, load *forecast.Load) string {
	if load != nil {
		return load.Heaviest
	}
	at := slices.IndexFunc(best.Uses, func(use Use) bool { return use.Route.Index != nil && use.Route.Index.Local })
	if at < 0 {
		return s.Table.Patterns[0].Name
	}
	return best.Uses[at].Pattern.Name
}
