package change

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// Steps returns a script that takes the old side's tables to the new side's in the safest order. It deletes no item.
func (d *Diff) Steps() (string, error) {
	s := script{taken: map[string]bool{}, rewrite: d.rewrite}
	for _, p := range d.pairs {
		if p.old != nil {
			s.taken[p.old.Definition.Name] = true
		}
	}
	for _, p := range d.pairs {
		if p.changes == nil {
			continue
		}
		if s.text.Len() > 0 {
			s.text.WriteString("\n")
		}
		for _, u := range p.found.harmed {
			s.remark("First change pattern %s, which afterwards %s.", quote.Name(u.Name), u.harm)
		}
		switch {
		case p.old == nil:
			s.create(s.named(p.next.Definition))
		case p.next == nil:
			name := quote.Name(p.name())
			s.remark("%s is left as it is. Once nothing needs its items: DROP TABLE %s;", name, name)
		case p.needsNewTable():
			s.copy(p)
		default:
			s.alter(p.present(), p.wanted(), p.found)
		}
		s.remarkOnRest(p)
	}
	return cmp.Or(s.text.String(), "-- No table changes.\n"), s.err
}

type script struct {
	text    strings.Builder
	taken   map[string]bool // the tables' names
	rewrite Rewriter
	err     error
}

func (s *script) run(statement string) { s.text.WriteString(statement + ";\n") }

// remark writes a comment, on one line whatever the names in it hold.
func (s *script) remark(format string, args ...any) {
	s.text.WriteString("-- " + strings.Join(strings.Fields(quote.Printable(fmt.Sprintf(format, args...))), " ") + "\n")
}

// named returns a definition under a name that no table has.
func (s *script) named(definition schema.Definition) schema.Definition {
	definition.Name = freeName(definition.Name, "_new", func(name string) bool { return s.taken[name] })
	s.taken[definition.Name] = true
	return definition
}

// freeName returns a name or, if that is taken, the name with a suffix and perhaps a number.
func freeName(name, suffix string, taken func(string) bool) string {
	const longestStem = 240 // DynamoDB allows a name 255 characters
	stem := name[:min(len(name), longestStem)] + suffix
	for n := 1; taken(name); n++ {
		if name = stem; n > 1 {
			name += strconv.Itoa(n)
		}
	}
	return name
}

func (s *script) create(definition schema.Definition) {
	s.run((&schema.Table{Definition: definition}).SQL())
}

// copy fills a new table. It starts bare and on demand, so that nothing throttles, refuses or reports the copy.
func (s *script) copy(p *pair) {
	target := s.named(p.wanted())
	bare := target.Clone()
	bare.Indexes, bare.Throughput = bare.LocalIndexes(), schema.Throughput{}
	bare.Options.TTL, bare.Options.Stream, bare.Options.Limits = "", "", schema.Limits{}

	from, to := quote.Name(p.name()), quote.Name(target.Name)
	s.remark("%s needs a new table. Pause its writers, as the copy may miss their changes.", from)
	s.create(bare)
	s.remark("The copy stops at an item that does not fit the new keys, or repeats one. %s stays whole.", from)
	if p.found.uncopied > 0 {
		s.remark("It will stop: first mend %s of those at hand.", quote.Count(p.found.uncopied, "item"))
	}
	s.run("INSERT INTO " + to + " SELECT * FROM " + from + " CONSISTENT")
	s.alter(bare, target, p.found)
	s.remark("Point the application at %s. Once nothing needs the old table: DROP TABLE %s;", to, from)
}

// alter makes the changes that a table allows. Capacity rises first and falls last.
func (s *script) alter(from, to schema.Definition, found findings) {
	to.Name = from.Name
	a := alteration{script: s, findings: found, table: &schema.Table{Definition: from}, to: to}
	a.makePromises()
	a.setThroughput(func(now, wanted schema.Throughput) schema.Throughput {
		if now.OnDemand() || wanted.OnDemand() {
			return schema.Throughput{}
		}
		return schema.Throughput{Read: max(now.Read, wanted.Read), Write: max(now.Write, wanted.Write)}
	})
	a.changeIndexes()
	a.setThroughput(func(_, wanted schema.Throughput) schema.Throughput { return wanted })
	a.setOptions()
}

// beyondSQL has the changes that SQL has no words for.
var beyondSQL = []kind{
	importTable, changeAddress, changeStack, changeRegion, changePlace, changeType, changeSource, changeGuards,
	forceReplacement, replaceUnseen, addTrigger, fireTrigger,
	changeIndexAddress, indexToBlock, indexToResource, mismatchAttributes,
	changeScaled, raiseWarm, lowerWarm, lowerIndexWarm,
	addReplica, removeReplica, changeReplicaKey, changeReplicaConsistency, changeReplicaSettings,
	unmodelled,
}

// remarkOnRest tells of the changes that the script leaves undone.
func (s *script) remarkOnRest(p *pair) {
	for _, c := range p.changes {
		switch {
		case slices.Contains(beyondSQL, c.kind):
			s.remark("Not done here, on %s: %s. %s", quote.Name(c.Table), c.Summary, c.Instead)
		case c.kind == changeMaximum && c.Index != "":
			s.remark("Not done here, on index %s: %s.", quote.Name(c.Index), c.Summary)
		}
	}
}
