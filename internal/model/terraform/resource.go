package terraform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"

	"github.com/keyql/keyql/internal/text/jsontext"
)

// TableType is the type of resource that is a table.
const TableType = "aws_dynamodb_table"

// Resource is what a resource tells Terraform itself.
type Resource struct {
	Label                               string
	Provider, IgnoreChanges             string // expressions, or empty
	PreventDestroy, CreateBeforeDestroy bool
	KeySchemaBlocks                     bool // an index has them, though hash_key and range_key would do
	// Unkept names what the resource has that neither these nor its properties hold.
	Unkept []string
}

// lose notes something that a definition written from the result would lack.
func (b *block) lose(what string) {
	if b.table != nil {
		b.table.Resource.Unkept = append(b.table.Resource.Unkept, what)
	}
}

// loseExpressions notes the arguments of a body whose values come from elsewhere, and may differ in a deployment.
func (b *block) loseExpressions(body *hclsyntax.Body, except ...string) {
	for _, a := range inOrder(body.Attributes) {
		if !slices.Contains(except, a.Name) && len(a.Expr.Variables()) > 0 {
			b.lose("the expression in " + a.Name)
		}
	}
	for _, nested := range body.Blocks {
		if nested.Type != "lifecycle" && nested.Type != "timeouts" {
			b.loseExpressions(nested.Body)
		}
	}
}

// deployment reads the arguments and blocks that are Terraform's own, and say nothing of the table.
func (b *block) deployment() {
	own := []string{"count", "for_each", "provider", "depends_on"}
	b.askedArguments, b.askedBlocks = append(b.askedArguments, own...), append(b.askedBlocks, "timeouts")
	for _, name := range []string{"count", "for_each"} {
		if b.body.Attributes[name] != nil { // it is part of the resource's address
			b.lose(name)
		}
	}
	b.loseExpressions(b.body, own...)
	if provider := b.body.Attributes["provider"]; provider != nil {
		b.table.Resource.Provider = b.referenceText(provider.Name, provider.Expr)
	}
	b.nested("lifecycle", (*block).lifecycle)
}

// lifecycle yields no property.
func (b *block) lifecycle() *Node {
	b.isLifecycle = true
	b.loseExpressions(b.body, "ignore_changes", "replace_triggered_by")
	b.table.Resource.PreventDestroy = b.isTrue("prevent_destroy")
	b.table.Resource.CreateBeforeDestroy = b.isTrue("create_before_destroy")
	b.askedArguments = append(b.askedArguments, "ignore_changes")
	if ignored := b.body.Attributes["ignore_changes"]; ignored != nil {
		b.table.Resource.IgnoreChanges = b.ignoreChanges(ignored)
	}
	b.askedArguments = append(b.askedArguments, "replace_triggered_by")
	if triggers := b.body.Attributes["replace_triggered_by"]; triggers != nil {
		b.lose(triggers.Name)
		b.table.Replacement.Triggers = b.triggers(triggers.Expr)
	}
	return nil
}

// triggers spells each resource that a list names. The whole resource stands for any attribute of it,
// as most of those are known only to a deployment.
func (b *block) triggers(list hcl.Expression) map[string]string {
	spelt := map[string]string{}
	entries, _ := hcl.ExprList(list) // Terraform itself refuses anything but a list
	for _, entry := range entries {
		steps := strings.Split(anyKey().ReplaceAllString(b.staticReference(entry), ""), ".")
		address := strings.Join(steps[:min(len(steps), 2)], ".")
		spelt[address] = ""
		if written := cmp.Or(b.others[address], b.declared[address]); written != nil {
			spelt[address] = b.observe(written).canonical("depends_on")
		}
	}
	return spelt
}

func (b *block) ignoreChanges(a *hclsyntax.Attribute) string {
	if hcl.ExprAsKeyword(a.Expr) == "all" {
		return "all"
	}
	entries, diagnostics := hcl.ExprList(a.Expr)
	if diagnostics.HasErrors() {
		b.lose(a.Name)
		return ""
	}
	texts := make([]string, len(entries))
	for i, entry := range entries {
		texts[i] = b.referenceText(a.Name, entry)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

func (b *block) referenceText(argument string, expr hcl.Expression) string {
	text, ok := b.reference(expr)
	if !ok {
		b.lose(argument)
	}
	return text
}

// staticReference spells a reference as far as its first key that is an expression, such as each.key.
func (b *block) staticReference(expr hcl.Expression) string {
	text, ok := b.reference(expr)
	if named := expr.Variables(); !ok && len(named) > 0 {
		text, _ = b.reference(&hclsyntax.ScopeTraversalExpr{Traversal: named[0]})
	}
	return text
}

// reference spells one such as tags["Name"]. Older modules put it in quotes.
func (b *block) reference(expr hcl.Expression) (string, bool) {
	traversal, diagnostics := hcl.AbsTraversalForExpr(expr)
	if quoted, ok := expr.(*hclsyntax.TemplateExpr); ok && quoted.IsStringLiteral() {
		if v := b.evaluate(quoted, nil).value; v.IsKnown() && v.Type() == cty.String {
			traversal, diagnostics = hclsyntax.ParseTraversalAbs([]byte(v.AsString()), "", hcl.InitialPos)
		}
	}
	if diagnostics.HasErrors() {
		return "", false
	}
	text := traversal.RootName()
	for _, step := range traversal[1:] {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			text += "." + step.Name
		case hcl.TraverseIndex:
			var position uint16
			switch {
			case step.Key.Type() == cty.String:
				text += "[" + Quote(step.Key.AsString()) + "]"
			case gocty.FromCtyValue(step.Key, &position) == nil:
				text += fmt.Sprintf("[%d]", position)
			default:
				return "", false
			}
		}
	}
	return text, true
}

// Quote returns a literal in which nothing is interpolated. The escapes that AppendString uses are all Terraform's too.
func Quote(text string) string {
	return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(string(jsontext.AppendString(nil, text)))
}
