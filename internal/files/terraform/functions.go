package terraform

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/tryfunc"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// functions returns those of Terraform's functions that need no file, clock or provider.
func functions() map[string]function.Function {
	all := map[string]function.Function{
		"try": tryfunc.TryFunc, "can": tryfunc.CanFunc,

		"tostring": stdlib.MakeToFunc(cty.String), "tonumber": stdlib.MakeToFunc(cty.Number), "tobool": stdlib.MakeToFunc(cty.Bool),
		"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)),
		"toset":  stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
		"tomap":  stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),

		"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "floor": stdlib.FloorFunc, "max": stdlib.MaxFunc, "min": stdlib.MinFunc,

		"chomp": stdlib.ChompFunc, "lower": stdlib.LowerFunc, "upper": stdlib.UpperFunc, "title": stdlib.TitleFunc,
		"regex": stdlib.RegexFunc, "regexall": stdlib.RegexAllFunc, "split": stdlib.SplitFunc, "substr": stdlib.SubstrFunc,
		"trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc,
		"startswith": textTest(strings.HasPrefix), "endswith": textTest(strings.HasSuffix), "strcontains": textTest(strings.Contains),
		"jsonencode": stdlib.JSONEncodeFunc, "jsondecode": stdlib.JSONDecodeFunc,

		"coalescelist": stdlib.CoalesceListFunc, "compact": stdlib.CompactFunc, "concat": stdlib.ConcatFunc, "contains": stdlib.ContainsFunc,
		"distinct": stdlib.DistinctFunc, "element": stdlib.ElementFunc, "flatten": stdlib.FlattenFunc, "keys": stdlib.KeysFunc,
		"merge": stdlib.MergeFunc, "range": stdlib.RangeFunc, "reverse": stdlib.ReverseListFunc, "slice": stdlib.SliceFunc,
		"sort": stdlib.SortFunc, "values": stdlib.ValuesFunc, "zipmap": stdlib.ZipmapFunc,
		"setintersection": stdlib.SetIntersectionFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,

		// Terraform's own differ from the library's.
		"coalesce": variadic(1, coalesce), "length": variadic(1, length), "lookup": variadic(2, lookup),
	}
	for name, call := range map[string]func([]cty.Value) (cty.Value, error){
		"format": stdlib.FormatFunc.Call, "formatlist": stdlib.FormatListFunc.Call, "join": join,
		"replace": replace, "setproduct": stdlib.SetProductFunc.Call,
	} {
		all[name] = variadic(1, func(args []cty.Value) (cty.Value, error) {
			if err := checkGrowth(name, args); err != nil {
				return cty.NilVal, err
			}
			return call(args)
		})
	}
	return all
}

// variadic makes a function of known arguments that checks their types itself.
func variadic(required int, call func([]cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		VarParam: &function.Parameter{Name: "value", Type: cty.DynamicPseudoType, AllowNull: true, AllowDynamicType: true},
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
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

func join(args []cty.Value) (cty.Value, error) { return callConverted(stdlib.JoinFunc, args) }

// replace takes a pattern between slashes for a regular expression.
func replace(args []cty.Value) (cty.Value, error) {
	if len(args) == 3 && args[1].Type() == cty.String && !args[1].IsNull() {
		if pattern := args[1].AsString(); len(pattern) > 1 && pattern[0] == '/' && strings.HasSuffix(pattern, "/") {
			return callConverted(stdlib.RegexReplaceFunc, []cty.Value{args[0], cty.StringVal(pattern[1 : len(pattern)-1]), args[2]})
		}
	}
	return callConverted(stdlib.ReplaceFunc, args)
}

// callConverted converts the arguments first, as HCL does when it makes the call.
func callConverted(f function.Function, args []cty.Value) (cty.Value, error) {
	args, parameters := slices.Clone(args), f.Params()
	for i, arg := range args {
		parameter := f.VarParam()
		if i < len(parameters) {
			parameter = &parameters[i]
		}
		if parameter == nil {
			return cty.NilVal, errors.New("too many arguments")
		}
		converted, err := convert.Convert(arg, parameter.Type)
		if err != nil {
			return cty.NilVal, err
		}
		args[i] = converted
	}
	return f.Call(args)
}
