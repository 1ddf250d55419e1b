package storage

import (
	"encoding/binary"
	"encoding/json"
	"slices"
	"sync"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/journal"
	"github.com/keyql/keyql/value"
)

// A commit's payload is a run of records: a tag, a uvarint length and that many bytes.
// Index entries are not logged; they are rebuilt from the items.
const (
	defineTag = 'S' // a table's definition, new or changed, as JSON
	dropTag   = 'X' // the name of a dropped table
	tableTag  = 'T' // the name of the table that the next items belong to
	putTag    = 'P' // an item
	deleteTag = 'D' // the key of a deleted item, as an item
	// These take version 2.
	streamTag = 'R' // a stream that opens or closes, as JSON
	changeTag = 'C' // a stream's next record
)

// records builds a commit's payload.
type records struct {
	payload []byte
	runs    []recordRun
	version journal.Version // that the definitions among them need
	current string          // the table that the last table record named
}

// recordRun is what some adjacent records do to one table's live bytes.
type recordRun struct {
	table      string
	growth     int64 // of its items'
	definition int64 // its new length, or 0
	dropped    bool
}

var recordsPool = sync.Pool{New: func() any { return &records{} }}

func newRecords() *records { return recordsPool.Get().(*records) }

func (r *records) release() {
	r.reset()
	recordsPool.Put(r)
}

// reset keeps the memory of a small commit for the next.
func (r *records) reset() {
	if cap(r.payload) > 2*snapshotFrameSize {
		r.payload = nil
	}
	*r = records{payload: r.payload[:0], runs: r.runs[:0]}
}

func (r *records) add(tag byte, data string) {
	r.payload = append(binary.AppendUvarint(append(r.payload, tag), uint64(len(data))), data...)
}

// putSize returns the length of an item's record, or 0 for no item.
func putSize(item value.Item) int64 {
	if item == "" {
		return 0
	}
	var length [binary.MaxVarintLen64]byte
	return int64(1 + binary.PutUvarint(length[:], uint64(len(item))) + len(item))
}

func (r *records) define(def *schema.Table) {
	encoded, _ := json.Marshal(storedTableOf(def)) // strings and integers always encode
	r.add(defineTag, string(encoded))
	r.version = max(r.version, versionFor(def))
	r.runs = append(r.runs, recordRun{table: def.Name, definition: int64(len(encoded))})
}

func (r *records) drop(table string) {
	r.runs = append(r.runs, recordRun{table: table, dropped: true})
	r.add(dropTag, table)
}

// use returns the table's run, starting one if the last is another table's.
func (r *records) use(table string) *recordRun {
	if r.current != table || r.runs[len(r.runs)-1].table != table {
		r.current = table
		r.runs = append(r.runs, recordRun{table: table})
		r.add(tableTag, table)
	}
	return &r.runs[len(r.runs)-1]
}

// put records an item in place of the old one, which may be none.
func (r *records) put(table string, old, item value.Item) {
	r.use(table).growth += putSize(item) - putSize(old)
	r.add(putTag, string(item))
}

func (r *records) delete(def *schema.Table, old value.Item) {
	r.use(def.Name).growth -= putSize(old)
	r.add(deleteTag, string(def.Key.Of(old)))
}

func (r *records) changes(changes []itemChange) {
	if len(changes) > 1 { // growing a large payload by halves would take twice its memory
		var size int64
		for i := range changes {
			size += putSize(changes[i].new.item)
		}
		r.payload = slices.Grow(r.payload, int(size)+keyRoom)
	}
	for i := range changes {
		switch c := &changes[i]; c.new.item {
		case c.old.item:
		case "":
			r.delete(c.table.def, c.old.item)
		default:
			r.put(c.table.name, c.old.item, c.new.item)
		}
	}
}

// puts records items that are new to the table.
func (r *records) puts(table string, items *shelf) {
	if items.len() == 0 {
		return
	}
	var size int64
	for _, item := range items.all() {
		size += putSize(item)
	}
	r.use(table)
	r.payload = slices.Grow(r.payload, int(size))
	for _, item := range items.all() {
		r.put(table, "", item)
	}
}

// cutRecord splits the first record off a payload that is not empty.
func cutRecord(payload []byte) (tag byte, data, rest []byte, err error) {
	length, width := binary.Uvarint(payload[1:])
	if width <= 0 || length > uint64(len(payload)-1-width) {
		return 0, nil, nil, diag.New(diag.Corrupt, "a record runs past the end of its frame")
	}
	start := 1 + width
	return payload[0], payload[start : start+int(length)], payload[start+int(length):], nil
}
