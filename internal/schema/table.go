package schema

import (
	"maps"
	"time"
)

// Table is a definition as a back end holds it. It is never changed once it is shared. A change makes a new one,
// so a plan is current exactly as long as its table's pointer is.
type Table struct {
	Definition
	State
}

// State is what is true of a running table, and no part of its definition. The zero State is that of a new, empty one.
type State struct {
	IndexStates map[string]IndexState // by name
	StreamLabel string                // of the last stream, which the back end gives it
	Created     time.Time             // zero if that is not known

	Broken   []Promise // those that some item is known to break
	Untested []Promise // those on DynamoDB that have yet to be compared with the items
	Trusted  []Promise // those made with RELY, which need no such test

	// Warmth is the warm throughput that DynamoDB has reached, asked for or not: by global index, and "" for the table.
	Warmth map[string]Throughput
	// Live marks a table on DynamoDB, which others may be using.
	Live bool
	// Undeclared marks a table known only from DynamoDB's description. Its Attributes are just its key.
	Undeclared bool
	// PartialOptions marks a table on DynamoDB whose TTL, tags and recovery have not been read.
	PartialOptions bool
}

// IndexState is what is true of a running index.
type IndexState struct {
	Status Status
	// A global index added later leaves out the items whose keys it cannot hold.
	// These tell whether the table still has any: of the wrong type, or empty or too long.
	Mistyped, Missized bool
	// Unchecked means that neither is known, as DynamoDB does not say when an index was added.
	Unchecked bool
}

// Status is an index's place in its life cycle, in DynamoDB's words.
type Status string

// The statuses. The zero Status is Active, so that a definition need not give one.
const (
	Active   Status = ""
	Creating Status = "CREATING"
	Deleting Status = "DELETING"
)

func (s Status) String() string {
	if s == Active {
		return "ACTIVE"
	}
	return string(s)
}

// StateOf returns the state of one of the table's indexes.
func (s *State) StateOf(ix *Index) IndexState { return s.IndexStates[ix.Name] }

// SetStateOf changes an index's state, and leaves that of the table which this one is a copy of.
func (s *State) SetStateOf(index string, state IndexState) {
	states := map[string]IndexState{}
	maps.Copy(states, s.IndexStates)
	states[index] = state
	if state == (IndexState{}) {
		delete(states, index)
	}
	s.IndexStates = states
}

// With returns the table with another definition, and its own state.
func (t *Table) With(definition Definition) *Table { return &Table{definition, t.State} }

// Backfilling returns the name of the index that is being built, or "".
func (t *Table) Backfilling() string {
	for i := range t.Indexes {
		if t.StateOf(&t.Indexes[i]).Status == Creating {
			return t.Indexes[i].Name
		}
	}
	return ""
}
