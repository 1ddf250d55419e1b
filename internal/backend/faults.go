package backend

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"time"
)

// Faults is a set of things that the service may do to a request, and seldom does.
type Faults uint16

// The faults. Where several would fail a request, the first does.
const (
	Throttle Faults = 1 << iota
	ServerError
	Conflict
	Unprocessed
	LostReply
	ShortPage
	Unordered
	StaleRead
	StaleIndex
	ExpiredItem

	AllFaults = ExpiredItem<<1 - 1
)

var faultNames = []string{
	"throttle", "server_error", "conflict", "unprocessed", "lost_reply",
	"short_page", "unordered", "stale_read", "stale_index", "expired_item",
}

// ParseFaults reads a list of names, or the word none.
func ParseFaults(text string) (faults Faults, ok bool) {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(text, ",", " ")))
	if slices.Equal(words, []string{"none"}) {
		return 0, true
	}
	for _, word := range words {
		at := slices.Index(faultNames, word)
		if at < 0 {
			return 0, false
		}
		faults |= 1 << at
	}
	return faults, faults != 0
}

// Has reports whether the set has any of some faults.
func (f Faults) Has(some Faults) bool { return f&some != 0 }

// Each yields the set's faults one by one.
func (f Faults) Each() iter.Seq[Faults] {
	return func(yield func(Faults) bool) {
		for left := f; left != 0; left &= left - 1 {
			if !yield(left & -left) {
				return
			}
		}
	}
}

func (f Faults) String() string {
	var names []string
	for fault := range f.Each() {
		names = append(names, faultNames[bits.TrailingZeros16(uint16(fault))])
	}
	return cmp.Or(strings.Join(names, ", "), "none")
}

// FaultSettings says which of the wire's requests on items meet which faults. An empty text narrows nothing.
type FaultSettings struct {
	Kinds     Faults
	Rate      float64
	On        FaultTarget
	Table     string
	Operation string
	Shapes    string // their ids, parted by commas
	Limit     int    // how many requests may be struck in all, or 0 for any number
	Pace      FaultPace
}

// ItemOperations are the wire's operations that a fault can strike.
var ItemOperations = []string{
	"GetItem", "PutItem", "UpdateItem", "DeleteItem", "Query", "Scan", "BatchGetItem", "BatchWriteItem",
	"TransactGetItems", "TransactWriteItems", "ExecuteStatement", "BatchExecuteStatement", "ExecuteTransaction",
}

// FaultTarget is the requests that a fault may strike.
type FaultTarget string

// The targets.
const (
	AllRequests FaultTarget = "all"
	Reads       FaultTarget = "reads"
	Writes      FaultTarget = "writes"
)

// FaultPace is how often a fault that makes a client try again may strike.
type FaultPace string

// The paces.
const (
	Always FaultPace = "always"
	// Gentle never strikes a retry, and strikes each shape of request ever more rarely, so no client gives up.
	Gentle FaultPace = "gentle"
)

// What the faults take for a lag or a delay that has not been set. DynamoDB usually catches up within a second,
// and deletes an expired item within a few days.
const (
	FaultLag      = 500 * time.Millisecond
	faultTTLDelay = 48 * time.Hour
)

// LagOf returns how long the embedded store keeps a write from some reads of a global index, or of the rest.
// If that is only for a fault's sake, only the reads that are marked Stale wait for it.
func (s *Simulation) LagOf(global bool) (lag time.Duration, forFault bool) {
	lag, fault := s.ReadLag, StaleRead
	if global {
		lag, fault = s.GSILag, StaleIndex
	}
	if lag == 0 && s.Faults.Kinds.Has(fault) {
		return FaultLag, true
	}
	return lag, false
}

// Lingering returns how long an expired item is kept.
func (s *Simulation) Lingering() time.Duration {
	if s.TTLDelay == 0 && s.Faults.Kinds.Has(ExpiredItem) {
		return faultTTLDelay
	}
	return s.TTLDelay
}
