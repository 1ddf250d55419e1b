package workload

import (
	"math"
	"slices"
	"time"

	"github.com/keyql/keyql/internal/access"
	"github.com/keyql/keyql/internal/capacity"
	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/value"
)

// Pattern is a read, a write or a transaction that an application makes at a steady rate. It is plain
// data, whether it came from SQL or from the wire, so it can be priced on a design that does not exist.
type Pattern struct {
	Name      string
	Statement string  // as SQL, for people
	Rate      float64 // calls a second
	Steps     []*Step
	// Draws is how many calls were drawn to stand for them all. It is 1 if they are all alike.
	Draws int
	// Redraw is set if the calls use the time. It draws them again, at even times over a window that ends now.
	// It is safe for concurrent use.
	Redraw func(window time.Duration) (*Pattern, error)
}

// Verb is what a step does.
type Verb string

// The verbs.
const (
	Read    Verb = "SELECT"
	Insert  Verb = "INSERT"
	Replace Verb = "REPLACE"
	Update  Verb = "UPDATE"
	Upsert  Verb = "UPSERT"
	Delete  Verb = "DELETE"
	Check   Verb = "EXISTS"
)

// Creates reports whether the verb can make an item.
func (v Verb) Creates() bool { return v == Insert || v == Replace || v == Upsert }

// Action is what a statement or request does to one table, whatever its values.
type Action struct {
	Verb          Verb
	Table         string
	Find          *access.Pattern // the condition, order and attributes; nil for an Insert or a Replace
	Update        expr.Update
	Transactional bool
	Copies        bool // whether it reads to copy, and so as consistently as its route allows
	ReadsFirst    bool // whether a write by key must read its item, to compute from it
	ReadsAll      bool // whether a limit cannot stop the read, as when the rows are grouped
	OneRow        bool // whether it returns one row, however many items match
	PassesOver    bool // whether an Insert counts on the table's key to leave out what is there already
}

// Step is an action with the calls that were drawn of it.
type Step struct {
	Action
	Statement int // its position among the pattern's
	Calls     []Call
	// Spreads says how the values of some attributes are drawn: of those that it stores, or else of those that it looks up.
	Spreads map[string]Spread
	// Varying lists the attributes that an update, or an insert of one item, need not give the same value each time.
	Varying []string
}

// Call is the values of one call of a step.
type Call struct {
	Args  expr.Args
	Limit int          // the most rows wanted, or 0
	Items []value.Item // that an Insert or a Replace stores
	Times int          // how many of the draws had these values

	// Keep, if set, is the part of the condition that DynamoDB cannot test.
	Keep func(value.Item) bool
	// Compute, if set, returns the Args with the values that an update works out from an item.
	Compute func(value.Item) (expr.Args, error)
}

// Tables returns the tables that the pattern uses, each once.
func (p *Pattern) Tables() (names []string) {
	for _, step := range p.Steps {
		if !slices.Contains(names, step.Table) {
			names = append(names, step.Table)
		}
	}
	return names
}

// Only returns the pattern with just one of its steps, or with another in their place.
func (p *Pattern) Only(step *Step) *Pattern {
	only := *p
	only.Steps = []*Step{step}
	return &only
}

// DrawRate returns the calls a second that one draw stands for.
func (p *Pattern) DrawRate() float64 { return p.Rate / float64(p.Draws) }

// RateOf returns the calls a second of one of its steps.
func (p *Pattern) RateOf(step *Step) float64 {
	times := 0
	for i := range step.Calls {
		times += step.Calls[i].Times
	}
	return float64(times) * p.DrawRate()
}

// Thinned returns the pattern with at most so many draws, evenly chosen.
func (p *Pattern) Thinned(draws int) *Pattern {
	if p.Draws <= draws {
		return p
	}
	thin := *p
	thin.Draws, thin.Steps = draws, nil
	for _, step := range p.Steps {
		kept := *step
		kept.Calls = nil
		passed := 0
		for _, call := range step.Calls {
			before := passed * draws / p.Draws
			passed += call.Times
			if call.Times = passed*draws/p.Draws - before; call.Times > 0 {
				kept.Calls = append(kept.Calls, call)
			}
		}
		if kept.Calls == nil { // a rare step keeps its place, and counts for nothing
			kept.Calls = []Call{step.Calls[0]}
			kept.Calls[0].Times = 0
		}
		thin.Steps = append(thin.Steps, &kept)
	}
	return &thin
}

// Apply returns what a call of the action makes of an item that it has found, or of a new one's key.
func (a *Action) Apply(call *Call, item value.Item) (after value.Item, err error) {
	switch a.Verb {
	case Delete:
		return "", nil
	case Update, Upsert:
		args := call.Args
		if call.Compute != nil {
			if args, err = call.Compute(item); err != nil {
				return "", err
			}
		}
		return a.Update.Apply(item, args)
	}
	return item, nil
}

// Repeated returns the pattern with each of its calls drawn so many times over, each as a call of its own.
func (p *Pattern) Repeated(times int) *Pattern {
	repeated := *p
	repeated.Draws, repeated.Steps = p.Draws*times, nil
	for _, step := range p.Steps {
		again := *step
		again.Calls = slices.Repeat(step.Calls, times)
		repeated.Steps = append(repeated.Steps, &again)
	}
	return &repeated
}

// WithArgs returns the step with more values after each call's own.
func (s *Step) WithArgs(more func(call int) []value.Value) *Step {
	changed := *s
	changed.Calls = slices.Clone(s.Calls)
	for i := range changed.Calls {
		call := &changed.Calls[i]
		call.Args = slices.Concat(call.Args, more(i))
		if compute := call.Compute; compute != nil {
			call.Compute = func(item value.Item) (expr.Args, error) {
				args, err := compute(item)
				return slices.Concat(args, more(i)), err
			}
		}
	}
	return &changed
}

// FormatRate returns calls a second as RATE takes them, in the shortest period that has a whole number of them.
func FormatRate(perSecond float64) string {
	periods := []struct {
		name    string
		seconds float64
	}{{"s", 1}, {"min", 60}, {"h", 3600}, {"day", 86400}}
	for _, period := range periods {
		if calls := perSecond * period.seconds; math.Abs(calls-math.Round(calls)) < 1e-12*calls {
			return capacity.Decimal(math.Round(calls)) + "/" + period.name
		}
	}
	return capacity.Decimal(perSecond) + "/s"
}
