package terraform

import (
	"crypto/md5"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// library returns those of Terraform's functions that need no file, clock or provider.
func (e *evaluator) library() map[string]function.Function {
	all := map[string]function.Function{
		"tostring": e.conversion(cty.String), "tonumber": e.conversion(cty.Number), "tobool": e.conversion(cty.Bool),
		"tolist": e.conversion(anyList), "toset": e.conversion(anySet),
		"tomap": e.conversion(cty.Map(cty.DynamicPseudoType)),

		"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "max": stdlib.MaxFunc,
		"min": stdlib.MinFunc,

		"chomp": stdlib.ChompFunc, "lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc, "title": stdlib.TitleFunc,
		"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "split": stdlib.SplitFunc,
		"substr": stdlib.SubstrFunc,
		"trim":   stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc,
		"trimsuffix": stdlib.TrimSuffixFunc,
		"startswith": textTest(strings.HasPrefix), "endswith": textTest(strings.HasSuffix),
		"strcontains": textTest(strings.Contains),
		"format":      stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc, "join": stdlib.JoinFunc,
		"md5":        md5Func,
		"replace":    replaceFunc,
		"jsonencode": stdlib.JSONEncodeFunc, "jsondecode": stdlib.JSONDecodeFunc,

		"coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc,
		"contains": stdlib.ContainsFunc,
		"element":  stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc,
		"merge": stdlib.MergeFunc, "range": stdlib.RangeFunc, "reverse": stdlib.ReverseListFunc,
		"slice": stdlib.SliceFunc,
		"sort":  stdlib.SortFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
		"setintersection": stdlib.SetIntersectionFunc, "setsubtract": stdlib.SetSubtractFunc,

		// Terraform's own differ from the library's.
		"coalesce": variadic(1, coalesce), "length": variadic(1, length), "lookup": variadic(2, lookup),

		// The library's take quadratic time.
		"distinct": distinctFunc, "setunion": variadic(1, e.setUnion), "setproduct": variadic(2, e.setProduct),
	}
	for name, f := range all {
		all[name] = e.limited(name, f)
	}
	all["try"], all["can"] = tryfunc.TryFunc, tryfunc.CanFunc // which only evaluate their arguments
	return all
}

var anyList, anySet = cty.List(cty.DynamicPseudoType), cty.Set(cty.DynamicPseudoType)

// limited makes a function's work count towards maxWork. It takes its arguments
// as they come and converts them itself, since HCL would do that in quadratic time.
func (e *evaluator) limited(name string, f function.Function) function.Function {
	untyped := func(p function.Parameter) function.Parameter {
		return function.Parameter{
			Name: p.Name, Type: cty.DynamicPseudoType, AllowNull: true, AllowUnknown: true, AllowDynamicType: true,
		}
	}
	spec := &function.Spec{
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return e.call(name, f, args) },
	}
	for _, p := range f.Params() {
		spec.Params = append(spec.Params, untyped(p))
	}
	if rest := f.VarParam(); rest != nil {
		spec.VarParam = new(untyped(*rest))
	}
	return function.New(spec)
}

func (e *evaluator) call(name string, f function.Function, args []cty.Value) (_ cty.Value, err error) {
	args, parameters := slices.Clone(args), f.Params()
	for i := range args {
		parameter := f.VarParam()
		if i < len(parameters) {
			parameter = &parameters[i]
		}
		if args[i], err = e.convert(args[i], parameter.Type); err != nil {
			return cty.NilVal, function.NewArgError(i, err)
		}
	}
	if err := checkGrowth(name, args); err != nil {
		e.stop(fmt.Errorf("%s is not evaluated: %w", name, err))
	}
	if !e.charge(callCost(name, args)) {
		return cty.NilVal, errStopped
	}
	v, err := f.Call(args)
	if err == nil {
		e.charge(float64(weigh(v, maxWork-e.work)))
	}
	return v, err
}

// variadic makes a function of known arguments that checks their types itself.
func variadic(required int, call func([]cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{
			Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true,
		},
		Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			if len(args) < required {
				return cty.NilVal, errors.New("too few arguments")
			}
			return call(args)
		},
	})
}

