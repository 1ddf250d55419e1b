package terraform

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// convert is the library's, but makes a collection in linear time. The library's own
// compares the type of every element with that of every other, even when they are all alike.
func (e *evaluator) convert(v cty.Value, want cty.Type) (cty.Value, error) {
	have := v.Type()
	switch {
	case want == cty.DynamicPseudoType || have.Equals(want):
		return v, nil
	case !v.IsKnown() || v.IsNull():
	case have == cty.String && want == cty.Number:
		if !e.charge(parsingCost(len(v.AsString()))) {
			return cty.NilVal, errStopped
		}
	case fillsCollection(have, want) && v.Length().IsKnown() && v.LengthInt() > 0:
		return e.collect(v, want)
	}
	if !want.IsPrimitiveType() && !e.charge(pairsCost(typeSize(have))) {
		return cty.NilVal, errStopped
	}
	return convert.Convert(v, want)
}

func fillsCollection(have, want cty.Type) bool {
	if want.IsMapType() {
		return have.IsMapType() || have.IsObjectType()
	}
	return want.IsCollectionType() && (have.IsTupleType() || have.IsListType() || have.IsSetType())
}

var errMixedTypes = errors.New("all elements must have the same type")

// collect makes a list, a set or a map of the elements of a value, which has some.
func (e *evaluator) collect(v cty.Value, want cty.Type) (cty.Value, error) {
	var keys, elements []cty.Value
	for key, element := range v.Elements() {
		keys, elements = append(keys, key), append(elements, element)
	}
	if err := e.convertEach(elements, want.ElementType()); err != nil {
		return cty.NilVal, err
	}
	if err := e.unify(elements); err != nil {
		return cty.NilVal, err
	}
	switch {
	case want.IsListType():
		return cty.ListVal(elements), nil
	case want.IsSetType():
		return e.setOf(elements)
	}
	members := make(map[string]cty.Value, len(keys))
	for i, key := range keys {
		members[key.AsString()] = elements[i]
	}
	return cty.MapVal(members), nil
}

func (e *evaluator) convertEach(values []cty.Value, want cty.Type) (err error) {
	for i := 0; err == nil && i < len(values); i++ {
		values[i], err = e.convert(values[i], want)
	}
	return err
}

// unify converts the values to one type. The library is shown each of their types only once.
func (e *evaluator) unify(values []cty.Value) error {
	var types []cty.Type
	seen, size := map[string]bool{}, 0
	for _, v := range values {
		if name := v.Type().GoString(); !seen[name] {
			seen[name] = true
			types, size = append(types, v.Type()), size+typeSize(v.Type())
		}
	}
	if len(types) == 1 {
		return nil
	}
	if !e.charge(pairsCost(size)) {
		return errStopped
	}
	common, _ := convert.UnifyUnsafe(types)
	if common == cty.NilType {
		return errMixedTypes
	}
	if err := e.convertEach(values, common); err != nil {
		return err
	}
	if !cty.CanListVal(values) {
		return errMixedTypes
	}
	return nil
}

// setOf counts the comparisons of members that share a hash, as unknown values and long numbers do.
func (e *evaluator) setOf(members []cty.Value) (cty.Value, error) {
	members = withoutRepeats(members)
	sharing := map[int]int{}
	for _, member := range members {
		hash := member.Hash()
		if earlier := sharing[hash]; earlier > 0 && !e.charge(float64(earlier)*float64(weigh(member, maxWork))) {
			return cty.NilVal, errStopped
		}
		sharing[hash]++
	}
	return cty.SetVal(members), nil
}

// withoutRepeats keeps the first of equal values, which all have one type. No unknown value equals another.
func withoutRepeats(values []cty.Value) []cty.Value {
	seen := map[string]bool{}
	return slices.DeleteFunc(values, func(v cty.Value) bool {
		text := v.GoString()
		repeated := seen[text] && v.IsWhollyKnown()
		seen[text] = true
		return repeated
	})
}

// typeSize counts a type and all the types within it.
func typeSize(t cty.Type) int {
	size := 1
	switch {
	case t.IsCollectionType():
		size += typeSize(t.ElementType())
	case t.IsTupleType():
		for _, element := range t.TupleElementTypes() {
			size += typeSize(element)
		}
	case t.IsObjectType():
		for _, attribute := range t.AttributeTypes() {
			size += typeSize(attribute)
		}
	}
	return size
}
