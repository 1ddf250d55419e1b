package storage

import (
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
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
)

// records builds a commit's payload.
type records struct {
	payload []byte
	runs    []recordRun
	dropped string
}

// recordRun is the item records that follow one table record.
type recordRun struct {
	table  string
	growth int64 // of the table's live bytes
}

// log writes a commit to the file, if there is one. It is the gate that every change passes.
func (s *store) log(build func(*records)) error {
	if s.readOnly {
		return diag.New(diag.ReadOnly, "the database is open read-only")
	}
	if s.journal == nil {
		return nil
	}
	r := &s.journal.next
	defer r.reset()
	if build(r); len(r.payload) == 0 {
		return nil
	}
	s.compactIfWasteful() // now, while memory still agrees with the file
	if err := s.journal.Append(r.payload); err != nil {
		return err
	}
	s.journal.live.count(r)
	return nil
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
}

func (r *records) drop(table string) {
	r.dropped = table
	r.add(dropTag, table)
}

// use returns the table's run, starting one if the last is another table's.
func (r *records) use(table string) *recordRun {
	if len(r.runs) == 0 || r.runs[len(r.runs)-1].table != table {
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

func (r *records) edits(edits []edit) {
	for i := range edits {
		switch e := &edits[i]; {
		case e.tree.index != nil || e.old.item == e.new.item:
		case e.new.item == "":
			r.delete(e.tree.table.def, e.old.item)
		default:
			r.put(e.tree.table.def.Name, e.old.item, e.new.item)
		}
	}
}

// puts records items that are new to the table.
func (r *records) puts(table string, items []entry) {
	if len(items) == 0 {
		return
	}
	var size int64
	for _, e := range items {
		size += putSize(e.item)
	}
	r.use(table)
	r.payload = slices.Grow(r.payload, int(size))
	for _, e := range items {
		r.put(table, "", e.item)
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
