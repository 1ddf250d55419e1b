package terraform

import (
	"context"
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// session is one reading. It keeps the first failure, and from then on evaluates nothing.
type session struct {
	options   Options
	functions map[string]function.Function
	top       *evaluator // of the root module
	shown     bool       // what is read is a state or a plan

	root, repository string             // folders, with links followed
	configs          map[string]*config // by folder or source
	sources          map[string][]byte  // by the file's name in messages
	valueFiles       []string           // that Terraform reads unasked
	assigned         hclsyntax.Attributes
	defaulted        []string // the root module's variables whose defaults were used

	pending []string // the references being evaluated
	parts   []part
	moves   []*move

	sourceBytes, work, blocks, instanceCount, traced int // towards the limits

	interrupted func() error
	stopped     error // why expressions are no longer evaluated

	module  Module
	warned  map[Remark]bool
	failure *Remark
	aborted error // the failure, if it is not about the text
}

// evaluator is one instance of a module.
type evaluator struct {
	*session
	*config
	prefix   string // of its addresses
	caller   *block // nil for the root module
	results  map[string]result
	expanded map[*hclsyntax.Block][]instance
}

// newEvaluator starts a session, with a root module that is empty.
func newEvaluator(ctx context.Context, options Options) *evaluator {
	s := &session{
		options: options, interrupted: ctx.Err, configs: map[string]*config{}, sources: map[string][]byte{},
		assigned: hclsyntax.Attributes{}, warned: map[Remark]bool{}, module: Module{Moves: map[string]string{}},
	}
	s.top = s.instantiate(newConfig())
	s.functions = s.top.library()
	return s.top
}

func (s *session) instantiate(c *config) *evaluator {
	return &evaluator{session: s, config: c, results: map[string]result{}, expanded: map[*hclsyntax.Block][]instance{}}
}

// fail and abort do nothing if they are given nil.
func (s *session) fail(bad *Remark) {
	if s.failure == nil {
		s.failure = bad
	}
}

func (s *session) abort(err error) {
	if err != nil && s.failure == nil {
		s.aborted, s.failure = err, &Remark{Message: err.Error()}
	}
}

// warn says a thing once, however many instances of a block give cause.
func (s *session) warn(warning *Remark) {
	if !s.warned[*warning] {
		s.warned[*warning] = true
		s.module.Warnings = append(s.module.Warnings, warning)
	}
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
	ctx := &hcl.EvalContext{Functions: e.functions}
	uncalled := result{lacks: e.prepare(expr, ctx)}
	var inputs []result
	var names namespace
	for _, r := range e.references(expr, in) {
		found, bound := in[r.path[0]]
		if !bound {
			found = e.resolve(r)
		}
		if found.bad != nil {
			return found
		}
		inputs = append(inputs, found)
		names.add(r.path, found.value)
	}
	ctx.Variables = names.values()
	v, diagnostics := e.meter(expr).Value(ctx)
	if bad := remarkOf(diagnostics, expr.Range()); bad != nil {
		if e.registry {
			bad = remarkAt(e.caller.at, "the inputs of %s do not fit it: %s", e.caller.path, bad.Message)
		}
		return failed(bad)
	}
	if v.IsWhollyKnown() {
		return result{value: v}
	}
	return result{value: v, lacks: lacksOf(append(inputs, uncalled)), origin: e.originOf(expr, inputs)}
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
