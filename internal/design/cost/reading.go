package cost

import (
	"context"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
)

// reading is what the calls of one step read and find by one route, in a second.
type reading struct {
	entries, fetches Charge // on what is read, and on the table for the items behind its entries
	changes          []Change
	guesses          []Guess

	read, matched, returned float64 // items a call
	variance                float64 // of a call's units
	idle                    float64
}

type readingKey struct {
	step       *workload.Step
	method     access.Method
	consistent bool
	fetch      bool
	costsOnly  bool
	// The table's key matters only to what is written.
	index, table layout
}

func (m *Model) reading(
	ctx context.Context,
	pattern *workload.Pattern,
	step *workload.Step,
	route *access.Route,
) (*reading, error) {
	key := readingKey{step: step}
	if route != nil {
		key.method, key.consistent, key.fetch = route.Method, route.Consistent, route.Fetch
		key.costsOnly = m.CostsOnly && route.Method == access.Scan
		if route.Method != access.Scan || route.Index != nil || m.statistics.isExact() {
			key.index = m.layoutOf(route.Index) // the estimate of a table's scan is the same under any key
		}
	}
	if step.Verb != workload.Read {
		key.table = m.layoutOf(nil)
	}
	s := m.statistics
	if known := s.readings[key]; known != nil {
		return known, nil
	}
	r, err := m.callAll(ctx, pattern, step, route)
	if err != nil {
		return nil, err
	}
	if s.readings == nil {
		s.readings = map[readingKey]*reading{}
	}
	s.readings[key] = r
	return r, nil
}

// leastEffort is how many items any call may examine.
const leastEffort = 16

// An estimate may need many items to tell how many pass a filter, but far fewer to tell their mean size.
const (
	effortPerExample = 200
	fewestOfStep     = 200
	fewestOfCall     = 2
)

func (m *Model) callAll(
	ctx context.Context,
	pattern *workload.Pattern,
	step *workload.Step,
	route *access.Route,
) (*reading, error) {
	r := &reading{}
	c := caller{
		Model:     m,
		step:      step,
		route:     route,
		result:    r,
		measurers: map[*Sample]*measurer{},
		tableKey:  schema.Names(m.Table.Key.Attributes),
		effort:    max(leastEffort, m.statistics.Effort/len(step.Calls)),
	}
	if step.Verb != workload.Read {
		r.changes = make([]Change, 0, len(step.Calls))
	}
	if route != nil && route.Method != access.Scan {
		r.entries.Keys = make([]KeyCharge, 0, len(step.Calls))
	}
	if route != nil {
		c.key = signed(m.Table.KeyOf(route.Index))
		c.keyNames = schema.Names(c.key.Attributes)
		c.entryFilter, c.conjuncts = route.EntryFilter(), route.Filter.Split(expr.And)
		if merges, reverse := route.Merges(step.Find.Order); merges && step.Find.Limited && step.Calls[0].Keep == nil {
			c.route = new(*route)
			c.merges, c.route.Reverse = true, reverse
		}
	}

	examples := max(fewestOfStep, m.statistics.Effort/effortPerExample)
	var mean, squares float64
	for i := range step.Calls {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		call := &step.Calls[i]
		share := float64(call.Times) / float64(pattern.Draws)
		c.progress = progress{Call: call, number: i, rate: share * pattern.Rate, draws: call.Times}
		c.enough = max(fewestOfCall, int(share*float64(examples)))
		c.shortfall += c.enough
		if pattern.Draws == 1 {
			c.draws = Certain
		}
		if err := c.call(); err != nil {
			return nil, err
		}
		if r.entries.Read+r.fetches.Read > m.ceiling {
			return nil, errPastCeiling
		}
		r.read += share * c.read
		r.matched += share * c.used()
		r.returned += share * c.returned()
		r.idle += share * c.idleShare()
		mean += share * c.units
		squares += share * c.units * c.units
	}
	r.variance = max(0, squares-mean*mean)
	return r, nil
}
