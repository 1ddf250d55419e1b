package fault

import (
	"fmt"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/text/quote"
)

func (c *Cause) serviceError() *diag.Error {
	switch c.Reason {
	case StartKeyShape:
		return diag.New(diag.InvalidValue, "%.200s is no key of %s to go on after", c.Value, c.Owner)
	case StartKeyOutside, StartKeyOutsideRange:
		return diag.New(diag.InvalidValue, "the key %.200s lies outside what is read of %s", c.Value, c.Owner)
	case ConditionFailed:
		return diag.New(diag.TransactionCancelled, "%s has no item %.200s that meets the condition", c.Owner, c.Value)
	case TransactionTooLong:
		return diag.New(diag.TransactionInvalid, "a transaction writes at most %d items", c.Limit)
	case TransactionTooLarge:
		return diag.New(diag.TransactionInvalid, "a transaction sends at most %d MB", c.Limit>>20)
	case TransactionRepeatsItem:
		return diag.New(diag.TransactionInvalid, "a transaction can write the item %.200s of %s only once",
			c.Value, c.Owner).
			WithHint("make both changes in one statement")
	case CollectionFull:
		return diag.New(diag.CollectionLimit,
			"the partition %.200s of %s would hold %d bytes, but with a local index the limit is %s",
			c.Value, c.Owner, c.Actual, capacity.FormatSize(c.Limit)).
			WithHint("delete or shrink items of that partition; a table with only global indexes has no such limit")
	case Throttled:
		return c.throttleError()
	case KeyTaken:
		if c.Actual > 0 {
			return diag.New(diag.DuplicateKey, "line %d has the same key, %.200s", c.Actual, c.Value).
				WithHint("to keep both, the table needs a key that tells them apart; to keep only the later, " +
					"end the statement with REPLACE")
		}
		return diag.New(diag.DuplicateKey, "%s already has an item with the key %.200s", c.Owner, c.Value).
			WithHint("end the statement with REPLACE to let the later item win")
	case ImportTooLarge:
		return diag.New(diag.Import,
			"the items up to here take more than %s, which is the limit for a file of this size",
			capacity.RoughSize(c.Limit)).
			WithHint("every item repeats its attributes' names, so check the header; if the file is compressed, " +
				"unpack it first")
	case StreamNotFound:
		return diag.New(diag.InvalidSchema, "%s has no stream", c.Owner).
			WithHint("ALTER TABLE %s SET (stream = 'NEW_AND_OLD_IMAGES');", quote.Name(c.Owner.Table))
	case ReadOnly:
		return diag.New(diag.ReadOnly, "the database is open read-only").WithHint("run keyql without --read-only")
	case Closed:
		return diag.New(diag.IO, "the database is closed")
	}
	return nil
}

func (c *Cause) throttleError() *diag.Error {
	t := c.Throttle
	kind, unit, rate := "read", "RCU", t.ReadRate
	if t.Write {
		kind, unit, rate = "write", "WCU", t.WriteRate
	}
	switch t.Budget {
	case PartitionBudget:
		err := diag.New(diag.Throttled, "one partition of %s serves at most %d %s a second, and this asks for more",
			c.Owner, rate, unit)
		if t.Wait == 0 {
			return err.WithHint(
				"no wait would help: write fewer items at a time, or spread them over more partition key values")
		}
		return err.WithHint("spread the %ss over more partition key values, or over more time: WAIT '1s';", kind)
	case MaximumBudget:
		return diag.New(diag.Throttled, "%s has reached its on-demand maximum of %s a second",
			c.Owner, quote.Count(rate, kind+" unit")).
			WithHint("WAIT '1s';")
	case ProvisionedBudget:
	}
	if t.Wait == 0 {
		amount, instead := "at least "+capacity.Decimal(t.Units), "read less at a time"
		if t.Write {
			amount, instead = capacity.Decimal(t.Units), "write fewer items at a time"
		}
		return diag.New(diag.Throttled, "this takes %s %s units of %s at once, but at %d %s it banks at most %.0f",
			amount, kind, c.Owner, rate, unit, t.Banked).
			WithHint("%s, or: %s;", instead, c.raiseThroughput())
	}
	effect := ""
	if c.Owner.Index != "" && t.Write {
		effect = ", which holds up writes to " + c.Owner.table().String()
	}
	wait := (t.Wait + time.Millisecond - 1).Truncate(time.Millisecond)
	return diag.New(diag.Throttled, "%s has run out of %s capacity (%d %s)%s; try again in %s",
		c.Owner, kind, rate, unit, effect, wait).
		WithHint("WAIT '%s'; or give it more: %s;", wait, c.raiseThroughput())
}

func (c *Cause) raiseThroughput() string {
	read, write := c.Throttle.Enough, c.Throttle.WriteRate
	if c.Throttle.Write {
		read, write = c.Throttle.ReadRate, c.Throttle.Enough
	}
	target := "TABLE "
	if c.Owner.Index != "" {
		target = "INDEX " + quote.Name(c.Owner.Index) + " ON "
	}
	return fmt.Sprintf("ALTER %s%s SET THROUGHPUT (READ %d, WRITE %d)", target, quote.Name(c.Owner.Table), read, write)
}
