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

// variable takes its value from the module's call. In the root module, it takes it from the user,
// else from a file of variables. Failing those, it has its default.
func (e *evaluator) variable(name string, at hcl.Range) result {
	var declared hclsyntax.Attributes
	if b := e.declared["var."+name]; b != nil {
		declared = b.Body.Attributes
	}
	want, defaults, bad := typeOf(declared["type"])
	if bad != nil {
		return failed(bad)
	}
	found, set := e.input(name, want)
	switch {
	case set:
	case declared["default"] != nil:
		found = e.evaluate(declared["default"].Expr, nil)
		if e.caller == nil {
			e.defaulted = append(e.defaulted, "var."+name)
		}
	case e.caller == nil:
		found = unknown("var." + name)
	case e.declared["var."+name] == nil:
		return failed(remarkAt(at, "var.%s is not declared", name))
	default:
		return failed(remarkAt(e.caller.at, "%s needs a value for %s", e.caller.path, name))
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

// input returns the value that a variable gets from outside its module, if any.
func (e *evaluator) input(name string, want cty.Type) (result, bool) {
	if call := e.caller; call != nil {
		if a := call.body.Attributes[name]; a != nil {
			return call.evaluate(a.Expr, call.scope), true
		}
		return result{}, false
	}
	if stated, given := e.options.Given(name); given {
		if stated.Kind() == value.KindString && want != cty.DynamicPseudoType && !want.IsPrimitiveType() {
			return e.fromText(name, stated.Text()), true
		}
		return fromStatement(name, stated), true
	}
	if a := e.assigned[name]; a != nil {
		return e.evaluate(a.Expr, nil), true
	}
	return result{}, false
}

// fromText reads a list or a map that is given as text, as Terraform's -var does.
func (e *evaluator) fromText(name, text string) result {
	body := e.parse([]byte("value = "+text+"\n"), "the value of "+name)
	if a := body.Attributes["value"]; a != nil {
		return e.evaluate(a.Expr, nil)
	}
	return failed(e.failure)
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
	if b := e.declared["var."+name]; b != nil {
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
	if stated, given := e.options.Given(workspaceName); given {
		return fromStatement(workspaceName, stated)
	}
	if e.options.Comparing {
		return unknown(workspaceName)
	}
	e.warn(remarkAt(at, `the workspace is taken to be default; to choose another, add WITH ("%s" = '...')`,
		workspaceName))
	return result{value: cty.StringVal("default")}
}
