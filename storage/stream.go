package storage

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/storage/internal/format"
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
	records []format.StreamRecord // numbered from info.Oldest
	bytes   int64
	total   *atomic.Int64 // of all the store's streams
}

// recordSize returns what a record counts toward maxStreamBytes.
func recordSize(r *format.StreamRecord) int64 {
	return int64(recordOverhead + len(r.Keys) + len(r.Old) + len(r.New))
}

// recordOf returns the record of a change that did change its item, without its time.
func recordOf(def *schema.Table, before, after value.Item) format.StreamRecord {
	record := format.StreamRecord{Event: backend.Modified, Keys: def.Key.Of(cmp.Or(after, before))}
	switch {
	case before == "":
		record.Event = backend.Inserted
	case after == "":
		record.Event = backend.Removed
	}
	if view := def.Options.Stream; view == schema.OldImage || view == schema.NewAndOldImages {
		record.Old = before
	}
	if view := def.Options.Stream; view == schema.NewImage || view == schema.NewAndOldImages {
		record.New = after
	}
	return record
}

func (st *stream) add(record format.StreamRecord) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.records = append(st.records, record)
	st.info.Next++
	st.grow(recordSize(&record))
	st.trim(time.UnixMilli(record.At))
}

func (st *stream) grow(bytes int64) {
	st.bytes += bytes
	st.total.Add(bytes)
}

// trim needs the stream's lock.
func (st *stream) trim(now time.Time) {
	oldest := now.Add(-retention).UnixMilli()
	for len(st.records) > 0 && (st.bytes > maxStreamBytes || st.records[0].At <= oldest) {
		st.grow(-recordSize(&st.records[0]))
		st.records[0] = format.StreamRecord{}
		st.records = st.records[1:]
		st.info.Oldest++
	}
}

// read returns the stream as it is at a time, and up to so many of its records from a sequence number on.
func (st *stream) read(now time.Time, from uint64, most int) (backend.Stream, []format.StreamRecord) {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.trim(now)
	rest := st.records[min(max(from, st.info.Oldest), st.info.Next)-st.info.Oldest:]
	return st.info, slices.Clone(rest[:min(len(rest), most)])
}

// streams is all of a store's streams, which may outlive their tables. The zero value is empty.
type streams struct {
	mu        sync.Mutex
	all       []*stream // oldest first
	lastBegun time.Time
	bytes     atomic.Int64
}

// newLabel returns a label that no other stream has, even if the clock stands still.
func (ss *streams) newLabel(now time.Time) string {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	begun := now.Truncate(time.Millisecond)
	for {
		if !begun.After(ss.lastBegun) {
			begun = ss.lastBegun.Add(time.Millisecond)
		}
		ss.lastBegun = begun
		if label := begun.UTC().Format(backend.LabelLayout); ss.findLocked(label) == nil {
			return label
		}
	}
}

func (ss *streams) find(label string) *stream {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	return ss.findLocked(label)
}

func (ss *streams) findLocked(label string) *stream {
	if i := slices.IndexFunc(ss.all, func(st *stream) bool { return st.info.Label == label }); i >= 0 {
		return ss.all[i]
	}
	return nil
}

// set opens a stream that is new, and closes one that is known.
func (ss *streams) set(info backend.Stream) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	st := ss.findLocked(info.Label)
	if st == nil {
		info.Next = info.Oldest
		st = &stream{info: info, total: &ss.bytes}
		ss.all = append(ss.all, st)
	}
	st.mu.Lock()
	st.info.Closed = info.Closed
	st.mu.Unlock()
	if !info.Closed.IsZero() {
		ss.forgetClosed(info.Closed)
	}
}

func (ss *streams) forgetClosed(now time.Time) {
	closed := 0
	for i, st := range slices.Backward(ss.all) {
		if st.info.Closed.IsZero() {
			continue
		}
		closed++
		if closed > maxClosedStreams || now.Sub(st.info.Closed) >= retention {
			st.read(now.Add(maxElapsed), 0, 0) // which trims all its records
			ss.all = slices.Delete(ss.all, i, i+1)
		}
	}
}

// readable returns the streams that have not been forgotten by a time.
func (ss *streams) readable(now time.Time) []*stream {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	ss.forgetClosed(now)
	return slices.Clone(ss.all)
}

func (s *store) Streams() (infos []backend.Stream) {
	now := s.simulation.Load().agingDate()
	for _, st := range s.streams.readable(now) {
		info, _ := st.read(now, 0, 0)
		infos = append(infos, info)
	}
	return infos
}

func (s *store) ReadStream(
	ctx context.Context, table, label string, from uint64, most int,
) (backend.Stream, []backend.Change, error) {
	s.expire(ctx, table)
	now := s.simulation.Load().agingDate()
	readable := s.streams.readable(now)
	at := slices.IndexFunc(readable, func(st *stream) bool { return st.info.Label == label && st.info.Table == table })
	if at < 0 {
		return backend.Stream{}, nil, fault.Cause{Reason: fault.StreamNotFound, Owner: fault.Owner{Table: table}}.Err()
	}
	info, records := readable[at].read(now, from, most)
	changes := make([]backend.Change, len(records))
	for i, r := range records {
		changes[i] = backend.Change{
			Sequence: value.Int(int64(max(from, info.Oldest)) + int64(i)), At: time.UnixMilli(r.At),
			Event: r.Event, Keys: r.Keys, Old: r.Old, New: r.New, ByTTL: r.ByTTL,
		}
	}
	return info, changes, nil
}

func (s *store) Changes(ctx context.Context, table string, last int) ([]backend.Change, error) {
	def, err := s.Describe(ctx, table)
	if err != nil {
		return nil, err
	}
	info, _, err := s.ReadStream(ctx, table, def.StreamLabel, 0, 0)
	if err != nil {
		return nil, err
	}
	_, changes, err := s.ReadStream(ctx, table, info.Label, info.Next-min(info.Next, uint64(last)), last)
	return changes, err
}
