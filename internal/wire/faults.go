package wire

import (
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
)

// drawFault draws the fault, if any, that the settings give a task. An error is the whole call's answer.
func drawFault(c *api.Call, s api.Scope) (api.Allowance, error) {
	if s.Actions == 0 {
		return api.Allowance{}, nil
	}
	target := backend.Reads
	if s.Writes {
		target = backend.Writes
	}
	// A batch still tries half, so that a client that sends the rest again comes to an end.
	half := (s.Actions + 1) / 2
	isBatch := s.Grouping == api.Batch || s.Grouping == api.StatementBatch
	switch c.Engine.DrawFault(target) {
	case backend.ThrottleFault:
		c.Usage.Add(capacity.Units{Table: s.Table.Name, Throttled: 1})
		if s.Grouping == api.StatementBatch {
			return api.Allowance{Denial: throttled(s.Writes)}, nil
		}
		return api.Allowance{}, firstActionFails(c, s, throttled(s.Writes)(s.Table))
	case backend.UnprocessedFault:
		if isBatch {
			return api.Allowance{Actions: half, Denial: throttled(s.Writes)}, nil
		}
	case backend.ConflictFault: // which a read outside a transaction never meets
		if isBatch && s.Writes {
			return api.Allowance{Actions: half, Denial: func(*schema.Table) error { return errConflict }}, nil
		}
		if s.Writes || s.Grouping == api.Transaction {
			return api.Allowance{}, firstActionFails(c, s, errConflict)
		}
	case backend.ServerErrorFault:
		return api.Allowance{}, api.Errorf(api.InternalServerError, "Internal server error")
	case backend.LostReplyFault:
		c.LoseReply = true
	case backend.NoFault:
	}
	return api.Allowance{Actions: s.Actions}, nil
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
