package terraform

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"
)

// narrowed is the collection that lookup or element is given, with only the entry that is asked for.
// A call walks all of its arguments, so one for each table of a list of tables would take quadratic time.
type narrowed struct {
	*hclsyntax.ParenthesesExpr
	call *hclsyntax.FunctionCallExpr
}

// narrow changes a call that picks one entry of a named collection.
func narrow(call *hclsyntax.FunctionCallExpr) {
	if call.Name != "lookup" && call.Name != "element" || len(call.Args) < 2 || call.ExpandFinal {
		return
	}
	if named, ok := call.Args[0].(*hclsyntax.ScopeTraversalExpr); ok {
		call.Args[0] = narrowed{&hclsyntax.ParenthesesExpr{Expression: named, SrcRange: named.SrcRange}, call}
	}
}

// Value leaves the collection whole in any case that the function itself must judge.
func (n narrowed) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	all, diagnostics := n.Expression.Value(ctx)
	key, _ := n.call.Args[1].Value(ctx) // the call reports these errors
	if !all.IsKnown() || all.IsNull() || !key.IsKnown() || key.IsNull() {
		return all, diagnostics
	}
	var position int
	switch kind := all.Type(); {
	case n.call.Name == "lookup" && (kind.IsMapType() || kind.IsObjectType()) && key.Type() == cty.String:
		if entry, absent := hcl.Index(all, key, nil); !absent.HasErrors() {
			return cty.ObjectVal(map[string]cty.Value{key.AsString(): entry}), diagnostics
		}
		return cty.EmptyObjectVal, diagnostics
	case n.call.Name == "element" && (kind.IsListType() || kind.IsTupleType()) && all.LengthInt() > 0 &&
		gocty.FromCtyValue(key, &position) == nil && position >= 0:
		entry := all.Index(cty.NumberIntVal(int64(position % all.LengthInt())))
		return cty.TupleVal([]cty.Value{entry}), diagnostics // as element wraps around, any position is this one
	}
	return all, diagnostics
}
