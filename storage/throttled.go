package storage

import (
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/rules/capacity"
	"github.com/keyql/keyql/internal/text/quote"
)

// exhausted is the error for a charge that the budget can pay after a wait.
func (c charge) exhausted(wait time.Duration) error {
	def, index := c.payer.table.def, c.payer.index
	_, rate := c.budget()
	kind, unit := c.words()
	effect := ""
	if index != nil && c.write {
		effect = ", which holds up writes to " + def.Owner(nil)
	}
	wait = (wait + time.Millisecond - 1).Truncate(time.Millisecond)
	return diag.New(diag.Throttled, "%s has run out of %s capacity (%d %s)%s; try again in %s", def.Owner(index), kind, rate, unit, effect, wait).
		WithHint("WAIT '%s'; or give it more: %s;", wait, c.raise(c.units))
}

// tooLarge is the error for a charge that no wait would pay for. The hint banks enough units.
func (c charge) tooLarge(enough float64) error {
	_, rate := c.budget()
	kind, unit := c.words()
	amount, instead := "at least "+capacity.Decimal(c.units), "read less at a time"
	if c.write {
		amount, instead = capacity.Decimal(c.units), "write fewer items at a time"
	}
	return diag.New(diag.Throttled, "this takes %s %s units of %s at once, but at %d %s it banks at most %.0f",
		amount, kind, c.payer.table.def.Owner(c.payer.index), rate, unit, float64(rate)*burst.Seconds()).
		WithHint("%s, or: %s;", instead, c.raise(enough))
}

func (c charge) words() (kind, unit string) {
	if c.write {
		return "write", "WCU"
	}
	return "read", "RCU"
}

// raise returns the statement that leaves so many units in the bank, even if that is empty now.
func (c charge) raise(units float64) string {
	raised := c.payer.throughput()
	rate := &raised.Read
	if c.write {
		rate = &raised.Write
	}
	*rate += *rate + int64(units/burst.Seconds())
	target := "TABLE "
	if index := c.payer.index; index != nil {
		target = "INDEX " + quote.Name(index.Name) + " ON "
	}
	return "ALTER " + target + quote.Name(c.payer.table.def.Name) + " SET " + raised.String()
}
