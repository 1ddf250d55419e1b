package terraform

import (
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

func noneGiven(string) (value.Value, bool) { return value.Value{}, false }

// evaluateText returns an expression's value, or what is wrong with it.
func evaluateText(t *testing.T, text string) (cty.Value, *Remark) {
	t.Helper()
	e := newEvaluator(t.Context(), noneGiven)
	r := e.evaluate(parseExpression(t, text), nil)
	if e.failure != nil {
		return r.value, e.failure
	}
	return r.value, r.bad
}

func TestOurFunctionsAgreeWithTheLibrarys(t *testing.T) {
	library := &hcl.EvalContext{Functions: map[string]function.Function{
		"tolist": stdlib.MakeToFunc(anyList), "toset": stdlib.MakeToFunc(anySet),
		"tomap":    stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
		"distinct": stdlib.DistinctFunc, "sort": stdlib.SortFunc, "compact": stdlib.CompactFunc, "join": stdlib.JoinFunc,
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

// names is an expression for so many thousands of strings, all different.
func names(thousands int) string {
	return fmt.Sprintf(`flatten([for a in range(%d) : [for b in range(1000) : "${a}-${b}"]])`, thousands)
}

// Any comparison of all pairs is charged, and at this size would be over the limit.
func TestLargeCollectionsStayWithinTheLimit(t *testing.T) {
	for _, call := range []string{
		"distinct(@)", "tolist(@)", "toset(@)", "sort(@)", "compact(@)", "setunion(@, [])", "setproduct(@, [1])",
		`split(",", join(",", @))`, "tomap({for name in @ : name => 1})",
	} {
		got, bad := evaluateText(t, "length("+strings.ReplaceAll(call, "@", names(17))+")")
		if bad != nil || !got.RawEquals(cty.NumberIntVal(17_000)) {
			t.Errorf("%s gave %#v, %v", call, got, bad)
		}
	}
}

func TestCostlyCallsCountAgainstTheLimit(t *testing.T) {
	long := func(unit string, n int) string { return `"` + strings.Repeat(unit, n) + `"` }
	for name, text := range map[string]string{
		"results that are dropped": "[for a in range(999) : [for b in range(9) : range(999)[0]]]",
		"a search for every match": `regexall("a*b|a", ` + long("a", 100_000) + ")",
		"a replacement of each":    "replace(" + long("a", 100_000) + `, "/a*b|a/", "")`,
		"a long pattern":           `regex("(a?){900}b", ` + long("a", 100_000) + ")",
		"a long cutset":            "trim(" + long("é", 50_000) + ", " + long("è", 50_000) + ")",
		"a long number":            "tonumber(" + long("1", 1_000_000) + ")",
		"deep JSON":                "jsondecode(" + long("[", 9000) + ")",
		"numbers with one hash":    "toset(flatten([for a in range(9) : [for b in range(999) : 1e15 + a * 999 + b]]))",
		"many types":               "tolist([for name in " + names(9) + " : {(name) = 1}])",
		"a long branch":            "true ? " + names(17) + " : []",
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
	empty := func(string) ([]byte, error) { return nil, nil }
	if _, err := Read(ctx, "main.tf", noneGiven, empty); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
