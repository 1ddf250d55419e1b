package wire

import (
	"bytes"
	"encoding/json"
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/hazard"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/lazy"
	"github.com/keyql/keyql/internal/wire/api"
)

// runWithFaults runs a task under the faults that it has drawn. Those that change what is read strike where it is read.
func runWithFaults(c *api.Call, task api.Task) (any, error) {
	e := c.Encounter
	allowed, err := allowance(c, task.Scope())
	if err != nil {
		return nil, err
	}
	reply, err := task.Run(c, allowed)
	if e.Drew(backend.LostReply) {
		c.LoseReply = true
		e.Strike(backend.LostReply, e.Targets...)
	}
	if err != nil {
		return nil, err
	}
	return reorderSets(e, reply)
}

// allowance returns how much of a task its faults let it try. An error is the whole call's answer.
func allowance(c *api.Call, s api.Scope) (api.Allowance, error) {
	e, isBatch := c.Encounter, s.Grouping == api.Batch || s.Grouping == api.StatementBatch
	if s.Grouping == api.Transaction {
		e.Expose(backend.Conflict)
	}
	if isBatch && s.Actions > 1 {
		e.Expose(backend.Unprocessed)
	}

	// A batch still tries half, so that a client that sends the rest again comes to an end.
	half := (s.Actions + 1) / 2
	switch {
	case e.Drew(backend.Throttle):
		e.Strike(backend.Throttle, e.Targets...)
		c.Usage.Add(capacity.Units{Table: s.Table.Name, Throttled: 1})
		if s.Grouping == api.StatementBatch {
			return api.Allowance{Denial: throttled(s.Writes)}, nil
		}
		return api.Allowance{}, firstActionFails(c, s, throttled(s.Writes)(s.Table))
	case e.Drew(backend.ServerError):
		e.Strike(backend.ServerError, e.Targets...)
		return api.Allowance{}, api.Errorf(api.InternalServerError, "Internal server error")
	case e.Drew(backend.Conflict) && !isBatch && (s.Writes || s.Grouping == api.Transaction):
		e.Strike(backend.Conflict, e.Targets...) // which a read outside a transaction never meets
		return api.Allowance{}, firstActionFails(c, s, errConflict)
	case !isBatch || half == s.Actions:
	case e.Drew(backend.Conflict) && s.Writes:
		e.Strike(backend.Conflict, e.Targets[half:]...)
		return api.Allowance{Actions: half, Denial: func(*schema.Table) error { return errConflict }}, nil
	case e.Drew(backend.Unprocessed):
		e.Strike(backend.Unprocessed, e.Targets[half:]...)
		return api.Allowance{Actions: half, Denial: throttled(s.Writes)}, nil
	}
	return api.Allowance{Actions: s.Actions}, nil
}

// severalMembers matches a set of two or more in a reply's JSON. No text can look so, as its quotes are escaped.
var severalMembers = lazy.Regexp(`(\{"[SNB]S":\[)(` + jsonText + `),(` + jsonText + `(?:,` + jsonText + `)*)\]`)

const jsonText = `"(?:[^"\\]|\\.)*"`

// reorderSets moves the first member of each set in a reply to its end, if that fault has been drawn.
func reorderSets(e *hazard.Encounter, reply any) (json.RawMessage, error) {
	encoded, err := json.Marshal(reply)
	if err != nil || !bytes.Contains(encoded, []byte(`S":["`)) || !severalMembers().Match(encoded) {
		return encoded, err
	}
	if e.Expose(backend.Unordered); !e.Drew(backend.Unordered) {
		return encoded, nil
	}
	e.Strike(backend.Unordered)
	return severalMembers().ReplaceAll(encoded, []byte("$1$3,$2]")), nil
}

// firstActionFails returns the answer to a call whose first action has failed.
func firstActionFails(c *api.Call, s api.Scope, err error) error {
	if s.Grouping != api.Transaction {
		return err
	}
	failures := make([]*api.Error, s.Actions)
	failures[0] = c.Explain(err)
	return api.Cancellation(failures)
}

var errConflict = api.Errorf(api.TransactionConflict, "Transaction is ongoing for the item")

// throttled returns the error that a table gives when it has no capacity left.
func throttled(writes bool) func(*schema.Table) error {
	return func(table *schema.Table) error {
		throttle := fault.Throttle{Write: writes, Wait: time.Second}
		if table.Throughput.OnDemand() {
			throttle.Budget, throttle.OnDemand = fault.PartitionBudget, true
		}
		return fault.Cause{Reason: fault.Throttled, Owner: table.Owner(nil), Throttle: throttle}.Err()
	}
}
