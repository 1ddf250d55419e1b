// Package format is what the frames of a database file hold: records of definitions, items and streams,
// and the version of the file that each needs. docs/file-format.md gives the bytes.
package format

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"slices"
	"sync"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/journal"
	"github.com/keyql/keyql/value"
)

// A payload is a run of records: a tag, a uvarint length and that many bytes.
// Index entries are not logged; they are rebuilt from the items.
const (
	defineTag       = 'S' // a table's definition, new or changed, as JSON
	dropTag         = 'X' // the name of a dropped table
	tableTag        = 'T' // the name of the table that the next items belong to
	putTag          = 'P' // an item
	deleteTag       = 'D' // the key of a deleted item, as an item
	streamTag       = 'R' // a stream that opens or closes, as JSON
	streamRecordTag = 'C' // a stream's next record
)

// Payload builds the records of one commit, or of one frame of a snapshot.
type Payload struct {
	bytes   []byte
	sizes   []sizeChange
	version journal.Version // that its definitions need
	current string          // the table that the last table record named
}

var payloads = sync.Pool{New: func() any { return &Payload{} }}

// NewPayload returns an empty payload, which the caller should Release.
func NewPayload() *Payload { return payloads.Get().(*Payload) }

// Release hands the payload's memory on to a later commit.
func (p *Payload) Release() {
	p.Reset()
	payloads.Put(p)
}

// Reset empties the payload. It keeps the memory of a small one.
func (p *Payload) Reset() {
	const largestKept = 128 << 10
	if cap(p.bytes) > largestKept {
		p.bytes = nil
	}
	*p = Payload{bytes: p.bytes[:0], sizes: p.sizes[:0]}
}

// Bytes returns the records so far. They last until the next change of the payload.
func (p *Payload) Bytes() []byte { return p.bytes }

// Version returns the version that a file must have before the payload is appended to it.
func (p *Payload) Version() journal.Version { return max(p.version, journal.BaseVersion) }

// Grow makes room for item records of about this size.
// Growing a large payload step by step would take twice its memory.
func (p *Payload) Grow(size int64) {
	const roomForTableRecord = 3 + 255
	p.bytes = slices.Grow(p.bytes, int(size)+roomForTableRecord)
}

func (p *Payload) add(tag byte, data string) {
	p.bytes = append(binary.AppendUvarint(append(p.bytes, tag), uint64(len(data))), data...)
}

// Define records a table's definition, new or changed.
func (p *Payload) Define(def *schema.Table) {
	stored := storedTableOf(def)
	encoded, _ := json.Marshal(stored) // strings and integers always encode
	p.add(defineTag, string(encoded))
	p.version = max(p.version, stored.version())
	p.sizes = append(p.sizes, sizeChange{table: def.Name, definition: int64(len(encoded))})
}

// Drop records that a table is gone.
func (p *Payload) Drop(table string) {
	p.sizes = append(p.sizes, sizeChange{table: table, dropped: true})
	p.add(dropTag, table)
}

// Put records an item in place of the old one, which may be none.
func (p *Payload) Put(table string, old, item value.Item) {
	p.use(table).items += PutSize(item) - PutSize(old)
	p.add(putTag, string(item))
}

// Delete records that an item is gone.
func (p *Payload) Delete(def *schema.Table, old value.Item) {
	p.use(def.Name).items -= PutSize(old)
	p.add(deleteTag, string(def.Key.Of(old)))
}

// use makes the next item records belong to a table, and returns where their sizes are counted.
func (p *Payload) use(table string) *sizeChange {
	if p.current != table || p.sizes[len(p.sizes)-1].table != table {
		p.current = table
		p.sizes = append(p.sizes, sizeChange{table: table})
		p.add(tableTag, table)
	}
	return &p.sizes[len(p.sizes)-1]
}

// PutSize returns the length of an item's record, or 0 for no item.
func PutSize(item value.Item) int64 {
	if item == "" {
		return 0
	}
	var length [binary.MaxVarintLen64]byte
	return int64(1 + binary.PutUvarint(length[:], uint64(len(item))) + len(item))
}

// sizeChange is what some adjacent records do to one table's live bytes.
type sizeChange struct {
	table      string
	items      int64 // by how much their records grow
	definition int64 // its new length, or 0
	dropped    bool
}

// LiveBytes counts the bytes of a file's definitions and items that a snapshot would keep. The zero value counts none.
type LiveBytes struct {
	tables map[string]tableBytes
	total  int64
}

type tableBytes struct{ definition, items int64 }

// Total returns the count.
func (l *LiveBytes) Total() int64 { return l.total }

// AddTable counts a table that was read from the file.
func (l *LiveBytes) AddTable(table string, definition, items int64) {
	l.count(sizeChange{table: table, definition: definition, items: items})
}

// Add counts a payload that has been appended to the file.
func (l *LiveBytes) Add(p *Payload) {
	for _, change := range p.sizes {
		l.count(change)
	}
}

func (l *LiveBytes) count(change sizeChange) {
	if l.tables == nil {
		l.tables = map[string]tableBytes{}
	}
	before := l.tables[change.table]
	after := tableBytes{cmp.Or(change.definition, before.definition), before.items + change.items}
	l.tables[change.table] = after
	if change.dropped {
		after = tableBytes{}
		delete(l.tables, change.table)
	}
	l.total += after.definition + after.items - before.definition - before.items
}
