package calc

import (
	"slices"

	"github.com/keyql/keyql/internal/expr"
	"github.com/keyql/keyql/value"
)

func sizeOfAll(values []value.Value) (bytes int) {
	for _, v := range values {
		bytes += v.Size()
	}
	return bytes
}

// nested refuses a container that is deeper than an item may be.
func nested(container value.Value) (value.Value, error) {
	return container, value.NewItem(value.Attribute{Name: "v", Value: container}).Validate()
}

func makeList(_ *Env, elements []value.Value) (value.Value, error) {
	if err := checkSize(sizeOfAll(elements)); err != nil {
		return value.Value{}, err
	}
	return nested(value.List(elements...))
}

func makeMap(_ *Env, keysAndValues []value.Value) (value.Value, error) {
	if err := checkSize(sizeOfAll(keysAndValues)); err != nil {
		return value.Value{}, err
	}
	var attributes []value.Attribute
	for pair := range slices.Chunk(keysAndValues, 2) {
		attributes = append(attributes, value.Attribute{Name: pair[0].Text(), Value: pair[1]})
	}
	return nested(value.Map(value.NewItem(attributes...)))
}

// makeSet takes a member that turns out twice for one, and gives nothing if they make no set.
func makeSet(_ *Env, members []value.Value) (value.Value, error) {
	if err := checkSize(sizeOfAll(members)); err != nil {
		return value.Value{}, err
	}
	distinct := slices.Compact(slices.SortedFunc(slices.Values(members), value.Compare))
	set, _ := value.Set(slices.DeleteFunc(distinct, value.Value.Missing)...)
	return set, nil
}

func size(_ *Env, arguments []value.Value) (value.Value, error) {
	return expr.SizeOf(arguments[0]), nil
}

func listAppend(env *Env, lists []value.Value) (value.Value, error) {
	return makeList(env, slices.AppendSeq(slices.Collect(lists[0].Elements()), lists[1].Elements()))
}

func combineSets(verb expr.Verb) func(*Env, []value.Value) (value.Value, error) {
	return func(_ *Env, sets []value.Value) (value.Value, error) {
		if err := checkSize(sizeOfAll(sets)); err != nil || sets[0].Kind() != sets[1].Kind() {
			return value.Value{}, err
		}
		return verb.CombineSets(sets[0], sets[1])
	}
}
