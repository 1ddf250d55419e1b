package storage

import (
	"cmp"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Bounds on what streams keep. Past them, the oldest goes first.
const (
	retention        = 24 * time.Hour
	maxStreamBytes   = 64 << 20
	maxClosedStreams = 100
	recordOverhead   = 128 // bytes that a record counts for besides its items
)

// stream holds a table's changes. Its lock is taken after any of a table's.
type stream struct {
	mu      sync.Mutex
	info    backend.Stream
	records []streamRecord // numbered from info.Oldest
	bytes   int64
	total   *atomic.Int64 // of all the store's streams
}

// streamRecord is a change of one item, with the images that its stream's view has.
type streamRecord struct {
	at             int64 // milliseconds since 1970
	event          backend.Event
	byTTL          bool
	keys, old, new value.Item
}

func (r *streamRecord) size() int64 {
	return int64(recordOverhead + len(r.keys) + len(r.old) + len(r.new))
}

// recordOf returns the record of a change that did change its item, without its time.
func recordOf(def *schema.Table, before, after value.Item) streamRecord {
	record := streamRecord{event: backend.Modified, keys: def.Key.Of(cmp.Or(after, before))}
	switch {
	case before == "":
		record.event = backend.Inserted
	case after == "":
		record.event = backend.Removed
	}
	if view := def.Options.Stream; view == schema.OldImage || view == schema.NewAndOldImages {
		record.old = before
	}
	if view := def.Options.Stream; view == schema.NewImage || view == schema.NewAndOldImages {
		record.new = after
	}
	return record
}

func (st *stream) add(record streamRecord) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.records = append(st.records, record)
	st.info.Next++
	st.grow(record.size())
	st.trim(time.UnixMilli(record.at))
}

func (st *stream) grow(bytes int64) {
	st.bytes += bytes
	st.total.Add(bytes)
}

// trim needs the stream's lock.
func (st *stream) trim(now time.Time) {
	oldest := now.Add(-retention).UnixMilli()
	for len(st.records) > 0 && (st.bytes > maxStreamBytes || st.records[0].at <= oldest) {
		st.grow(-st.records[0].size())
		st.records[0] = streamRecord{}
		st.records = st.records[1:]
		st.info.Oldest++
	}
}

// look returns the stream as it is at a time, and up to so many of its records from a sequence number on.
func (st *stream) look(now time.Time, from uint64, most int) (backend.Stream, []streamRecord) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.trim(now)
	rest := st.records[min(max(from, st.info.Oldest), st.info.Next)-st.info.Oldest:]
	return st.info, slices.Clone(rest[:min(len(rest), most)])
}
