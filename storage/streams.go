package storage

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/value"
)

// streams is all of a store's, which may outlive their tables. The zero streams is empty.
type streams struct {
	mu        sync.Mutex
	all       []*stream // oldest first
	lastBegun time.Time
	bytes     atomic.Int64
}

// newLabel returns one that no other stream has, even if the clock stands still.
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
			st.look(now.Add(horizon), 0, 0) // which trims all its records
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
	now := s.simulation.Load().reached()
	for _, st := range s.streams.readable(now) {
		info, _ := st.look(now, 0, 0)
		infos = append(infos, info)
	}
	return infos
}

func (s *store) ReadStream(ctx context.Context, table, label string, from uint64, most int) (backend.Stream, []backend.Change, error) {
	s.expire(ctx, table)
	now := s.simulation.Load().reached()
	readable := s.streams.readable(now)
	at := slices.IndexFunc(readable, func(st *stream) bool { return st.info.Label == label && st.info.Table == table })
	if at < 0 {
		return backend.Stream{}, nil, fault.Cause{Reason: fault.StreamNotFound, Owner: fault.Owner{Table: table}}.Err()
	}
	info, records := readable[at].look(now, from, most)
	changes := make([]backend.Change, len(records))
	for i, r := range records {
		changes[i] = backend.Change{
			Sequence: value.Int(int64(max(from, info.Oldest)) + int64(i)), At: time.UnixMilli(r.at),
			Event: r.event, Keys: r.keys, Old: r.old, New: r.new, ByTTL: r.byTTL,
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
