package advisor

import (
	"context"
	"slices"
	"time"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/design/forecast"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/workload"
)

// fillsInTime returns the first item collection to reach its limit before the horizon, or nil if none does.
func (r *review) fillsInTime(ctx context.Context, s state) *forecast.Filling {
	if !r.priced() {
		return nil
	}
	first, _ := s.items.FirstToFill(ctx, s.Definition, r.limits.CollectionLimit)
	if first == nil || first.Days*(24*time.Hour).Seconds() > r.Over.Seconds {
		return nil
	}
	return first
}

// reviewCollections reports a partition that will reach the limit which local indexes bring.
func (r *review) reviewCollections(ctx context.Context) {
	first := r.fillsInTime(ctx, r.asIs())
	if first == nil {
		return
	}
	d := &draft{code: CollectionLimit}
	if locals := r.table.LocalIndexes(); len(locals) == 1 {
		d.index = locals[0].Name
	}
	d.say("At the patterns' rates, the partition %.100s reaches the limit of %s in %s days, "+
		"and writes that add to it then fail. Only a table with a local index has that limit.",
		first.Key, capacity.FormatSize(r.limits.CollectionLimit), units(first.Days))
	if r.fillsInTime(ctx, r.on(r.fixed)) == nil {
		d.say("The other fixes prevent that.")
	} else {
		r.makeGlobal(ctx, d)
	}
	r.report(ctx, d)
}

// makeGlobal gives a draft the fix that puts a global index in each local one's place.
func (r *review) makeGlobal(ctx context.Context, d *draft) {
	table := r.fixed
	for _, local := range r.fixed.LocalIndexes() {
		global := r.widened(local, r.usersOf(ctx, local.Name))
		global.Local = false
		var err error
		if table, err = table.Without(local.Name).WithIndex(global); err != nil {
			d.say("No global index can take the place of %s: %s.", r.fixed.Owner(&local), message(err))
			return
		}
		d.say("A global index %s can take the place of %s.", table.IndexSQL(&global), r.fixed.Owner(&local))
	}

	after, edit := r.madeEventual(table)
	for _, q := range r.queries {
		if rt, ok := r.route(ctx, q, r.fixed); ok && isConsistentLocal(q.Step, rt.Route) {
			d.say("%s\nThis must then drop CONSISTENT, and may miss a write of the last second or so. "+
				"To stay consistent it would have to search the partition in the table itself.", q)
		}
	}
	switch {
	case !r.withinQuota(table):
		d.say("But that would pass the table's quota of %d global indexes.", r.limits.GSIQuota)
	case len(r.runnable(ctx, after)) < len(r.runnable(ctx, r.on(r.fixed))):
		d.say("But a pattern would then be refused, so there is no fix. DESIGN looks for another key.")
	default:
		r.fix(ctx, d, after, &fix{rebuilds: true, edit: edit})
	}
}

func isConsistentLocal(step *workload.Step, route access.Route) bool {
	return step.Verb == workload.Read && step.Find.Consistent && route.Index != nil && route.Index.Local
}

// madeEventual returns a table with patterns that no longer read any local index CONSISTENT, and that edit.
func (r *review) madeEventual(table *schema.Table) (state, workload.Editor) {
	type statement struct {
		pattern string
		n       int
	}
	edited := map[statement]bool{}
	patterns := slices.Clone(r.items.Patterns)
	for i, pattern := range patterns {
		patterns[i] = new(*pattern)
		patterns[i].Steps = slices.Clone(pattern.Steps)
		for j, step := range pattern.Steps {
			if step.Table != table.Name || step.Find == nil {
				continue
			}
			if route, err := access.Choose(r.fixed, step.Find); err == nil && isConsistentLocal(step, route) {
				eventual := new(*step)
				eventual.Find = new(*step.Find)
				eventual.Find.Consistent = false
				patterns[i].Steps[j], edited[statement{pattern.Name, step.Statement}] = eventual, true
			}
		}
	}
	items := r.items.With(r.items.Sample, patterns, r.items.Effort)
	return state{table, items}, func(pattern *workload.Pattern, n int) workload.Edit {
		return workload.Edit{Eventual: edited[statement{pattern.Name, n}]}
	}
}
