package backend

import (
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Census counts a table's items by how they fit an index's key.
type Census struct{ Entries, MissingKey, InvalidKey int }

// Count adds one item.
func (c *Census) Count(fit schema.Fit) {
	switch fit {
	case schema.Fits:
		c.Entries++
	case schema.Lacking:
		c.MissingKey++
	case schema.Mistyped, schema.Missized:
		c.InvalidKey++
	}
}

// IndexCheck tells whether an index holds exactly what it should.
type IndexCheck struct {
	Index string
	OK    bool
	Census
	BrokenPromise int // the items that break a promise about its key or, for the table, a NOT NULL
}

// PromiseAudit counts the items that break a table's promises.
type PromiseAudit struct {
	table    *schema.Table
	promises []schema.Promise
	broken   map[schema.Promise]bool
	items    int
	breakers map[string]int // by the index that rests on the promise, and under "" for NOT NULL
}

// AuditPromises starts an audit.
func AuditPromises(table *schema.Table) *PromiseAudit {
	return &PromiseAudit{
		table: table, promises: table.Promises(), broken: map[schema.Promise]bool{}, breakers: map[string]int{},
	}
}

// Count adds one item.
func (a *PromiseAudit) Count(item value.Item) {
	a.items++
	breaks := func(p schema.Promise) bool { return a.table.Breaks(item, p) }
	if !slices.ContainsFunc(a.promises, breaks) {
		return
	}
	for _, p := range a.promises {
		a.broken[p] = a.broken[p] || breaks(p)
	}
	if slices.ContainsFunc(a.table.PromisesFor(nil), breaks) {
		a.breakers[""]++
	}
	for _, ix := range a.table.Indexes {
		if slices.ContainsFunc(a.table.PromisesFor(&ix), breaks) {
			a.breakers[ix.Name]++
		}
	}
}

// Broken returns the promises that some item breaks.
func (a *PromiseAudit) Broken() (broken []schema.Promise) {
	for _, p := range a.promises {
		if a.broken[p] {
			broken = append(broken, p)
		}
	}
	return broken
}

// AddTo gives the checks of the indexes their counts, and appends the table's own if it has a NOT NULL.
func (a *PromiseAudit) AddTo(checks []IndexCheck) []IndexCheck {
	if len(a.table.NotNull) > 0 {
		checks = append(checks, IndexCheck{OK: true, Census: Census{Entries: a.items}})
	}
	for i := range checks {
		checks[i].BrokenPromise = a.breakers[checks[i].Index]
	}
	return checks
}
