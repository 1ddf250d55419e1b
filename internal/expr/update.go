package expr

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// Verb is the clause that an Action comes from.
type Verb string

// The verbs, spelled as in both keyql and DynamoDB.
const (
	Set    Verb = "SET"
	Remove Verb = "REMOVE"
	Add    Verb = "ADD"
	Delete Verb = "DELETE"
)

// Action changes one path.
type Action struct {
	Verb  Verb
	Path  Path
	Value Operand // unused by Remove
	Span  source.Span
}

// Update is a list of actions, no two of whose paths clash.
type Update []Action

// Apply returns the item as updated. Every action sees the item as it was
// before any of them, list positions included.
func (u Update) Apply(before value.Item, args Args) (value.Item, error) {
	type edit struct {
		*Action
		result value.Value
	}
	var stores, removals []edit
	for i := range u {
		action := &u[i]
		result, err := action.result(before, args)
		switch {
		case err != nil:
			return "", err
		case !result.Missing():
			stores = append(stores, edit{action, result})
		case !action.Path.Get(before).Missing():
			removals = append(removals, edit{Action: action})
		}
	}
	// Stores past a list's end append in order of position, and removals go from
	// the back, so that no edit moves the target of a later one.
	slices.SortFunc(stores, func(a, b edit) int { return comparePositions(a.Path, b.Path) })
	slices.SortFunc(removals, func(a, b edit) int { return comparePositions(b.Path, a.Path) })
	after := before
	for _, e := range append(stores, removals...) {
		after = after.With(e.Path.Attribute, replace(after.Get(e.Path.Attribute), e.Path.Steps, e.result))
	}
	return after, nil
}

func comparePositions(a, b Path) int {
	return slices.CompareFunc(a.Steps, b.Steps, func(x, y Step) int { return cmp.Compare(x.Position, y.Position) })
}

// result returns what the action leaves at its path, which may be nothing.
func (a *Action) result(item value.Item, args Args) (value.Value, error) {
	if err := a.checkParent(item); err != nil || a.Verb == Remove {
		return value.Value{}, err
	}
	operand, err := a.Value.compute(item, args)
	if err != nil || a.Verb == Set {
		return operand, err
	}
	switch stored := a.Path.Get(item); {
	case stored.Missing() && a.Verb == Add:
		return operand, nil
	case stored.Missing():
		return stored, nil
	case stored.Kind() != operand.Kind():
		return stored, source.At(a.Span, diag.New(diag.InvalidExpression, "%s is a %s, so it cannot take %s of a %s", a.Path, stored.Kind(), a.Verb, operand.Kind()))
	case stored.Kind() == value.KindNumber:
		sum, err := add(stored, operand, false)
		return sum, source.At(a.Span, err)
	default:
		return combineSets(stored, operand, a.Verb)
	}
}

func (a *Action) checkParent(item value.Item) error {
	last := len(a.Path.Steps) - 1
	if last < 0 {
		return nil
	}
	parent, want := Path{a.Path.Attribute, a.Path.Steps[:last]}, value.Map("")
	if a.Path.Steps[last].InList {
		want = value.List()
	}
	if parent.Get(item).Kind() == want.Kind() {
		return nil
	}
	return source.At(a.Span, diag.New(diag.InvalidExpression, "%s cannot be changed, because the item has no %s at %s", a.Path, want.Kind(), parent).
		WithHint("make it first, in a statement of its own: SET %s = %s", parent, want))
}

func combineSets(stored, operand value.Value, verb Verb) (value.Value, error) {
	given := slices.Collect(operand.Elements())
	members := slices.DeleteFunc(slices.Collect(stored.Elements()), func(member value.Value) bool {
		_, found := slices.BinarySearchFunc(given, member, value.Compare)
		return found
	})
	if verb == Add {
		members = append(members, given...)
	}
	if len(members) == 0 {
		return value.Value{}, nil
	}
	return value.Set(members...)
}

// replace returns the container with what the steps lead to replaced, or removed if v is missing.
func replace(container value.Value, steps []Step, v value.Value) value.Value {
	if len(steps) == 0 {
		return v
	}
	step := steps[0]
	v = replace(step.from(container), steps[1:], v)
	if !step.InList {
		return value.Map(container.Item().With(step.Key, v))
	}
	elements := slices.Collect(container.Elements())
	if step.Position >= len(elements) {
		return value.List(append(elements, v)...)
	}
	elements[step.Position] = v
	return value.List(elements...)
}
