package advisor

import (
	"context"
	"fmt"
	"slices"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/design/search"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// complain says what a query costs on the table as it is.
func (r *review) complain(d *draft, n *need) {
	d.say("%s", r.complaint(n))
	d.guesses = append(d.guesses, n.asRun.now.guesses...)
}

func (r *review) complaint(n *need) string {
	text := n.String()
	if n.record == nil {
		text += fmt.Sprintf(" (pattern %s, %s a second)", quote.Name(n.pattern.Name), units(n.rate()))
	} else if n.runs() > 1 {
		text += fmt.Sprintf(" (%d runs of this shape)", n.runs())
	}
	now := n.asRun.now
	verb := "queries"
	if now.Method == access.Scan {
		verb = "scans"
	}
	text += fmt.Sprintf("\nThis %s %s", verb, r.table.Owner(now.Index))
	if len(r.items.Sample.Items()) == 0 && n.before.read == 0 {
		return text + ", which is empty; load items to see what that costs."
	}
	if r.partial {
		text += fmt.Sprintf(". Of a sample of %d items", len(r.items.Sample.Items()))
	} else {
		text += ":"
	}
	if n.record == nil && r.grows() {
		text += " halfway to the horizon,"
	}
	if n.runs() > 1 {
		text += " on average"
	}
	return text + fmt.Sprintf(
		" it reads %s (%s RCU) to find %d.",
		quote.Count(n.before.read, "item"),
		units(n.before.units),
		n.before.returned,
	)
}

// sayGain says what a query would cost by a better route.
func (r *review) sayGain(d *draft, n *need, rt route) {
	d.guesses = append(d.guesses, rt.guesses...)
	if after := rt.reading; after.units < n.before.units {
		d.say(
			"With the index it reads %d (%s RCU), which saves %s RCU a run.",
			after.read,
			units(after.units),
			units(n.before.units-after.units),
		)
	} else if len(r.items.Sample.Items()) > 0 {
		d.say("With the index it reads %d (%s RCU), which saves nothing until the table grows.",
			after.read, units(after.units))
	}
}

// remark says what a new route means for a query's LIMIT.
func (d *draft) remark(rt route) {
	if rt.limit > 0 && len(rt.pattern.Order) == 0 {
		d.say("It has a LIMIT and no ORDER BY, so the index may give it other matches first.")
	}
	if ordered := rt.orderedBy(); rt.limit > 0 && !rt.Sorted && ordered != "" &&
		!slices.Contains(rt.Where.Attributes(), ordered) {
		d.say(
			"It still reads every match to sort them. If it also said AND %s IS NOT MISSING, an index sorted by "+
				"%[1]s could stop at the LIMIT.",
			quote.Name(ordered),
		)
	}
}

func (r *review) describeCost(ctx context.Context, d *draft, table state, index *schema.Index) {
	size, census := r.meanSize(ctx, table, index), table.items.Sample.Census(index.Key)
	d.say(
		"The %s %s adds %s WCU to each write that changes what it holds, and %s for %s.",
		table.Owner(index),
		table.IndexSQL(index),
		units(unitsPerWrite(size)),
		r.upkeep(size, index.Throughput),
		r.entries(size),
	)
	if index.KeysTogether {
		d.sayPromise(index)
	}
	if !r.priced() { // or else its headroom tells
		d.sayCrowding(index, search.CrowdingOf(table.items.Sample, index.Key))
	}
	if leftOut := census.Mistyped + census.Missized; leftOut > 0 {
		d.say(
			"It leaves out %s whose key would be of another type, empty or too long, and the table will refuse "+
				"new ones.",
			quote.Count(leftOut, "item"),
		)
	}
}

// explainUnserved says why no index is proposed for a query.
func (r *review) explainUnserved(ctx context.Context, n *need) {
	d := &draft{code: n.code(), index: n.asRun.now.IndexName()}
	r.complain(d, n)
	equalities, _ := n.now.keyable()
	if n.servedUnpinned() {
		d.net = r.readSaving(ctx, n.asRun, n.query)
	}
	switch {
	case n.objection != "":
		if n.record != nil {
			d.say("It has no rate, so nothing is known to pay for an index; CREATE PATTERN gives it one.")
		}
		d.say("%s", n.objection)
	case n.misread != "":
		d.say("%s", n.misread)
	case n.pinned() && n.isRequest():
		d.say("The index that it names decides which items it sees, so no other is sure to give the same items.")
	case n.servedUnpinned() && n.isRequest():
		d.say("A %s on %s would serve.", n.now.Method, r.table.Owner(n.now.Index))
		d.sayHowToReach(n.asRun, n.now)
	case n.pinned():
		d.say("Its USING clause decides which items it sees, so no other index is sure to give the same rows.")
	case n.servedUnpinned():
		d.say("Without its USING clause it would be a %s on %s.", n.now.Method, r.table.Owner(n.now.Index))
	case n.now.pattern.Consistent && n.now.Method == access.Scan:
		d.code = ConsistentScan
		d.say(
			"A consistent read across partitions cannot be had from any index: a global one is only eventually "+
				"consistent, and a local one stays within a partition. Add %s = ..., or drop CONSISTENT and ask again.",
			quote.Name(r.table.Key.Attributes[0].Name),
		)
	case n.now.pattern.Consistent && len(r.fixed.LocalIndexes()) == schema.LocalQuota:
		d.say(
			"Only a local index can be read CONSISTENT, and the table has all %d that it may. "+
				"Drop CONSISTENT and ask again.",
			schema.LocalQuota,
		)
	case len(equalities) == 0 && n.now.Where != nil && n.now.Where.Op == expr.Or:
		d.say(
			"No one index can serve it, because the sides of its OR have no = or IN on the same attribute. " +
				"Run each side as a statement of its own, and ask again.",
		)
	case len(equalities) == 0:
		d.say(
			"No index can serve it: a lookup needs = or IN on a string, number or binary attribute. " +
				"Store one to look up by, such as a month, or a flag that only the wanted items have.",
		)
	default:
		d.say(
			"No index would read fewer and be sure to give the same rows. " +
				"Store what it filters or sorts by in an attribute that a key can test.",
		)
	}
	r.report(ctx, d)
}
