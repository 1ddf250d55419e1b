package change

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/workload"
)

// alteration writes the statements that alter one table, and follows what they do to it.
type alteration struct {
	*script
	findings
	table *schema.Table // as the statements so far leave it
	to    schema.Definition
}

func (a *alteration) name() string { return quote.Name(a.table.Name) }

// setThroughput gives the table, and each index that stays, what choose makes of its present and its wanted throughput.
func (a *alteration) setThroughput(choose func(now, wanted schema.Throughput) schema.Throughput) {
	if chosen := choose(a.table.Throughput, a.to.Throughput); chosen != a.table.Throughput {
		a.run("ALTER TABLE " + a.name() + " SET " + chosen.String())
		a.table, _ = a.table.WithThroughput("", chosen) // both sides have been checked
	}
	for _, ix := range a.table.GlobalIndexes() {
		if wanted := a.to.Index(ix.Name); wanted != nil {
			if chosen := choose(ix.Throughput, wanted.Throughput); chosen != ix.Throughput {
				a.run("ALTER INDEX " + quote.Name(ix.Name) + " ON " + a.name() + " SET " + chosen.String())
				a.table, _ = a.table.WithThroughput(ix.Name, chosen)
			}
		}
	}
}

// makePromises comes first, as a pattern may rest on a promise to do without an index that goes.
func (a *alteration) makePromises() {
	for _, p := range a.to.Promises() {
		ix := a.table.Index(p.KeysTogether)
		stays := ix != nil && isSameIndex(ix, a.to.Index(ix.Name))
		if (p.NotNull != "" || stays) && !slices.Contains(a.table.Promises(), p) {
			a.run(a.table.PromiseSQL(p))
		}
	}
}

func isSameIndex(a, b *schema.Index) bool {
	return b != nil && a.Key.Equal(b.Key) && sameProjection(a.Projection, b.Projection)
}

// changeIndexes adds before it drops. An index that must wait for another to go has a stand-in until it is built.
func (a *alteration) changeIndexes() {
	a.addMissing()
	doomed := slices.DeleteFunc(slices.Clone(a.table.GlobalIndexes()), func(ix schema.Index) bool {
		return isSameIndex(&ix, a.to.Index(ix.Name))
	})
	standIns := map[string]string{}
	for _, ix := range a.to.GlobalIndexes() {
		if isSameIndex(&ix, a.table.Index(ix.Name)) {
			continue
		}
		name := quote.Name(ix.Name)
		if standIn := a.addStandIn(ix); standIn == "" {
			a.remark("No index can stand in for %s, so its readers fail or scan until it is built.", name)
		} else {
			standIns[ix.Name] = standIn
			a.remark("Until %s is built, whatever names it must read %s.", name, quote.Name(standIn))
		}
	}

	a.repoint(standIns, false)
	for _, ix := range doomed {
		a.drop(ix.Name)
		a.addMissing()
	}
	// Only at a quota does a stand-in take the room of the index that it stands for.
	for _, name := range slices.Sorted(maps.Keys(standIns)) {
		if a.table.Index(name) == nil {
			a.remark("There is no room for both, so the readers of %s fail until it is built.", quote.Name(name))
			a.drop(standIns[name])
			a.addMissing()
		}
	}
	a.repoint(standIns, true)
	for _, name := range slices.Sorted(maps.Values(standIns)) {
		if a.table.Index(name) != nil {
			a.drop(name)
			a.addMissing()
		}
	}
}

// addStandIn adds an index under another name, and returns that, or "" if the table cannot have it.
// It does without the sort attributes that have another type for now.
func (a *alteration) addStandIn(ix schema.Index) string {
	ix.Name = freeName(ix.Name, "_next", func(name string) bool {
		return a.table.Index(name) != nil || a.to.Index(name) != nil
	})
	for len(ix.Key.Attributes) >= ix.Key.Partitions {
		if a.add(ix) {
			return ix.Name
		}
		ix.Key.Attributes = ix.Key.Attributes[:len(ix.Key.Attributes)-1]
		ix.Projection = schema.Projection{All: true}
	}
	return ""
}

// repoint makes the patterns that name an index read its stand-in, or else puts them back as they were.
func (a *alteration) repoint(standIns map[string]string, back bool) {
	for _, pattern := range a.working {
		edits := map[int]workload.Edit{}
		for _, step := range pattern.Steps {
			if find := step.Find; find != nil && step.Table == a.table.Name && standIns[find.Index] != "" {
				path := workload.Path{Index: standIns[find.Index], Fetch: find.Fetch}
				edits[step.Statement] = workload.Edit{Path: &path}
			}
		}
		if len(edits) == 0 {
			continue
		}
		if back {
			clear(edits)
		}
		sql, err := a.rewrite(pattern.Name, edits)
		a.err = cmp.Or(a.err, err)
		a.text.WriteString(sql + "\n")
	}
}

// addMissing adds the wanted indexes that can stand beside those that there are.
func (a *alteration) addMissing() {
	for _, ix := range a.to.GlobalIndexes() {
		if a.table.Index(ix.Name) == nil {
			a.add(ix)
		}
	}
}

// add reports false if the table has no room for the index yet, or has one that gives an attribute another type.
func (a *alteration) add(ix schema.Index) bool {
	if a.table.Throughput.OnDemand() {
		ix.Throughput = schema.Throughput{}
	}
	with, err := a.table.WithIndex(ix)
	quota := max(schema.DefaultGlobalQuota, len(a.to.GlobalIndexes()))
	if err != nil || len(with.GlobalIndexes()) > quota {
		return false
	}
	a.run(a.table.CreateIndexSQL(&ix))
	a.run("WAIT FOR INDEXES")
	a.table = with
	return true
}

func (a *alteration) drop(index string) {
	a.run("DROP INDEX " + quote.Name(index) + " ON " + a.name())
	a.run("WAIT FOR INDEXES")
	a.table = a.table.Without(index)
}

func (a *alteration) setOptions() {
	now, wanted := a.table.Options, a.to.Options
	if a.expired > 0 {
		a.remark("TTL by %s would delete %s of those at hand at once. If that is meant: ALTER TABLE %s SET (ttl = %s);",
			quote.Name(wanted.TTL), quote.Count(a.expired, "item"), a.name(), quote.String(wanted.TTL))
		wanted.TTL = ""
	}
	if now.TTL != "" && wanted.TTL != "" && now.TTL != wanted.TTL {
		a.run("ALTER TABLE " + a.name() + " SET (ttl = NULL)")
		a.remark("DynamoDB takes another TTL attribute only after up to an hour.")
	}
	if now.Stream != "" && wanted.Stream != "" && now.Stream != wanted.Stream {
		a.remark("The stream's readers must finish it, and move to the new one.")
		a.run("ALTER TABLE " + a.name() + " SET (stream = NULL)")
	}
	if changes := now.ChangesTo(wanted); changes != nil {
		a.run("ALTER TABLE " + a.name() + " SET (" + strings.Join(changes, ", ") + ")")
	}
}
