package backend

import (
	"context"
	"time"

	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Simulator is a Backend whose time and limits can be set.
type Simulator interface {
	Backend
	Simulation() Simulation
	// Configure changes the settings.
	Configure(change func(*Simulation))
	// CreateAll makes each Load's table and stores its rows, all in one commit. It returns how many it stored.
	CreateAll(ctx context.Context, loads []Load, usage *capacity.Usage) (int, error)
	// Alter changes a table's definition and state. It may drop global indexes, but add none and change no key.
	Alter(ctx context.Context, table string, change func(*schema.Table) (*schema.Table, error)) error
	// Truncate removes all of a table's items in one commit, for no units, and returns how many there were.
	// Every read sees that at once, and the table's stream gets a record for each item.
	Truncate(ctx context.Context, table string) (int, error)
	// Copy returns a Simulator in memory with the same tables, streams, settings and time.
	// There every write has arrived, every index is active, and nothing has been spent. The caller must close it.
	Copy(readOnly bool) (Simulator, error)
	// Restore replaces the tables and streams with what a Copy of another Simulator would have, and gives a
	// manual clock the other's date. It refuses if the tables are in a file.
	Restore(ctx context.Context, from Simulator) error
	// ScanUnordered passes on each page of a whole table's scan, on the caller's goroutine. The items come in
	// no order, and as they all were at one moment.
	ScanUnordered(ctx context.Context, scan *Read, usage *capacity.Usage, visit func(*Page) error) error
	// CollectionSize returns the stored bytes of the item collection that an item belongs to.
	CollectionSize(table *schema.Table, item value.Item) int64
	// Streams returns the streams that can still be read, oldest first.
	Streams() []Stream
	// ReadStream returns a stream as it is now, and at most so many of its records from a sequence number on.
	ReadStream(ctx context.Context, table, label string, from uint64, most int) (Stream, []Change, error)
	// Now returns the clock's date and time.
	Now() time.Time
	// MoveTo sets the manual clock. Going forward is like waiting; going back changes only the date.
	MoveTo(time.Time) error
	// ResetUnits forgets what was spent on each partition.
	ResetUnits()
	// Wait sleeps, or moves the manual clock.
	Wait(ctx context.Context, d time.Duration) error
}

// Simulation is the settings of a Simulator.
type Simulation struct {
	ManualClock     bool
	GSILag, ReadLag time.Duration
	BackfillTime    time.Duration
	Throttle        bool
	CollectionLimit int64 // bytes
	GSIQuota        int
	PartitionLimits bool
	TTLDelay        time.Duration

	Faults FaultSettings
}

// DefaultSimulation is DynamoDB's own limits, with no lag.
var DefaultSimulation = Simulation{
	Throttle: true, CollectionLimit: 10 << 30, GSIQuota: schema.DefaultGlobalQuota,
	Faults: FaultSettings{Rate: 1, On: AllRequests, Pace: Always},
}

// Sleep waits in real time, or until ctx ends.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
