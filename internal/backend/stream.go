package backend

import (
	"time"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// Stream is the changes of one table, from when that was asked for until it was turned off or the table dropped.
type Stream struct {
	Table  string
	Label  string // when it began, in LabelLayout
	View   schema.StreamView
	Key    schema.Key
	Closed time.Time // zero while it is open
	Oldest uint64    // the sequence number of the first record that it still has
	Next   uint64    // and of the next that it will get; the first of all is 1
}

// LabelLayout is how a stream's label spells a time, in UTC.
const LabelLayout = "2006-01-02T15:04:05.000"

// Event is what a change did to its item.
type Event string

// The events.
const (
	Inserted Event = "INSERT"
	Modified Event = "MODIFY"
	Removed  Event = "REMOVE"
)

// Change is one record of a stream.
type Change struct {
	Sequence value.Value // a number, which on DynamoDB has over twenty digits
	At       time.Time
	Event    Event
	Keys     value.Item
	Old, New value.Item // as far as the stream's view has them
	ByTTL    bool
}
