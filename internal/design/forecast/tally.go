package forecast

import (
	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Tally adds up charges by table, by index and by partition key. The zero Tally is empty.
type Tally struct {
	tables map[string]*tableTally
	calls  int // that have ended
}

type tableTally struct {
	definition *schema.Table
	units      capacity.Usage
	// spaces has the partitions of each global index, and under "" those of the table, where its local indexes live.
	spaces map[string]*space
}

type space struct {
	keys    map[value.Value]*keyTally
	scanned float64 // read units, which fall on each partition by its size
}

type keyTally struct {
	read, write, growth float64
	draws               int // the calls that had the key
	lastCall            int
}

// certainDraws marks a key that every call has.
const certainDraws = 1 << 20

func (t *Tally) table(definition *schema.Table) *tableTally {
	if t.tables == nil {
		t.tables = map[string]*tableTally{}
	}
	if t.tables[definition.Name] == nil {
		t.tables[definition.Name] = &tableTally{definition: definition, spaces: map[string]*space{}}
	}
	return t.tables[definition.Name]
}

func (t *tableTally) space(name string) *space {
	if t.spaces[name] == nil {
		t.spaces[name] = &space{keys: map[value.Value]*keyTally{}}
	}
	return t.spaces[name]
}

func (s *space) key(partition value.Value) *keyTally {
	if s.keys[partition] == nil {
		s.keys[partition] = &keyTally{lastCall: -1}
	}
	return s.keys[partition]
}

// spaceOf names the space of an index, or of the table if that is nil.
func spaceOf(index *schema.Index) string {
	if index == nil || index.Local {
		return ""
	}
	return index.Name
}

// Add counts a charge of the call under way.
func (t *Tally) Add(charge backend.Charge) {
	table := t.table(charge.Table)
	table.units.Add(capacity.Units{Table: charge.Table.Name, Index: schema.NameOf(charge.Index), Read: charge.Read, Write: charge.Write})
	within := table.space(spaceOf(charge.Index))
	if charge.Partition.Missing() {
		within.scanned += charge.Read
		return
	}
	key := within.key(charge.Partition)
	key.read += charge.Read
	key.write += charge.Write
	key.growth += float64(charge.Growth)
	if key.lastCall != t.calls {
		key.lastCall = t.calls
		key.draws++
	}
}

// EndCall parts one call's charges from the next's.
func (t *Tally) EndCall() { t.calls++ }

func (t *Tally) makeCertain() {
	for _, table := range t.tables {
		for _, within := range table.spaces {
			for _, key := range within.keys {
				key.draws = certainDraws
			}
		}
	}
}

// Merge adds another tally's amounts, each multiplied by a factor.
func (t *Tally) Merge(other *Tally, factor float64) {
	for _, theirs := range other.tables {
		table := t.table(theirs.definition)
		for _, units := range theirs.units {
			units.Read *= factor
			units.Write *= factor
			table.units.Add(units)
		}
		for name, within := range theirs.spaces {
			table.space(name).merge(within, factor)
		}
	}
}

func (s *space) merge(other *space, factor float64) {
	s.scanned += factor * other.scanned
	for partition, theirs := range other.keys {
		key := s.key(partition)
		key.read += factor * theirs.read
		key.write += factor * theirs.write
		key.growth += factor * theirs.growth
		key.draws += theirs.draws
	}
}
