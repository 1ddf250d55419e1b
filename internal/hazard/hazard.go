// Package hazard decides which of the wire's requests meet a fault, and notes what the traffic shows of an
// application's bugs. All that it remembers is bounded.
package hazard

import (
	"crypto/sha256"
	"encoding/hex"
	"hash/maphash"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Bounds on a Log.
const (
	maxShapes     = 2000
	maxTargets    = 20_000
	maxTables     = 16 // of one shape
	maxAttributes = 16 // of one finding
)

// Log is what a database knows of its clients' hazards. It is safe for concurrent use, and the zero Log is empty.
type Log struct {
	histories histories
	marks     Marks
	listening atomic.Bool
	awaiting  atomic.Bool // whether awaited has any

	fixing sync.Once
	fixed  []string // the tables that there were before any request, sorted

	mu       sync.Mutex
	written  bool              // whether any request has written
	shapes   map[string]*Shape // by ID
	order    []*Shape          // of their first requests
	awaited  map[Target]awaited
	struck   int // requests, against the limit
	pacer    pacer
	findings []Finding
	found    map[findingKey]int // their places
	overflow bool
	rest     Shape
}

// Request is a call on items, as far as faults are concerned.
type Request struct {
	Operation    string
	Table, Index string   // of its first action
	OtherTables  []string // of its later actions
	Writes       bool
	Continues    bool // whether it asks for a page after the first
	// ID is equal for requests that differ only in their values, also from one run to the next.
	ID        string
	Statement func() string // as SQL, for people
	Targets   []Target      // the items that it names, in its order
	Whole     Target        // stands for every word of it
}

// Target stands for a read or a write of one item.
type Target uint64

// TargetOf returns the target of an action on the item that has the same key as this one.
func TargetOf(table *schema.Table, item value.Item, writes bool) Target {
	target := Target(hashOfKey(table, item) << 1)
	if writes {
		target++
	}
	return target
}

// WholeOf returns the target that stands for a request with just these members.
func WholeOf(members value.Item) Target { return Target(hashOf(members)) }

func (t Target) asRead() Target { return t &^ 1 }

var seed = maphash.MakeSeed()

func hashOfKey(table *schema.Table, item value.Item) uint64 {
	hash := maphash.String(seed, table.Name)
	for _, a := range table.Key.Attributes {
		hash = bits.RotateLeft64(hash, 21) ^ maphash.Comparable(seed, item.Get(a.Name))
	}
	return hash
}

// Shape is what has become of the requests that have one ID.
type Shape struct {
	ID, Operation, Index string
	Statement            string   // of the first request that was struck, or else of the first
	Tables               []string // tables that clients make may share a shape
	Table                string   // of that statement
	Exposed              backend.Faults
	Struck               int
	Retried              int  // how many of those came again, as a whole or the rest of a batch
	Spared               bool // whether a gentle fault left some out, since the client had no retries to spare

	chances int // that a gentle fault has had
}

// Listen makes the log keep every shape of request, and the faults that it could meet, even while none is set.
func (l *Log) Listen() { l.listening.Store(true) }

// FixTables is told, before each request, how to list the tables. It asks only the first time.
func (l *Log) FixTables(list func() []string) {
	l.fixing.Do(func() { l.fixed = slices.Sorted(slices.Values(list())) })
}

// IDOf returns the ID of the requests that have one form on a table. Tests often make tables under
// random names, so a table that a client has made counts by its key.
func (l *Log) IDOf(table *schema.Table, form []byte) string {
	name := table.Name
	if _, fixed := slices.BinarySearch(l.fixed, name); !fixed {
		name = table.Key.Spelt()
	}
	sum := sha256.Sum256(append([]byte(name+"\x00"), form...))
	return hex.EncodeToString(sum[:5])
}

// Shapes returns a copy of the shapes, and whether there was room for all.
func (l *Log) Shapes() (shapes []Shape, complete bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.order {
		shapes = append(shapes, *s)
	}
	return shapes, !l.overflow
}

// shapeOf returns the same one for all requests whose own has no room.
func (l *Log) shapeOf(r *Request) *Shape {
	if known := l.shapes[r.ID]; known != nil {
		return known
	}
	if len(l.order) == maxShapes {
		l.overflow = true
		return &l.rest
	}
	s := &Shape{ID: r.ID, Operation: r.Operation}
	s.describe(r)
	if l.shapes == nil {
		l.shapes = map[string]*Shape{}
	}
	l.shapes[s.ID], l.order = s, append(l.order, s)
	return s
}

func (s *Shape) noteTable(name string) {
	if len(s.Tables) < maxTables && !slices.Contains(s.Tables, name) {
		s.Tables = append(slices.Clip(s.Tables), strings.Clone(name))
	}
}

// describe makes a request the shape's example. It copies, so that the request's memory can go.
func (s *Shape) describe(r *Request) {
	const longest = 2000
	s.Table, s.Index = strings.Clone(r.Table), strings.Clone(r.Index)
	s.Statement = strings.Clone(quote.Clip(r.Statement(), longest))
}
