package executor

import (
	"cmp"
	"context"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/text/suggest"
)

// confirmSlip asks before a write that is probably not what it seems: SET State = ... leaves state as it was.
func (r *run) confirmSlip(warnings []string, verb plan.Verb) error {
	if len(warnings) > 0 && !r.client.Confirm(warnings[0]+". "+string(verb)+" anyway?") {
		return declined()
	}
	return nil
}

// confirmItemNames warns of {'State': ...} where state is declared, and asks.
// A plan cannot, since a map's keys are values.
func (r *run) confirmItemNames(p *plan.Insert) error {
	for i := range p.Rows {
		if p.Rows[i].Item == nil {
			continue
		}
		for name := range r.batch.Writes[i].Item.All() {
			if warning := schema.CaseWarning(p.Table.Attributes, name); warning != "" {
				return r.warnAndConfirm(warning, p.Verb)
			}
		}
	}
	return nil
}

func (r *run) warnAndConfirm(warning string, verb plan.Verb) error {
	r.warn(warning)
	return r.confirmSlip([]string{warning}, verb)
}

// checkUndeclared refuses a bound write whose condition has a name that no item has, and that was surely meant
// otherwise.
func (r *run) checkUndeclared(ctx context.Context, a *plan.Access) error {
	unseen := slices.DeleteFunc(slices.Clone(a.Undeclared), func(u plan.Undeclared) bool {
		return r.engine.HasSeen(a.Table, u.Name)
	})
	if len(unseen) == 0 {
		return nil
	}
	survey := r.engine.NewSurvey(a.Table)
	defer func() {
		if units := survey.ReadUnits(); units > 0 {
			r.summary.Notes = append(r.summary.Notes,
				capacity.Decimal(units)+" RCU more to check the names in the condition")
		}
	}()

	// A misspelt name does harm only to the items within reach that have the name that was meant.
	for _, name := range unseen {
		found, err := survey.FindWithin(ctx, name.Name, &a.Route, r.ranges)
		if err != nil {
			return err
		}
		slip := slipOf(a.Table, name, survey.Names())
		if found || slip == nil {
			continue
		}
		if found, err := survey.FindAnywhere(ctx, name.Name); err != nil || !found {
			return cmp.Or(err, source.At(name.Span, slip))
		}
	}
	return nil
}

// slipOf returns the error for a name that no item has, or nil if it may be meant.
func slipOf(table *schema.Table, name plan.Undeclared, others []string) error {
	advice := name.Instead
	if advice == "" {
		meant, ok := suggest.Misspelt(name.Name, append(schema.Names(table.TypedAttributes()), others...))
		if !ok {
			return nil
		}
		advice = "did you mean " + quote.Name(meant) + "?"
	}
	written := quote.Clip(quote.Name(name.Name), 60)
	return diag.New(diag.InvalidExpression, "no item of %s has an attribute %s, so nothing was changed",
		table.Owner(nil), written).
		WithHint("%s\nif you do mean that attribute, declare it, or test both its presence and its value, as in: "+
			"(%s IS MISSING OR %[2]s IS NULL)", advice, written)
}
