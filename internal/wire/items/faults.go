package items

import (
	"time"

	"github.com/keyql/keyql/internal/backend"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/wire/api"
)

// callKind is what decides which faults can strike a call.
type callKind struct{ writes, batch, transaction bool }

// injectFault draws the fault, if any, that the settings give a valid call. It returns the
// error to answer with, or else how many of the actions to try. A batch that is to leave some
// unprocessed still tries half, so that a client that sends the rest again comes to an end.
func injectFault(c *api.Call, kind callKind, table *schema.Table, count int) (toTry int, err error) {
	target := backend.Reads
	if kind.writes {
		target = backend.Writes
	}
	switch c.Engine.DrawFault(target) {
	case backend.ThrottleFault:
		c.Usage.Add(capacity.Units{Table: table.Name, Throttled: 1})
		return 0, injectedThrottle(kind, table)
	case backend.UnprocessedFault:
		if kind.batch {
			return (count + 1) / 2, nil
		}
	case backend.ConflictFault:
		if kind.batch && kind.writes {
			return (count + 1) / 2, nil
		}
		return count, conflict(kind, count)
	case backend.ServerErrorFault:
		return 0, api.Errorf(api.InternalServerError, "Internal server error")
	case backend.LostReplyFault:
		c.LoseReply = true
	case backend.NoFault:
	}
	return count, nil
}

func injectedThrottle(kind callKind, table *schema.Table) error {
	throttle := fault.Throttle{Write: kind.writes, Wait: time.Second}
	if table.Throughput.OnDemand() {
		throttle.Budget, throttle.OnDemand = fault.PartitionBudget, true
	}
	return fault.Cause{Reason: fault.Throttled, Owner: table.Owner(nil), Throttle: throttle}.Err()
}

// whyLeftOver is the error of an action that a fault has kept a batch from trying.
func whyLeftOver(c *api.Call, kind callKind, table *schema.Table) error {
	if c.Engine.Simulation().Fault == backend.ConflictFault {
		return errOngoing
	}
	return injectedThrottle(kind, table)
}

var errOngoing = api.Errorf(api.TransactionConflict, "Transaction is ongoing for the item")

// conflict is what a call gets that meets a transaction. A plain read gets nothing, and a batch leaves the item over.
func conflict(kind callKind, count int) error {
	switch {
	case kind.transaction:
		failures := make([]*api.Error, count)
		failures[0] = errOngoing
		return api.Cancellation(failures)
	case kind.writes && !kind.batch:
		return errOngoing
	}
	return nil
}
