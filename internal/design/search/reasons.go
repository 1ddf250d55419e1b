package search

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
)

const cent = 0.01

// Reasons returns the case for the best design, a sentence or two on each line.
func (r *Result) Reasons() (lines []string) {
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	best, present := r.Best, r.Present
	if len(r.Unserved) > 0 {
		say("No design is sound for all these patterns, so this is only the best for the rest. " +
			"Settle the unserved ones first.")
	}
	if r.CutShort {
		say("There were too many designs to try them all, so the search was cut short, and a cheaper one may exist.")
	}
	for _, use := range best.Uses {
		if line := use.reason(); !slices.Contains(lines, line) {
			say("%s", line)
		}
	}
	lines = append(lines, best.doubts()...)
	if other := r.Alternative; other != nil {
		say("The best alternative, %s, would cost %s a month, against %s.",
			other.outline(), capacity.Dollars(other.Month.Total()), capacity.Dollars(best.Month.Total()))
		if best.Month.Total()-other.Month.Total() >= cent {
			say("That saves less than 2%%, so the simpler design, or the nearer to the present one, is the choice.")
		}
	} else {
		say("The search found no other partition keys that are as sound.")
	}

	if len(present.faults) > len(best.faults) && best.Month.Total()-present.Month.Total() >= cent {
		say("The present design costs less, but %s.", present.faults[0])
	}
	lines = append(lines, r.duties()...)
	if best.needsNewTable(present.Table.Definition) {
		say("This takes a new table. Copying the items into it costs about %s, once.", capacity.Dollars(r.Move))
	} else {
		for _, ix := range best.Table.Indexes {
			if isRebuilt(present.Table.Index(ix.Name), &ix) {
				say("The fix drops %s and builds it again, and it cannot be read meanwhile.", quote.Name(ix.Name))
			}
		}
	}
	lines = append(lines, forecast.Assumptions(slices.Concat(best.Guesses, present.Guesses))...)
	if r.problem.Over.Seconds > 0 {
		lines = append(lines, r.problem.Table.GrowthAssumptions()...)
	}
	return lines
}

func (u *Use) reason() string {
	route, name := u.Route, quote.Name(u.Pattern.Name)
	key := route.Table.KeyOf(route.Index).Spelt()
	switch {
	case route.Method == access.Scan && route.Where == nil:
		return fmt.Sprintf("%s reads all of %s, as it has no WHERE.", name, route.Table.Owner(route.Index))
	case route.Method == access.Scan:
		return fmt.Sprintf("%s scans %s.", name, route.Table.Owner(route.Index))
	case route.Method == access.Get:
		return fmt.Sprintf("%s goes straight to its item by the table's key %s.", name, key)
	case route.Index == nil:
		return fmt.Sprintf("%s is a query on the table's key %s%s.", name, key, u.sorting())
	}
	reason := fmt.Sprintf("%s is a query on %s %s", name, route.Table.Owner(route.Index), key)
	switch {
	case route.Index.Local && u.Step.Find.Consistent:
		reason += ", since no global index can be read CONSISTENT"
	case route.Fetch:
		reason += ", and fetches each item, which costs less than copying them all into the index"
	}
	return reason + u.sorting() + "."
}

// sorting ends the reason for a query whose key does not give its ORDER BY.
func (u *Use) sorting() string {
	order := u.Step.Find.Order
	if merges, _ := u.Route.Merges(order); len(order) == 0 || u.Route.Sorted || merges {
		return ""
	}
	return "; that does not give its order, so the application reads every match and sorts them"
}

