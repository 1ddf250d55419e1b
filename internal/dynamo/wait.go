package dynamo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/schema"
)

// The statuses, of a table or an index, that pass by themselves.
const (
	creating = "CREATING"
	updating = "UPDATING"
	deleting = "DELETING"
)

// staleLooks is how often a description may lack a new index: for about a minute.
const staleLooks = 30

// change is work that the service has yet to finish on a table or an index.
type change struct{ of, status string }

func changing(d *types.TableDescription) []change {
	var all []change
	for _, ix := range d.GlobalSecondaryIndexes {
		all = append(all, change{"index " + aws.ToString(ix.IndexName), string(ix.IndexStatus)})
	}
	all = append(all, change{"table " + aws.ToString(d.TableName), string(d.TableStatus)})
	return slices.DeleteFunc(all, func(c change) bool {
		return c.status != creating && c.status != updating && c.status != deleting
	})
}

func anyChange(change) bool { return true }

// await returns when no change that matters is under way, or the table has gone. Progress may be nil.
func (c *client) await(
	ctx context.Context, table string, progress func(report.Progress), matters func(change) bool,
) error {
	for look := 1; ; look++ {
		changes, err := c.changesTo(ctx, table)
		if err != nil {
			return stoppedWaiting(ctx, err)
		}
		first := slices.IndexFunc(changes, matters)
		if first < 0 {
			return nil
		}
		if progress != nil {
			progress(report.Progress{Task: fmt.Sprintf("%s is %s", changes[first].of, changes[first].status)})
		}
		if err := pause(ctx, look); err != nil {
			return stoppedWaiting(ctx, err)
		}
	}
}

func (c *client) changesTo(ctx context.Context, table string) ([]change, error) {
	switch k, err := c.fetch(ctx, table); {
	case errors.Is(err, errDeleting):
		return []change{{"table " + table, deleting}}, nil
	case errors.Is(err, diag.TableNotFound):
		return nil, nil
	case err != nil:
		return nil, err
	default:
		return changing(k.description), nil
	}
}

func stoppedWaiting(ctx context.Context, err error) error {
	if ctx.Err() == nil {
		failed := diag.From(err, diag.Remote)
		failed.Message += "; that ended only the waiting, and DynamoDB goes on with any change"
		return failed.WithHint(busyHint)
	}
	return interrupted(ctx, "stopped waiting, but DynamoDB goes on with the change").WithHint(busyHint)
}

// awaitCreation allows for DynamoDB not describing a table in its first moments.
func (c *client) awaitCreation(ctx context.Context, table string) error {
	for look := 1; ; look++ {
		err := c.await(ctx, table, nil, anyChange)
		if err != nil || c.recall(table).description != nil {
			return err
		}
		if look == refusedAttempts {
			return diag.New(diag.Remote, "%s accepted table %s, but does not describe it", c.location, table)
		}
		_ = pause(ctx, look) // the next look sees that ctx has ended
	}
}

// awaitIndex returns once a new index is described, as a description may be older than the request that made it.
func (c *client) awaitIndex(ctx context.Context, table, index string) error {
	for look := 1; ; look++ {
		k, err := c.fetch(ctx, table)
		switch {
		case err != nil:
			return stoppedWaiting(ctx, err)
		case k.table.Index(index) != nil:
			return nil
		}
		c.Expire(table)
		if look == staleLooks {
			return diag.New(diag.Remote, "%s accepted index %s, but does not describe it", c.location, index).
				WithHint("SHOW INDEXES asks again")
		}
		_ = pause(ctx, look) // the next look sees that ctx has ended
	}
}

// Await does not take an older description, without an index that was being made, for the end of its backfill.
func (c *client) Await(ctx context.Context, table string, progress func(report.Progress)) error {
	before := c.recall(table).table
	for {
		if err := c.await(ctx, table, progress, anyChange); err != nil {
			return err
		}
		lost := lostIndex(before, c.recall(table).table)
		if lost == "" {
			return nil
		}
		if err := c.awaitIndex(ctx, table, lost); err != nil {
			return err
		}
	}
}

// lostIndex names an index that was being made in one definition, and is not in the next.
func lostIndex(before, after *schema.Table) string {
	if before == nil || after == nil {
		return ""
	}
	for _, ix := range before.Indexes {
		if before.StateOf(&ix).Status == schema.Creating && after.Index(ix.Name) == nil {
			return ix.Name
		}
	}
	return ""
}

func (c *client) WaitForIndexes(ctx context.Context, progress func(report.Progress)) error {
	tables, err := c.Tables(ctx)
	for i := 0; err == nil && i < len(tables); i++ {
		err = c.await(ctx, tables[i], progress, anyChange)
		if errors.Is(err, fault.ErrDenied) {
			err = nil // it is someone else's table
		}
	}
	return err
}
