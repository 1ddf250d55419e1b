package storage

import (
	"maps"
	"slices"

	"github.com/keyql/keyql/internal/journal"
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
	next  records // the commit being built
	live  liveBytes
	floor int64 // compactionFloor, or more after a failure
}

// liveBytes counts the bytes of the file's records that a snapshot would keep.
type liveBytes struct {
	tables      map[string]int64 // of each table's items
	items       int64            // of all of those
	definitions int64            // as last measured
}

func (l *liveBytes) add(table string, bytes int64) {
	l.tables[table] += bytes
	l.items += bytes
}

func (l *liveBytes) count(commit *records) {
	for _, run := range commit.runs {
		l.add(run.table, run.growth)
	}
	if commit.dropped != "" {
		l.items -= l.tables[commit.dropped]
		l.definitions = 0
		delete(l.tables, commit.dropped)
	}
}

func (f *logFile) mostlyGarbage() bool {
	return f.Size() > max(f.floor, 2*(f.live.items+f.live.definitions))
}

// compactIfWasteful rewrites a file that is mostly garbage. Memory must agree with the file.
func (s *store) compactIfWasteful() {
	f := s.journal
	if !f.mostlyGarbage() {
		return
	}
	// Definitions are seldom enough to matter, so they are measured only here.
	if f.live.definitions = int64(len(s.definitions().payload)); !f.mostlyGarbage() {
		return
	}
	if f.Compact(s.snapshot) {
		f.floor = compactionFloor
	} else {
		f.floor = 2 * f.Size() // lest every statement pay for another attempt
	}
}

func (s *store) definitions() *records {
	r := &records{}
	for _, name := range slices.Sorted(maps.Keys(s.tables)) {
		r.define(s.tables[name].def)
	}
	return r
}

// snapshot yields payloads that rebuild the store, reusing one buffer. All the
// definitions come first, so that a salvage keeps them, and then the items in
// key order, which makes the next open faster.
func (s *store) snapshot(yield func(payload []byte) bool) {
	r, wanted := s.definitions(), true
	flush := func() {
		wanted = wanted && (len(r.payload) == 0 || yield(r.payload))
		r.reset()
	}
	flush()
	for _, name := range slices.Sorted(maps.Keys(s.tables)) {
		s.tables[name].primary().settled().entries.each(allKeys, false, func(_ string, item value.Item) bool {
			if r.put(name, "", item); len(r.payload) >= snapshotFrameSize {
				flush()
			}
			return wanted
		})
	}
	flush()
}
