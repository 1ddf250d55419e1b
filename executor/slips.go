package executor

import (
	"fmt"
	"slices"

	"github.com/keyql/keyql/internal/plan"
	"github.com/keyql/keyql/internal/rules/expr"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/text/suggest"
	"github.com/keyql/keyql/value"
)

// confirmSlip asks before a write that is probably not what it seems: note <> "keep" may match every item.
func (r *run) confirmSlip(warnings []string, verb plan.Verb) error {
	if len(warnings) > 0 && !r.client.Confirm(warnings[0]+". "+string(verb)+" anyway?") {
		return declined()
	}
	return nil
}

// confirmItemNames warns of {'State': ...} where state is declared, and asks. A plan cannot, since a map's keys are values.
func (r *run) confirmItemNames(p *plan.Insert) error {
	for i := range p.Rows {
		if p.Rows[i].Item == nil {
			continue
		}
		for name := range r.batch.Writes[i].Item.All() {
			if warning := schema.CaseSlip(p.Table.Attributes, name); warning != "" {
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

// confirmTestedNames warns of signer <> 'Lan' where the items have only singer, and asks. It is true of them all.
func (r *run) confirmTestedNames(p *plan.Change, targets []value.Item) error {
	if len(p.Warnings) > 0 { // the user has been asked
		return nil
	}
	typed := p.Table.TypedAttributes()
	for _, name := range comparedNames(p.Where) {
		declared := schema.KindOf(typed, name) != value.KindMissing
		if declared || slices.ContainsFunc(targets, func(item value.Item) bool { return !item.Get(name).Missing() }) {
			continue
		}
		if meant, ok := suggest.Closest(name, namesIn(targets[0])); ok {
			return r.warnAndConfirm(fmt.Sprintf("none of the items that match has %s, which may be a slip for %s", quote.Name(name), quote.Name(meant)), p.Verb)
		}
	}
	return nil
}

// comparedNames returns the first few attributes of a condition, without those that it knows may be missing.
func comparedNames(where *expr.Condition) []string {
	const most = 16
	names := where.Attributes()
	names = names[:min(len(names), most)]
	for test := range where.Tests() {
		if test.Op == expr.Exists {
			names = slices.DeleteFunc(names, func(name string) bool { return name == test.Operands[0].Path.Attribute })
		}
	}
	return names
}

func namesIn(item value.Item) (names []string) {
	for name := range item.All() {
		names = append(names, name)
	}
	return names
}
