package terraform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/keyql/keyql/value"
)

func parseExpression(t *testing.T, text string) hclsyntax.Expression {
	t.Helper()
	expr, diagnostics := hclsyntax.ParseExpression([]byte(text), "main.tf", hcl.InitialPos)
	if diagnostics.HasErrors() {
		t.Fatal(diagnostics)
	}
	return expr
}

var noneGiven = Options{Given: func(string) (value.Value, bool) { return value.Value{}, false }}

// evaluateText returns an expression's value, or what is wrong with it.
func evaluateText(t *testing.T, text string) (cty.Value, *Remark) {
	t.Helper()
	return evaluateIn(t, newEvaluator(t.Context(), noneGiven), text)
}

// evaluateIn adds the function names(n), which makes n different strings much faster than a for expression does.
func evaluateIn(t *testing.T, e *evaluator, text string) (cty.Value, *Remark) {
	t.Helper()
	e.functions["names"] = variadic(1, func(args []cty.Value) (cty.Value, error) {
		count, _ := args[0].AsBigFloat().Int64()
		names := make([]cty.Value, count)
		for i := range names {
			names[i] = cty.StringVal(fmt.Sprintf("%06d", i))
		}
		return cty.TupleVal(names), nil
	})
	r := e.evaluate(parseExpression(t, text), nil)
	return r.value, cmp.Or(e.failure, r.bad)
}

func TestOurFunctionsAgreeWithTheLibrarys(t *testing.T) {
	library := &hcl.EvalContext{Functions: map[string]function.Function{
		"tolist": stdlib.MakeToFunc(anyList), "toset": stdlib.MakeToFunc(anySet),
		"tomap":    stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
		"distinct": stdlib.DistinctFunc, "sort": stdlib.SortFunc, "compact": stdlib.CompactFunc,
		"join":     stdlib.JoinFunc,
		"setunion": stdlib.SetUnionFunc, "setsubtract": stdlib.SetSubtractFunc, "setproduct": stdlib.SetProductFunc,
	}}
	calls := []string{
		"tolist(@)", "toset(@)", "tomap(@)", "tonumber(@)", "tostring(@)", "distinct(@)", "sort(@)", "compact(@)",
		`join("-", @)`, "setunion(@, @)", `setsubtract(@, ["a"])`, "setproduct(@, [1, 2])",
	}
	for _, arg := range []string{
		`[]`, `{}`, `null`, `"12"`, `["b", "a", "b", ""]`, `[2, 1, 2.0, 0.1]`, `[1, "1", true]`, `[1, true]`,
		`["a", null]`,
		`[[1], [1, 2], [1]]`, `[[], ["a"]]`, `[{a = 1}, {a = "x"}, {a = 1}]`, `[{a = 1}, {b = 2}]`, `[{a = 1}, [1]]`,
		`{a = 1, b = "x"}`, `{a = [1], b = []}`, `{a = {x = 1}, b = {y = "z"}}`, `{a = 1, b = []}`, `toset(["b", "a"])`,
		`[{a = null}, {a = "x"}]`, `[12345678901234, 12345678901235]`,
	} {
		for _, call := range calls {
			text := strings.ReplaceAll(call, "@", arg)
			want, refusal := parseExpression(t, text).Value(library)
			got, bad := evaluateText(t, text)
			if (bad != nil) != refusal.HasErrors() || bad == nil && !got.RawEquals(want) {
				t.Errorf("%s gave %#v, %v; want %#v, %v", text, got, bad, want, refusal)
			}
		}
	}
}

// Any comparison of all pairs is charged, so it would make the work grow faster than the collection.
func TestWorkIsLinearInTheSizeOfACollection(t *testing.T) {
	const step, large = 200, 17_000
	for _, call := range []string{
		"distinct(@)", "tolist(@)", "toset(@)", "sort(@)", "compact(@)", "setunion(@, [])", "setproduct(@, [1])",
		`split(",", join(",", @))`, "tomap({for name in @ : name => 1})",
	} {
		work := func(size int) int {
			e := newEvaluator(t.Context(), noneGiven)
			got, bad := evaluateIn(t, e, "length("+strings.ReplaceAll(call, "@", fmt.Sprintf("names(%d)", size))+")")
			if bad != nil || !got.RawEquals(cty.NumberIntVal(int64(size))) {
				t.Errorf("%s gave %#v, %v", call, got, bad)
			}
			return e.work
		}
		one, two, three := work(step), work(2*step), work(3*step)
		if growth := (three - two) - (two - one); float64(growth) > pairsCost(step)/4 || one*large/step > maxWork {
			t.Errorf("%s took %d, %d and %d", call, one, two, three)
		}
	}
}

func TestResultsThatAreDroppedCountAsWork(t *testing.T) {
	e := newEvaluator(t.Context(), noneGiven)
	if _, bad := evaluateIn(t, e, "[for a in range(9) : range(999)[0]]"); bad != nil || e.work < 9*999*valueWork {
		t.Errorf("the work is %d, %v", e.work, bad)
	}
}

func TestCostlyCallsCountAgainstTheLimit(t *testing.T) {
	long := func(unit string, n int) string { return `"` + strings.Repeat(unit, n) + `"` }
	for name, text := range map[string]string{
		"a search for every match": `regexall("a*b|a", ` + long("a", 100_000) + ")",
		"a replacement of each":    "replace(" + long("a", 100_000) + `, "/a*b|a/", "")`,
		"a long pattern":           `regex("(a?){900}b", ` + long("a", 100_000) + ")",
		"a long cutset":            "trim(" + long("é", 50_000) + ", " + long("è", 50_000) + ")",
		"a long number":            "tonumber(" + long("1", 1_000_000) + ")",
		"deep JSON":                "jsondecode(" + long("[", 9000) + ")",
		"numbers with one hash":    "toset(flatten([for a in range(9) : [for b in range(999) : 1e15 + a * 999 + b]]))",
		"many types":               "tolist([for name in names(9000) : {(name) = 1}])",
		"a long branch":            "true ? names(17000) : []",
		"a product":                "setproduct(range(999), range(999), range(999))",
	} {
		if _, bad := evaluateText(t, "try("+text+", 0)"); bad == nil || !strings.Contains(bad.Message, "the limit") {
			t.Errorf("%s gave %v", name, bad)
		}
	}
}

func TestAnInterruptStopsTheEvaluation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	e, calls := newEvaluator(ctx, noneGiven), 0
	e.functions["interrupt"] = variadic(0, func([]cty.Value) (cty.Value, error) {
		calls++
		cancel()
		return cty.True, nil
	})
	e.evaluate(parseExpression(t, "[for n in range(999) : try(interrupt(), 0)]"), nil)
	if calls != 1 || e.failure == nil {
		t.Errorf("made %d calls, and failed with %v", calls, e.failure)
	}
	if _, err := Read(ctx, "main.tf", noneGiven); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
