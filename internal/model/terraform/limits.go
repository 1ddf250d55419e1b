package terraform

import (
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// HCL sets no limits of its own, and a few lines of it can stand for gigabytes.
const (
	maxSourceBytes = 8 << 20 // of all files together
	maxDepth       = 100     // of brackets, and of locals that use locals
	maxOperators   = 10_000  // in a block; a chain of them nests as brackets do
	maxTables      = 10_000
	maxInstances   = 30_000  // of modules and resources
	maxBlocks      = 300_000 // made by count, for_each and dynamic
	maxTraced      = 200_000 // earlier addresses
	maxWork        = 32 << 20
	tableWork      = 64 << 10 // what each table that is read takes off the work
	valueWork      = 32       // what any value counts towards maxWork, beside the bytes of its text
)

// checkTokens refuses text that would take the parser too deep.
func checkTokens(tokens hclsyntax.Tokens) *Remark {
	depth, operators := 0, 0
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
			depth++
		case hclsyntax.TokenTemplateControl:
			depth++
			operators++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			depth = max(depth-1, 0)
		case hclsyntax.TokenBang, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar, hclsyntax.TokenSlash,
			hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr:
			operators++
		case hclsyntax.TokenNewline:
			if depth == 0 {
				operators = 0
			}
		default:
		}
		if depth > maxDepth {
			return remarkAt(token.Range, "brackets are nested more than %d levels deep", maxDepth)
		}
		if operators > maxOperators {
			return remarkAt(token.Range, "a block has more than %d operators", maxOperators)
		}
	}
	return nil
}

// weigh returns roughly the bytes that a value takes when written out. It stops once past the limit.
func weigh(v cty.Value, limit int) int {
	weight := valueWork
	switch {
	case !v.IsKnown() || v.IsNull():
	case v.Type() == cty.String:
		weight += len(v.AsString())
	case v.Type() == cty.Number:
		exponent := min(max(v.AsBigFloat().MantExp(nil), -1<<15), 1<<15)
		weight += exponent * exponent / 16 // printing digits takes quadratic time
	case v.CanIterateElements():
		for elements := v.ElementIterator(); weight <= limit && elements.Next(); {
			key, element := elements.Element()
			if key.Type() == cty.String {
				weight += weigh(key, limit)
			}
			weight += weigh(element, limit-weight)
		}
	}
	return weight
}

// errStopped unwinds a call once the evaluator has stopped. The metered expression around it reports why.
var errStopped = errors.New("the evaluation was stopped")

// stop ends all evaluation. The cause is no diagnostic, since try() would swallow one.
func (e *evaluator) stop(cause error) {
	if e.stopped == nil {
		e.stopped = cause
	}
}

// charge counts work towards maxWork, and reports whether the evaluation may go on.
func (e *evaluator) charge(work float64) bool {
	e.stop(e.interrupted())
	e.work = int(min(float64(e.work)+work, maxWork+1))
	if e.work > maxWork {
		e.stop(fmt.Errorf("expressions expand to more than the limit of %d MB", maxWork>>20))
	}
	return e.stopped == nil
}

// metered is an expression whose every result counts towards maxWork.
type metered struct {
	*hclsyntax.ParenthesesExpr
	evaluator *evaluator
	branch    bool // of a conditional, for which HCL compares every pair of types within the two results
}

func (m metered) Value(ctx *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
	e := m.evaluator
	if e.stopped == nil {
		v, diagnostics := m.Expression.Value(ctx)
		if e.charge(float64(weigh(v, maxWork-e.work))) && (!m.branch || e.charge(pairsCost(typeSize(v.Type())))) {
			return v, diagnostics
		}
	}
	e.fail(remarkAt(e.place(m.SrcRange), "%v", e.stopped))
	return cty.DynamicVal, nil
}

func (e *evaluator) meter(expr hclsyntax.Expression) hclsyntax.Expression {
	if _, done := expr.(metered); done || expr == nil {
		return expr
	}
	return metered{ParenthesesExpr: &hclsyntax.ParenthesesExpr{Expression: expr, SrcRange: expr.Range()}, evaluator: e}
}

func (e *evaluator) meterBranch(expr hclsyntax.Expression) hclsyntax.Expression {
	m, _ := e.meter(expr).(metered)
	m.branch = true
	return m
}

// meterParts meters the parts through which a node can repeat work or grow a value.
func (e *evaluator) meterParts(node hclsyntax.Node) {
	var parts []hclsyntax.Expression
	switch n := node.(type) {
	case *hclsyntax.ForExpr:
		n.CollExpr, n.KeyExpr, n.ValExpr = e.meter(n.CollExpr), e.meter(n.KeyExpr), e.meter(n.ValExpr)
	case *hclsyntax.ConditionalExpr:
		n.TrueResult, n.FalseResult = e.meterBranch(n.TrueResult), e.meterBranch(n.FalseResult)
	case *hclsyntax.BinaryOpExpr:
		n.LHS, n.RHS = e.meter(n.LHS), e.meter(n.RHS)
	case *hclsyntax.FunctionCallExpr:
		narrow(n)
		parts = n.Args
	case *hclsyntax.TemplateExpr:
		parts = n.Parts
	}
	for i, part := range parts {
		parts[i] = e.meter(part)
	}
}
