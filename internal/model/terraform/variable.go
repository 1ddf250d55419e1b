package terraform

import (
	"encoding/json"
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/keyql/keyql/value"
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
	stated, given := e.given(name)
	switch {
	case given:
		found = fromStatement(name, stated)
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
	converted, err := e.convert(found.value, want)
	if errors.Is(err, errStopped) {
		e.fail(remarkAt(declared["type"].SrcRange, "%v", e.stopped))
	}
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

// placeholder shows how a statement writes a value for the variable.
func (e *evaluator) placeholder(name string) string {
	want := cty.DynamicPseudoType
	if b := e.variables[name]; b != nil {
		want, _, _ = typeOf(b.Body.Attributes["type"]) // variable reports a bad type
	}
	switch {
	case want.IsMapType(), want.IsObjectType():
		return "{...}"
	case want.IsListType(), want.IsSetType(), want.IsTupleType():
		return "[...]"
	default:
		return "'...'"
	}
}

// fromStatement converts a value by way of JSON, whose types Terraform shares.
func fromStatement(name string, stated value.Value) result {
	text, err := json.Marshal(stated)
	var converted cty.Value
	if err == nil {
		converted, err = stdlib.JSONDecode(cty.StringVal(string(text)))
	}
	if err != nil {
		return failed(&Remark{Message: "Terraform cannot take the value of " + name + ": " + err.Error()})
	}
	return result{value: converted}
}

const workspaceName = "terraform.workspace"

func (e *evaluator) workspace(at hcl.Range) result {
	if stated, given := e.given(workspaceName); given {
		return fromStatement(workspaceName, stated)
	}
	e.warn(remarkAt(at, `the workspace is taken to be default; to choose another, add WITH ("%s" = '...')`,
		workspaceName))
	return result{value: cty.StringVal("default")}
}