func unknownResult([]cty.Value) (cty.Value, error) { return cty.DynamicVal, nil }

func textTest(test func(text, part string) bool) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Name: "text", Type: cty.String}, {Name: "part", Type: cty.String}},
		Type:   function.StaticReturnType(cty.Bool),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
		},
	})
}

func coalesce(args []cty.Value) (cty.Value, error) {
	for _, arg := range args {
		if !arg.IsNull() && !arg.RawEquals(cty.StringVal("")) {
			return arg, nil
		}
	}
	return cty.NilVal, errors.New("every argument is null or empty")
}

func length(args []cty.Value) (cty.Value, error) {
	switch v := args[0]; {
	case v.Type() == cty.String:
		return stdlib.Strlen(v)
	case v.Type().IsObjectType() && !v.IsNull():
		return cty.NumberIntVal(int64(v.LengthInt())), nil
	default:
		return stdlib.Length(v)
	}
}

func lookup(args []cty.Value) (cty.Value, error) {
	if from := args[0]; from.IsNull() || !from.Type().IsObjectType() && !from.Type().IsMapType() {
		return cty.NilVal, errors.New("the first argument must be a map")
	}
	found, diagnostics := hcl.Index(args[0], args[1], nil)
	switch {
	case !diagnostics.HasErrors():
		return found, nil
	case len(args) > 2:
		return args[2], nil
	default:
		return cty.NilVal, errors.New("the map has no such key")
	}
}

// conversion makes a function such as tolist.
func (e *evaluator) conversion(want cty.Type) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{
			{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
		},
		Type: function.StaticReturnType(want),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return e.convert(args[0], want) },
	})
}

var distinctFunc = function.New(&function.Spec{
	Params: []function.Parameter{{Name: "list", Type: anyList}},
	Type:   func(args []cty.Value) (cty.Type, error) { return args[0].Type(), nil },
	Impl: func(args []cty.Value, list cty.Type) (cty.Value, error) {
		switch {
		case !args[0].IsWhollyKnown():
			return cty.UnknownVal(list), nil
		case args[0].LengthInt() == 0:
			return args[0], nil
		}
		return cty.ListVal(withoutRepeats(args[0].AsValueSlice())), nil
	},
})

func (e *evaluator) setUnion(args []cty.Value) (cty.Value, error) {
	var members []cty.Value
	for _, arg := range args {
		if arg.IsNull() || !fillsCollection(arg.Type(), anySet) {
			return cty.NilVal, errors.New("every argument must be a set or a list")
		}
		members = append(members, arg.AsValueSlice()...)
	}
	return e.convert(cty.TupleVal(members), anySet)
}

func (e *evaluator) setProduct(args []cty.Value) (_ cty.Value, err error) {
	for i, arg := range args {
		if arg.Type().IsTupleType() {
			if args[i], err = e.convert(arg, anyList); err != nil {
				return cty.NilVal, err
			}
		}
	}
	return stdlib.SetProductFunc.Call(args)
}

var md5Func = function.New(&function.Spec{
	Params: []function.Parameter{{Name: "text", Type: cty.String}},
	Type:   function.StaticReturnType(cty.String),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		return cty.StringVal(fmt.Sprintf("%x", md5.Sum([]byte(args[0].AsString())))), nil
	},
})

// replaceFunc takes a pattern between slashes for a regular expression.
var replaceFunc = function.New(&function.Spec{
	Params: stdlib.ReplaceFunc.Params(),
	Type:   function.StaticReturnType(cty.String),
	Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
		if pattern, ok := betweenSlashes(args[1].AsString()); ok {
			return stdlib.RegexReplaceFunc.Call([]cty.Value{args[0], cty.StringVal(pattern), args[2]})
		}
		return stdlib.ReplaceFunc.Call(args)
	},
})

func betweenSlashes(text string) (pattern string, ok bool) {
	pattern, opens := strings.CutPrefix(text, "/")
	pattern, closes := strings.CutSuffix(pattern, "/")
	return pattern, opens && closes
}
