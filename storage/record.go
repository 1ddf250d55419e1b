package storage

import (
	"encoding/binary"
	"encoding/json"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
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
	table   string
}

// log writes a commit to the file, if there is one. It is the gate that every change passes.
func (s *store) log(build func(*records)) error {
	if s.readOnly {
		return diag.New(diag.ReadOnly, "the database is open read-only")
	}
	if s.journal == nil {
		return nil
	}
	var r records
	if build(&r); len(r.payload) == 0 {
		return nil
	}
	return s.journal.Append(r.payload)
}

func (r *records) add(tag byte, data string) {
	r.payload = append(binary.AppendUvarint(append(r.payload, tag), uint64(len(data))), data...)
}

func (r *records) define(def *schema.Table) {
	encoded, _ := json.Marshal(storedTableOf(def)) // strings and integers always encode
	r.add(defineTag, string(encoded))
}

func (r *records) drop(table string) { r.add(dropTag, table) }

func (r *records) use(table string) {
	if r.table != table {
		r.table = table
		r.add(tableTag, table)
	}
}

func (r *records) edits(edits []edit) {
	for i := range edits {
		e := &edits[i]
		if e.tree.index != nil || e.old.item == e.new.item {
			continue
		}
		def := e.tree.table.def
		if r.use(def.Name); e.new.item != "" {
			r.add(putTag, string(e.new.item))
		} else {
			r.add(deleteTag, string(def.Key.Of(e.old.item)))
		}
	}
}

func (r *records) puts(table string, items []entry) {
	const recordOverhead = 4
	size := 0
	for _, e := range items {
		size += recordOverhead + len(e.item)
	}
	r.payload = slices.Grow(r.payload, size)
	for _, e := range items {
		r.use(table)
		r.add(putTag, string(e.item))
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
