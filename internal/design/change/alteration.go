package change

import (
	"strings"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// alteration writes the statements that alter one table, and follows what they do to it.
type alteration struct {
	*script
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

// changeIndexes adds before it drops. An index that changes under its name has a stand-in while it is built again.
func (a *alteration) changeIndexes() {
	var rebuilt, obsolete []string
	for _, ix := range a.table.GlobalIndexes() {
		switch wanted := a.to.Index(ix.Name); {
		case wanted == nil:
			obsolete = append(obsolete, ix.Name)
		case !wanted.Key.Equal(ix.Key) || !sameProjection(wanted.Projection, ix.Projection):
			rebuilt = append(rebuilt, ix.Name)
		}
	}
	a.addMissing()
	for _, name := range rebuilt {
		standIn := *a.to.Index(name)
		for a.table.Index(standIn.Name) != nil || a.to.Index(standIn.Name) != nil {
			standIn.Name += "_next"
		}
		if a.add(standIn) {
			obsolete = append(obsolete, standIn.Name)
			a.remark("Until %s is back, whatever names it must read %s.", quote.Name(name), quote.Name(standIn.Name))
		}
		a.drop(name)
		a.addMissing()
	}
	for _, name := range obsolete {
		a.drop(name)
		a.addMissing()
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
