package terraform

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// variable takes its value from the statement, else from a .tfvars file, else from its default.
func (e *evaluator) variable(name string) result {
	var declared hclsyntax.Attributes
	if b := e.variables[name]; b != nil {
		declared = b.Body.Attributes
	}
	want, defaults, bad := typeOf(declared["type"])
	if bad != nil {
		return failed(bad)
	}
	found := unknown("var." + name)
	text, given := e.given[name]
	switch {
	case given:
		found = e.parseGiven(name, text, want)
	case e.assigned[name] != nil:
		found = e.evaluate(e.assigned[name].Expr, nil)
	case declared["default"] != nil:
		found = e.evaluate(declared["default"].Expr, nil)
	}
	if found.value.IsNull() && declared["nullable"] != nil && declared["default"] != nil &&
		e.evaluate(declared["nullable"].Expr, nil).value.RawEquals(cty.False) {
		found = e.evaluate(declared["default"].Expr, nil)
	}
	if !found.value.IsKnown() {
		return found
	}
	if defaults != nil && !found.value.IsNull() {
		found.value = defaults.Apply(found.value)
	}
	converted, err := convert.Convert(found.value, want)
	if err != nil {
		return failed(remarkAt(declared["type"].SrcRange, "the value of var.%s does not fit its type: %v", name, err))
	}
	found.value = converted
	return found
}

func typeOf(declared *hclsyntax.Attribute) (cty.Type, *typeexpr.Defaults, *Remark) {
	if declared == nil {
		return cty.DynamicPseudoType, nil, nil
	}
	// Older modules say "string" in quotes, or list or map alone.
	_, quoted := declared.Expr.(*hclsyntax.TemplateExpr)
	if word := hcl.ExprAsKeyword(declared.Expr); quoted || word == "list" || word == "map" {
		return cty.DynamicPseudoType, nil, nil
	}
	want, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(declared.Expr)
	return want, defaults, remarkOf(diagnostics, declared.SrcRange)
}

// parseGiven takes text as it is, unless it is for a list, a map or the like.
func (e *evaluator) parseGiven(name, text string, want cty.Type) result {
	bracketed := strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{")
	if want.IsPrimitiveType() || want == cty.DynamicPseudoType && !bracketed {
		return result{value: cty.StringVal(text)}
	}
	source := "WITH " + name
	if bad := checkSource([]byte(text), source); bad != nil {
		return failed(bad)
	}
	expr, diagnostics := hclsyntax.ParseExpression([]byte(text), source, hcl.InitialPos)
	if bad := remarkOf(diagnostics, hcl.Range{Filename: source}); bad != nil {
		return failed(bad)
	}
	return e.evaluate(expr, nil)
}

const workspaceName = "terraform.workspace"

func (e *evaluator) workspace(at hcl.Range) result {
	name, given := e.given[workspaceName]
	if !given {
		name = "default"
		e.warn(remarkAt(at, `the workspace is taken to be default; to choose another, add WITH ("%s" = '...')`, workspaceName))
	}
	return result{value: cty.StringVal(name)}
}

// warnUnused names the given values that had no effect, which may be misspelt.
func (e *evaluator) warnUnused() {
	for _, name := range slices.Sorted(maps.Keys(e.given)) {
		_, used := e.results["var."+name]
		if !used && e.variables[name] == nil && name != workspaceName {
			e.warn(&Remark{Message: "WITH gives " + name + ", but there is no such variable"})
		}
	}
}
