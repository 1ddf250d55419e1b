package storage

import (
	"cmp"
	"context"
	"math"
	"sync"
	"sync/atomic"

	"github.com/keyql/keyql/storage/internal/journal"
	"github.com/keyql/keyql/value"
)

const (
	// compactionFloor is the size below which a file is not worth the syncs that compaction costs.
	compactionFloor = 1 << 20
	// snapshotFrameSize ends a snapshot's frame: the item that reaches it is the last.
	snapshotFrameSize = 64 << 10
)

// logFile is the journal, with what the store knows of its content.
type logFile struct {
	*journal.Journal
	// quiet is read-locked by a commit from its append until it is applied. So with it locked, memory agrees with the file.
	quiet       sync.RWMutex
	streamBytes *atomic.Int64 // live, and counted apart since time makes them garbage

	mu    sync.Mutex // guards what follows
	live  liveBytes
	floor int64 // compactionFloor, or more after a failure
}

// liveBytes counts the bytes of the file's records that a snapshot would keep.
type liveBytes struct {
	tables map[string]tableBytes
	total  int64
}

type tableBytes struct{ definition, items int64 }

func (l *liveBytes) count(run recordRun) {
	before := l.tables[run.table]
	after := tableBytes{cmp.Or(run.definition, before.definition), before.items + run.growth}
	l.tables[run.table] = after
	if run.dropped {
		after = tableBytes{}
		delete(l.tables, run.table)
	}
	l.total += after.definition + after.items - before.definition - before.items
}

// append writes a commit's records, if it has any.
func (s *store) append(r *records) (journal.Ticket, error) {
	if err := s.checkOpen(); err != nil || len(r.payload) == 0 {
		return 0, err
	}
	f := s.file
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.Upgrade(r.version); err != nil {
		return 0, err
	}
	ticket, err := f.Append(r.payload)
	for i := 0; err == nil && i < len(r.runs); i++ {
		f.live.count(r.runs[i])
	}
	return ticket, err
}

func (f *logFile) mostlyGarbage() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.Size() > max(f.floor, 2*(f.live.total+f.streamBytes.Load()))
}

// compactIfWasteful rewrites a file that is mostly garbage. Writers wait meanwhile, and readers do not.
func (s *store) compactIfWasteful() {
	f := s.file
	if !f.mostlyGarbage() {
		return
	}
	f.quiet.Lock()
	defer f.quiet.Unlock()
	if s.closed.Load() || !f.mostlyGarbage() { // someone else may have been first
		return
	}
	floor := int64(compactionFloor)
	if !f.Compact(s.snapshot) {
		floor = 2 * f.Size() // lest every statement pay for another attempt
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.floor = floor
}

// snapshot yields payloads that rebuild the store, reusing one buffer. All the
// definitions come first, so that a salvage keeps them, and then the items in
// key order, which makes the next open faster.
func (s *store) snapshot(yield func(payload []byte) bool) {
	r, wanted := &records{}, true
	flush := func() {
		wanted = wanted && (len(r.payload) == 0 || yield(r.payload))
		r.reset()
	}
	tables := s.sortedTables()
	for _, t := range tables {
		r.define(t.def)
	}
	flush()
	for _, t := range tables {
		_ = t.walk(context.Background(), t.primary(), func(item value.Item) bool { // it fails only by its context
			r.put(t.name, "", item)
			if len(r.payload) >= snapshotFrameSize {
				flush()
			}
			return wanted
		})
	}
	now := s.simulation.Load().reached()
	for _, st := range s.streams.readable(now) {
		info, kept := st.look(now, 0, math.MaxInt)
		r.stream(info)
		for i := range kept {
			r.change(info.Label, &kept[i])
			if len(r.payload) >= snapshotFrameSize {
				flush()
			}
		}
	}
	flush()
}
