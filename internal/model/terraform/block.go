package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// block is one instance of a block. It remembers what was asked of it, so that the rest can be named.
type block struct {
	*evaluator
	body        *hclsyntax.Body
	at          hcl.Range
	path        string // such as aws_dynamodb_table.orders.ttl
	scope       scope
	report      func(*Remark) // told of what cannot be read
	table       *Table        // that the block is, or is part of
	within      string        // the path from the table, such as "ttl."
	isLifecycle bool

	askedArguments, askedBlocks []string
}

// argument evaluates an argument, which is null if it is absent.
func (b *block) argument(name string) (result, hcl.Range) {
	b.askedArguments = append(b.askedArguments, name)
	found := b.body.Attributes[name]
	if found == nil {
		return result{value: cty.NullVal(cty.DynamicPseudoType)}, b.at
	}
	return b.evaluate(found.Expr, b.scope), b.place(found.SrcRange)
}

// convert reports false for a result that is null or cannot be read.
func (b *block) convert(name string, r result, at hcl.Range, want cty.Type) (cty.Value, bool) {
	if !r.value.IsWhollyKnown() {
		b.note(name, r.canonical())
		b.report(b.unresolved(at, name, r))
		return cty.NilVal, false
	}
	converted, err := convert.Convert(r.value, want)
	if err != nil {
		b.report(remarkAt(at, "%s has the wrong type: %v", name, err))
		return cty.NilVal, false
	}
	return converted, !converted.IsNull()
}

// text returns an argument as a property. It is nil for "", which the provider takes for absent.
func (b *block) text(name, property string) *Node {
	r, at := b.argument(name)
	v, ok := b.convert(name, r, at, cty.String)
	if !ok || v.AsString() == "" {
		return nil
	}
	return &Node{Name: property, Text: v.AsString(), Line: at.Start.Line}
}

func (b *block) required(name, property string) *Node {
	found := b.text(name, property)
	if found == nil {
		b.report(remarkAt(b.at, "%s has no %s", b.path, name))
	}
	return found
}

func (b *block) texts(name, property string) *Node {
	r, at := b.argument(name)
	v, ok := b.convert(name, r, at, cty.List(cty.String))
	if !ok {
		return nil
	}
	texts := b.node(List, property)
	for _, entry := range v.AsValueSlice() {
		if !entry.IsNull() {
			texts.Children = append(texts.Children, b.scalar("", entry.AsString()))
		}
	}
	return texts
}

func (b *block) isTrue(name string) bool {
	r, at := b.argument(name)
	v, ok := b.convert(name, r, at, cty.Bool)
	return ok && v.True()
}

func (b *block) scalar(name, text string) *Node {
	return &Node{Name: name, Text: text, Line: b.at.Start.Line}
}

// node makes a list or an object of the children that are not nil.
func (b *block) node(kind Kind, name string, children ...*Node) *Node {
	children = slices.DeleteFunc(children, func(child *Node) bool { return child == nil })
	return &Node{Kind: kind, Name: name, Children: children, Line: b.at.Start.Line}
}

// nested reads each block of a type, with the dynamic ones expanded.
func (b *block) nested(kind string, read func(*block) *Node) []*Node {
	b.askedBlocks = append(b.askedBlocks, kind)
	var nodes []*Node
	for _, written := range b.body.Blocks {
		if kindOf(written) != kind {
			continue
		}
		for _, instance := range b.expand(written) {
			if n := read(instance); n != nil {
				nodes = append(nodes, n)
			}
			instance.warnIgnored()
		}
	}
	return nodes
}

func kindOf(written *hclsyntax.Block) string {
	if written.Type == "dynamic" && len(written.Labels) == 1 {
		return written.Labels[0]
	}
	return written.Type
}

func (b *block) inner(written *hclsyntax.Block, name string, in scope) *block {
	b.blocks++
	if b.blocks > maxBlocks {
		b.fail(remarkAt(b.place(written.TypeRange), "the tables expand to more than %d blocks", maxBlocks))
	}
	path := strings.TrimPrefix(b.path+"."+name, ".")
	return &block{
		evaluator: b.evaluator, body: written.Body, at: b.place(written.TypeRange), path: path, scope: in,
		report: b.report, table: b.table, within: b.within + name + ".",
	}
}

func (b *block) expand(written *hclsyntax.Block) []*block {
	kind := kindOf(written)
	outer := b.inner(written, kind, b.scope)
	if written.Type != "dynamic" {
		return []*block{outer}
	}
	contents := written.Body.Blocks
	if len(contents) != 1 || contents[0].Type != "content" || written.Body.Attributes["for_each"] == nil {
		b.fail(remarkAt(written.TypeRange, "dynamic %s needs for_each and one content block", kind))
		return nil
	}
	iterator := kind
	if named := written.Body.Attributes["iterator"]; named != nil {
		iterator = hcl.ExprAsKeyword(named.Expr)
	}
	var instances []*block
	for _, element := range outer.forEach() {
		if b.failure != nil {
			break
		}
		instances = append(instances, b.inner(contents[0], kind, b.scope.with(iterator, element)))
	}
	outer.askedArguments, outer.askedBlocks = []string{"for_each", "iterator"}, []string{"content"}
	outer.warnIgnored()
	return instances
}

// forEach returns an object of key and value for each element of the for_each argument.
func (b *block) forEach() []result {
	r, at := b.argument("for_each")
	switch v := r.value; {
	case !v.IsKnown() || v.Type().IsSetType() && !v.IsWhollyKnown():
		b.report(b.unresolved(at, "for_each of "+b.path, r))
		return nil
	case v.IsNull() || !v.CanIterateElements():
		b.report(remarkAt(at, "for_each of %s must be a map, a set or a list", b.path))
		return nil
	}
	var elements []result
	for key, v := range r.value.Elements() {
		elements = append(elements, result{
			value: cty.ObjectVal(map[string]cty.Value{"key": key, "value": v}), lacks: r.lacks,
			origin: r.origin,
		})
	}
	return elements
}

// warnIgnored names what nothing has asked for: settings that keyql does not keep, and mistakes.
func (b *block) warnIgnored() {
	for _, a := range inOrder(b.body.Attributes) {
		if slices.Contains(b.askedArguments, a.Name) {
			continue
		}
		r := b.evaluate(a.Expr, b.scope)
		if r.value.IsNull() {
			continue
		}
		if r.bad != nil {
			r.origin = b.originOf(a.Expr, nil)
		}
		b.lose(a.Name)
		b.note(a.Name, r.canonical())
		b.warn(remarkAt(a.NameRange, "%s: ignored %s", b.path, a.Name))
	}
	for _, written := range b.body.Blocks {
		kind := kindOf(written)
		if slices.Contains(b.askedBlocks, kind) {
			continue
		}
		b.askedBlocks = append(b.askedBlocks, kind)
		if text := b.canonicalBlocks(kind); text != "" {
			b.lose(kind)
			b.note(kind, text)
			b.warn(remarkAt(written.TypeRange, "%s: ignored the block %s", b.path, kind))
		}
	}
}
