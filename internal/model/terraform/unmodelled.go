package terraform

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// note records what a table's properties do not hold, so that a change in it can be seen.
func (b *block) note(name, text string) {
	if b.table == nil || b.isLifecycle {
		return
	}
	b.table.Unmodelled[b.within+name] = text
}

// identify tells a block from the others of its type, in the names of what is noted.
func (b *block) identify(name *Node) *Node {
	if name != nil {
		b.within = strings.TrimSuffix(b.within, ".") + "[" + Quote(name.Text) + "]."
	}
	return name
}

// canonicalBlocks spells the blocks of a type, in an order of their own. It is "" if there are none.
func (b *block) canonicalBlocks(kind string) string {
	var texts []string
	for _, written := range b.body.Blocks {
		if kindOf(written) != kind {
			continue
		}
		if each := written.Body.Attributes["for_each"]; written.Type == "dynamic" && each != nil {
			if r := b.evaluate(each.Expr, b.scope); !r.value.IsKnown() {
				texts = append(texts, b.spelling(written.Body.SrcRange)+" over "+r.canonical())
				continue
			}
		}
		for _, instance := range b.expand(written) {
			texts = append(texts, instance.canonical())
		}
	}
	slices.Sort(texts)
	return strings.Join(texts, ", ")
}

func (b *block) canonical(except ...string) string {
	var members []string
	for _, a := range inOrder(b.body.Attributes) {
		if slices.Contains(except, a.Name) {
			continue
		}
		if r := b.evaluate(a.Expr, b.scope); !r.value.IsNull() {
			members = append(members, a.Name+" = "+r.canonical())
		}
	}
	for _, kind := range kindsIn(b.body) {
		if text := b.canonicalBlocks(kind); text != "" {
			members = append(members, kind+" "+text)
		}
	}
	slices.Sort(members)
	return "{" + strings.Join(members, ", ") + "}"
}

func kindsIn(body *hclsyntax.Body) []string {
	kinds := make([]string, len(body.Blocks))
	for i, written := range body.Blocks {
		kinds[i] = kindOf(written)
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// canonical spells a value or, if that is not known, where it comes from.
func (r result) canonical() string {
	if r.origin != nil && !r.value.IsWhollyKnown() {
		return r.origin()
	}
	return canonicalValue(r.value)
}

// canonicalValue spells 7 and "7" alike, as the provider converts one to the other.
func canonicalValue(v cty.Value) string {
	switch {
	case !v.IsKnown():
		return "unknown"
	case v.IsNull():
		return "null"
	case v.Type().IsPrimitiveType():
		text, _ := convert.Convert(v, cty.String) // every primitive converts
		return Quote(text.AsString())
	}
	var members []string
	keyed := v.Type().IsMapType() || v.Type().IsObjectType()
	for key, element := range v.Elements() {
		text := canonicalValue(element)
		if keyed {
			text = Quote(key.AsString()) + " = " + text
		}
		members = append(members, text)
	}
	if keyed {
		return "{" + strings.Join(members, ", ") + "}"
	}
	return "[" + strings.Join(members, ", ") + "]"
}

// originOf spells an expression, with a digest of the values that it uses.
func (e *evaluator) originOf(expr hclsyntax.Expression, inputs []result) func() string {
	if alias, ok := expr.(*hclsyntax.ScopeTraversalExpr); ok && len(alias.Traversal) == 2 && len(inputs) == 1 &&
		(alias.Traversal.RootName() == "var" || alias.Traversal.RootName() == "local") {
		return inputs[0].canonical
	}
	return sync.OnceValue(func() string { return digestOf(e.spelling(expr.Range()), inputs)() })
}

// digestOf adds to a text a digest of the inputs that it does not spell out.
func digestOf(text string, inputs []result) func() string {
	return sync.OnceValue(func() string {
		digest, needed := sha256.New(), false
		for _, input := range inputs {
			spelt := input.canonical()
			needed = needed || input.value.IsKnown() || !slices.Equal(input.lacks, []string{spelt}) ||
				!strings.Contains(text, spelt)
			_, _ = fmt.Fprintln(digest, spelt) // a hash takes every write
		}
		if !needed {
			return text
		}
		return fmt.Sprintf("%s (inputs %.6x)", text, digest.Sum(nil))
	})
}

// spelling returns part of a file without its layout and comments.
func (e *evaluator) spelling(at hcl.Range) string {
	tokens, _ := hclsyntax.LexExpression(at.SliceBytes(e.sources[at.Filename]), "", hcl.InitialPos) // it was parsed
	var text strings.Builder
	afterWord := false
	for _, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenComment, hclsyntax.TokenNewline, hclsyntax.TokenEOF:
		case hclsyntax.TokenComma: // a new line may stand for it, and a last one is optional
			afterWord = true
		default:
			word := token.Type == hclsyntax.TokenIdent || token.Type == hclsyntax.TokenNumberLit
			if afterWord && (word || token.Type == hclsyntax.TokenOQuote) {
				text.WriteByte(' ')
			}
			text.Write(token.Bytes)
			afterWord = word || slices.Contains(closers, token.Type)
		}
	}
	return text.String()
}

var closers = []hclsyntax.TokenType{
	hclsyntax.TokenCQuote, hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen,
}
