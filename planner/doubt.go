package planner

import (
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// doubt rules out an unchecked index if an item that it could have left out might match.
func (p *planner) doubt(r *request, c *path) {
	if c.obstacle != "" || !c.index.Unchecked {
		return
	}
	key := c.index.Key
	surelyFits := func(a schema.Attribute) bool {
		return len(key.Sort()) == 1 && (slices.Contains(p.table.Key.Sort(), a) ||
			a.Kind == value.KindNumber && (p.table.Key.Has(a.Name) || implies(r.where, a.Name, true, false)))
	}
	// The attributes that an equality fixes are checked when the statement runs.
	if loose := key.Attributes[c.score/2:]; len(loose) > 0 && !surelyFits(loose[0]) {
		c.doubted = true
		c.obstacle = "only CHECK TABLE can tell whether it left out items with keys of the wrong type or size"
	}
}

func (p *planner) reportDoubt(r *request, paths []path, chosen *path) {
	if p.Doubt == nil || r.index != nil || r.from.Primary || p.isGet(chosen) {
		return
	}
	if slices.ContainsFunc(paths, func(c path) bool { return c.doubted && c.score > chosen.score }) {
		p.Doubt(p.table.Name)
	}
}
