package terraform

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/keyql/keyql/internal/text/quote"
)

// evaluator keeps the first failure, and from then on evaluates nothing.
type evaluator struct {
	resources []*hclsyntax.Block
	variables map[string]*hclsyntax.Block
	locals    hclsyntax.Attributes
	assigned  hclsyntax.Attributes // in .tfvars files
	given     Given
	functions map[string]function.Function

	prefix  string // of addresses
	sources map[string][]byte
	moves   []*move
	traced  int

	results map[string]result // of variables and locals, by reference
	pending []string          // the references being evaluated
	work    int
	blocks  int

	interrupted func() error
	stopped     error // why expressions are no longer evaluated

	module  Module
	warned  map[Remark]bool
	failure *Remark
}

func newEvaluator(ctx context.Context, given Given) *evaluator {
	e := &evaluator{
		variables: map[string]*hclsyntax.Block{}, locals: hclsyntax.Attributes{}, assigned: hclsyntax.Attributes{},
		given: given, interrupted: ctx.Err, results: map[string]result{}, warned: map[Remark]bool{},
	}
	e.sources, e.module.Moves = map[string][]byte{}, map[string]string{}
	e.functions = e.library()
	return e
}

func (e *evaluator) fail(bad *Remark) {
	if e.failure == nil {
		e.failure = bad
	}
}

// warn says a thing once, however many instances of a block give cause.
func (e *evaluator) warn(warning *Remark) {
	if !e.warned[*warning] {
		e.warned[*warning] = true
		e.module.Warnings = append(e.module.Warnings, warning)
	}
}

// assume warns of what is done for want of a value.
func (e *evaluator) assume(cause *Remark, assumption string) {
	cause.Message += ", so " + assumption
	e.warn(cause)
}

// result is a value, of which parts may be unknown.
type result struct {
	value  cty.Value
	lacks  []string // the references and functions that leave it unknown
	bad    *Remark
	origin func() string // spells what an unknown value comes from
}

func unknown(reference string) result {
	return result{value: cty.DynamicVal, lacks: []string{reference}, origin: func() string { return reference }}
}
func failed(bad *Remark) result { return result{value: cty.DynamicVal, bad: bad} }

// scope holds count, each and the iterators of dynamic blocks.
type scope map[string]result

func (s scope) with(name string, r result) scope {
	inner := scope{}
	maps.Copy(inner, s)
	inner[name] = r
	return inner
}

func (e *evaluator) evaluate(expr hclsyntax.Expression, in scope) result {
	if e.failure != nil {
		return failed(e.failure)
	}
	ctx := &hcl.EvalContext{Variables: map[string]cty.Value{}, Functions: e.functions}
	lacks := e.prepare(expr, ctx)
	members := map[string]map[string]cty.Value{}
	var inputs []result
	for _, traversal := range expr.Variables() {
		root, member := traversal.RootName(), memberOf(traversal)
		found, bound := in[root]
		if !bound {
			found = e.resolve(traversal)
		}
		if found.bad != nil {
			return found
		}
		lacks = append(lacks, found.lacks...)
		if bound || root == "var" || root == "local" {
			inputs = append(inputs, found)
		}
		if bound || member == "" {
			ctx.Variables[root] = found.value
			continue
		}
		if members[root] == nil {
			members[root] = map[string]cty.Value{}
		}
		members[root][member] = found.value
	}
	for root, values := range members {
		ctx.Variables[root] = cty.ObjectVal(values)
	}
	v, diagnostics := e.meter(expr).Value(ctx)
	if bad := remarkOf(diagnostics, expr.Range()); bad != nil {
		return failed(bad)
	}
	if v.IsWhollyKnown() {
		return result{value: v}
	}
	slices.Sort(lacks)
	return result{value: v, lacks: slices.Compact(lacks), origin: e.originOf(expr, inputs)}
}

// prepare meters an expression, and returns the functions in it that are not evaluated.
// Those give an unknown value, as an error would make try() take its fallback.
func (e *evaluator) prepare(expr hclsyntax.Expression, ctx *hcl.EvalContext) (lacks []string) {
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		e.meterParts(node)
		if call, ok := node.(*hclsyntax.FunctionCallExpr); ok {
			if _, known := e.functions[call.Name]; !known {
				if lacks == nil {
					ctx.Functions = maps.Clone(e.functions)
				}
				ctx.Functions[call.Name] = variadic(0, unknownResult)
				lacks = append(lacks, call.Name+"()")
			}
		}
		return nil
	})
	return lacks
}

// memberOf returns the b of a.b.c, or "".
func memberOf(traversal hcl.Traversal) string {
	if len(traversal) > 1 {
		if step, ok := traversal[1].(hcl.TraverseAttr); ok {
			return step.Name
		}
	}
	return ""
}

// resolve evaluates the first two steps of a traversal, once.
func (e *evaluator) resolve(traversal hcl.Traversal) result {
	root, member, at := traversal.RootName(), memberOf(traversal), traversal.SourceRange()
	name := strings.TrimSuffix(root+"."+member, ".")
	if found, ok := e.results[name]; ok {
		return found
	}
	if slices.Contains(e.pending, name) {
		return failed(remarkAt(at, "%s depends on itself", name))
	}
	if len(e.pending) == maxDepth {
		return failed(remarkAt(at, "locals are nested more than %d levels deep", maxDepth))
	}
	e.pending = append(e.pending, name)
	found := unknown(name)
	switch {
	case root == "var" && member != "":
		found = e.variable(member)
	case root == "local" && e.locals[member] != nil:
		found = e.evaluate(e.locals[member].Expr, nil)
	case name == workspaceName:
		found = e.workspace(at)
	}
	e.pending = e.pending[:len(e.pending)-1]
	e.results[name] = found
	return found
}

// unresolved says why a result is unknown, and what would supply it.
func (e *evaluator) unresolved(at hcl.Range, what string, r result) *Remark {
	if r.bad != nil {
		return r.bad
	}
	var settings, remedies []string
	elsewhere, deployed := false, false
	for _, reference := range r.lacks {
		switch root, name, _ := strings.Cut(reference, "."); root {
		case "var":
			settings = append(settings, quote.Name(name)+" = "+e.placeholder(name))
			elsewhere = elsewhere || e.variables[name] == nil
		case "local":
			elsewhere = true
		default:
			deployed = true
		}
	}
	if settings != nil {
		remedies = append(remedies, "add WITH ("+strings.Join(settings, ", ")+")")
	}
	if elsewhere {
		remedies = append(remedies, "if another file declares it, import the folder")
	}
	if deployed {
		remedies = append(remedies, "write the value in its place, or take it from a variable")
	}
	bad := remarkAt(at, "cannot resolve %s: there is no value for %s", what, strings.Join(r.lacks, ", "))
	bad.Hint = strings.Join(remedies, "; ")
	return bad
}
