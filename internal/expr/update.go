package expr

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/fault"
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

// edit is what an action leaves at its path, or nothing for a removal.
type edit struct {
	*Path
	result value.Value
}

// step counts the attribute as the first.
func (e edit) step(depth int) Step {
	if depth == 0 {
		return Step{Key: e.Attribute}
	}
	return e.Steps[depth-1]
}

// Apply returns the item as updated. Every action sees the item as it was
// before any of them, list positions included.
func (u Update) Apply(before value.Item, args Args) (value.Item, error) {
	edits, built := make([]edit, 0, 8), 0
	for i := range u {
		action := &u[i]
		result, err := action.result(before, args)
		built += result.Size()
		if err == nil {
			err = checkBuilt(built, action.Span)
		}
		if err != nil {
			return "", err
		}
		edits = append(edits, edit{&action.Path, result})
	}
	slices.SortFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.Attribute, b.Attribute), slices.CompareFunc(a.Steps, b.Steps, compareSteps))
	})
	return rewrite(value.Map(before), edits, 0).Item(), nil
}

// checkBuilt stops an update that copies a large value over and over, long before its item would be checked.
func checkBuilt(size int, span source.Span) error {
	const most = 1 << 20
	if size <= most {
		return nil
	}
	return source.At(span, fault.Cause{Reason: fault.UpdateTooLarge}.Err())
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
		cause := fault.Cause{
			Reason: fault.StoredType, Attribute: a.Path.String(), Other: string(a.Verb), Want: stored.Kind(),
			Got: operand.Kind(),
		}
		return stored, source.At(a.Span, cause.Err())
	case stored.Kind() == value.KindNumber:
		sum, err := Plus.calculate(stored, operand)
		return sum, source.At(a.Span, err)
	default:
		return a.Verb.CombineSets(stored, operand)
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
	cause := fault.Cause{
		Reason: fault.ParentMissing, Attribute: a.Path.String(), Other: parent.String(), Want: want.Kind(),
		Value: want,
	}
	return source.At(a.Span, cause.Err())
}

// CombineSets is ADD or DELETE on two sets of one type. A set that is left empty is missing.
func (v Verb) CombineSets(stored, operand value.Value) (value.Value, error) {
	given := slices.Collect(operand.Elements())
	members := slices.DeleteFunc(slices.Collect(stored.Elements()), func(member value.Value) bool {
		_, found := slices.BinarySearchFunc(given, member, value.Compare)
		return found
	})
	if v == Add {
		members = append(members, given...)
	}
	if len(members) == 0 {
		return value.Value{}, nil
	}
	return value.Set(members...)
}

// rewrite returns what sorted edits make of the value that their first depth steps all lead to.
func rewrite(old value.Value, edits []edit, depth int) value.Value {
	var elements []value.Value
	if old.Kind() == value.KindList {
		elements = slices.Collect(old.Elements())
	}
	changed := make([]value.Attribute, 0, 8)
	for length := len(elements); len(edits) > 0; {
		step, count := edits[0].step(depth), 1
		for count < len(edits) && edits[count].step(depth) == step {
			count++
		}
		v := edits[0].result
		if len(edits[0].Steps) > depth {
			v = rewrite(step.from(old), edits[:count], depth+1)
		}
		edits = edits[count:]
		switch {
		case !step.InList:
			changed = append(changed, value.Attribute{Name: step.Key, Value: v})
		case step.Position < length:
			elements[step.Position] = v
		default:
			elements = append(elements, v)
		}
	}
	// Both leave out what is missing.
	if old.Kind() == value.KindList {
		return value.List(elements...)
	}
	return value.Map(old.Item().Merge(changed))
}

// SetFunctions are PartiQL's spellings of ADD and DELETE, as in SET tags = set_add(tags, <<'a'>>).
var SetFunctions = map[string]Verb{"set_add": Add, "set_delete": Delete}