// doubts points out the patterns that are probably not what was meant, as they find no items or very many.
func (d *Design) doubts() (lines []string) {
	const manyItems = 10_000
	for i, bill := range d.bills {
		pattern := d.patterns[i]
		name := quote.Name(pattern.Name)
		switch {
		case len(bill.Routes) == 0 || slices.ContainsFunc(bill.Routes, isScan):
		case bill.Matched == 0 && pattern.Steps[0].Verb == workload.Read:
			lines = append(lines, name+" finds none of the items, so its price is a guess. "+
				"Check the names, types and values in its WHERE, or give items that match.")
		case bill.Read >= manyItems:
			lines = append(lines, fmt.Sprintf("%s reads about %s items in one call by the horizon. "+
				"If that is not meant, give it a LIMIT, or check the rates and ranges of the writes.",
				name, capacity.Decimal(math.Round(bill.Read))))
		}
	}
	return lines
}

func isScan(route access.Route) bool { return route.Method == access.Scan }

// outline names a design's keys.
func (d *Design) outline() string {
	parts := []string{"the key " + d.Table.Key.Spelt()}
	for _, ix := range d.Table.Indexes {
		parts = append(parts, "a "+ix.Kind()+" index on "+ix.Key.Spelt())
	}
	if len(parts) == 1 {
		return parts[0] + " with no index"
	}
	return parts[0] + " with " + strings.Join(parts[1:], " and ")
}

// duties returns what the application must write or check on the best design, and need not on the present one.
func (r *Result) duties() (lines []string) {
	best, present := r.Best.Table, r.Present.Table
	if !best.Key.Equal(present.Key) {
		lines = append(lines, keyDuty(present.Key, best.Key))
	}
	for _, d := range r.Best.Derived {
		lines = append(lines, d.Duty())
	}
	for _, ix := range best.Indexes {
		if old := present.Index(ix.Name); ix.KeysTogether && (old == nil || !old.KeysTogether) {
			partition, sort := schema.Names(ix.Key.Partition()), schema.Names(ix.Key.Sort())
			lines = append(lines, fmt.Sprintf("Every item with %s must also have %s, or %s misses it.",
				quote.Series(partition, "and"), quote.Series(sort, "and"), quote.Name(ix.Name)))
		}
	}
	for i, use := range r.Best.Uses {
		lines = append(lines, use.differencesFrom(r.Present.Uses[i].Route)...)
	}
	return lines
}

// differencesFrom returns how a step may act otherwise than it did by another route.
func (u *Use) differencesFrom(was access.Route) (lines []string) {
	name := quote.Name(u.Pattern.Name)
	lags := func(route access.Route) bool { return route.Index != nil && !route.Index.Local }
	if u.Step.Verb != workload.Read && lags(u.Route) && !lags(was) {
		lines = append(lines,
			name+" finds its items through a global index, so it may miss one that another client has just written.")
	}
	takesAny := u.Step.Calls[0].Limit > 0 && len(u.Step.Find.Order) == 0
	if takesAny && was.Method == access.Scan && u.Route.Method != access.Scan {
		lines = append(lines, name+" has a LIMIT and no ORDER BY, so it may get other matches first.")
	}
	return lines
}

func keyDuty(old, key schema.Key) string {
	added := slices.DeleteFunc(schema.Names(key.Attributes), old.Has)
	switch {
	case len(added) == 0 && len(key.Attributes) == len(old.Attributes):
		return "The key has the same attributes as before, in another order."
	case len(added) == 0:
		return fmt.Sprintf("No two items may share %s, as they could under the key %s.", key.Spelt(), old.Spelt())
	}
	return fmt.Sprintf("Every item must have %s, and never change it. "+
		"The table no longer keeps %s unique, and keeps %s so instead.",
		quote.Series(added, "and"), old.Spelt(), key.Spelt())
}

// Duty says what the application must do about the attribute.
func (d *Derived) Duty() string {
	name := quote.Name(d.Name)
	if d.Shards > 0 {
		return fmt.Sprintf("Every new item must get %s, a random number from 0 to %d, which spreads a hot key; "+
			"a read asks for all %d and merges them.", name, d.Shards-1, d.Shards)
	}
	return fmt.Sprintf("Writes must set %s = %s while %s, and remove it otherwise, "+
		"so that the index is sparse: it holds only those items.", name, mark, d.conditionSQL())
}
