package storage

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"github.com/keyql/keyql/storage/internal/format"
	"github.com/keyql/keyql/storage/internal/journal"
	"github.com/keyql/keyql/storage/internal/slots"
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
	// commits is read-locked by a commit from its append until it is applied.
	// So with it locked, memory agrees with the file.
	commits     sync.RWMutex
	streamBytes *atomic.Int64 // the live bytes of streams, which also shrink as time passes

	mu    sync.Mutex // guards what follows
	live  format.LiveBytes
	floor int64 // compactionFloor, or more after a failure
}

// disk is a variable so that tests can make it fail.
var disk journal.Disk = journal.OS{}

// IsDatabase reports whether a file that starts with these bytes is a keyql database.
func IsDatabase(head []byte) bool { return journal.HasMagic(head) }

// openFile fills an empty store from the file, and logs its changes there from now on.
func (s *store) openFile(options Options) error {
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	s.simulation.Load().durable = true // nobody else has the store yet
	replay := newReplay(&s.streams)
	fileOptions := journal.Options{Sync: options.Sync, ReadOnly: options.ReadOnly, Warn: options.Warn, Disk: disk}
	file, err := journal.Open(options.Path, fileOptions, replay.commit)
	if err != nil {
		return err
	}
	s.file = &logFile{Journal: file, floor: compactionFloor, streamBytes: &s.streams.bytes}
	replay.restore(s)
	return nil
}

func (s *store) closeFile() error {
	if s.file == nil {
		s.closed.Store(true)
		return nil
	}
	s.Streams()           // which lets go of the records that have had their time
	s.compactIfWasteful() // the last statement may have made most of the garbage
	s.file.commits.Lock()
	defer s.file.commits.Unlock()
	s.closed.Store(true)
	return s.file.Close()
}

// recordChanges adds a record for each change that changes its item.
func recordChanges(p *format.Payload, changes []itemChange) {
	if len(changes) > 1 {
		var size int64
		for i := range changes {
			size += format.PutSize(changes[i].new.item)
		}
		p.Grow(size)
	}
	for i := range changes {
		switch c := &changes[i]; c.new.item {
		case c.old.item:
		case "":
			p.Delete(c.table.def, c.old.item)
		default:
			p.Put(c.table.name, c.old.item, c.new.item)
		}
	}
}

// recordInserts adds a record for each of some items that are new to the table.
func recordInserts(p *format.Payload, table string, items *slots.Store) {
	var size int64
	for _, stored := range items.All() {
		size += format.PutSize(stored.Item)
	}
	p.Grow(size)
	for _, stored := range items.All() {
		p.Put(table, "", stored.Item)
	}
}

// append writes a commit's records, if it has any.
func (s *store) append(p *format.Payload) (journal.Ticket, error) {
	if err := s.checkOpen(); err != nil || len(p.Bytes()) == 0 {
		return 0, err
	}
	f := s.file
	f.mu.Lock()
	defer f.mu.Unlock()
	if err := f.Upgrade(p.Version()); err != nil {
		return 0, err
	}
	ticket, err := f.Append(p.Bytes())
	if err == nil {
		f.live.Add(p)
	}
	return ticket, err
}

func (f *logFile) mostlyGarbage() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.Size() > max(f.floor, 2*(f.live.Total()+f.streamBytes.Load()))
}

// compactIfWasteful rewrites a file that is mostly garbage. Writers wait meanwhile, and readers do not.
func (s *store) compactIfWasteful() {
	f := s.file
	if !f.mostlyGarbage() {
		return
	}
	f.commits.Lock()
	defer f.commits.Unlock()
	if s.closed.Load() || !f.mostlyGarbage() { // someone else may have been first
		return
	}
	floor := int64(compactionFloor)
	if !f.Compact(s.snapshot) {
		floor = 2 * f.Size() // or every statement would pay for another attempt
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.floor = floor
}

// snapshot yields payloads that rebuild the store, reusing one buffer. All the
// definitions come first, so that a salvage keeps them, and then the items in
// key order, which makes the next open faster.
func (s *store) snapshot(yield func(payload []byte) bool) {
	p, wanted := &format.Payload{}, true
	flush := func() {
		wanted = wanted && (len(p.Bytes()) == 0 || yield(p.Bytes()))
		p.Reset()
	}
	tables := s.sortedTables()
	for _, t := range tables {
		p.Define(t.def)
	}
	flush()
	for _, t := range tables {
		// A walk fails only by its context.
		_ = t.walk(context.Background(), t.primary(), func(item value.Item) bool {
			p.Put(t.name, "", item)
			if len(p.Bytes()) >= snapshotFrameSize {
				flush()
			}
			return wanted
		})
	}
	now := s.simulation.Load().agingDate()
	for _, st := range s.streams.readable(now) {
		info, kept := st.read(now, 0, math.MaxInt)
		p.Stream(info)
		for i := range kept {
			p.StreamRecord(info.Label, &kept[i])
			if len(p.Bytes()) >= snapshotFrameSize {
				flush()
			}
		}
	}
	flush()
}
