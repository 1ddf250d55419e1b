package terraform

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// jsonSchema turns a file in JSON syntax into the native syntax's tree, so that only that needs evaluating.
type jsonSchema func(*session, hcl.Expression) *hclsyntax.Body

// parseJSON returns an object, or nil after a failure.
func (s *session) parseJSON(text []byte, name string) hcl.Expression {
	if s.failure != nil {
		return nil
	}
	// HCL's parser has no limit on depth, and this one has.
	if bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(json.RawMessage))); ok {
		line := 1 + bytes.Count(text[:min(int(bad.Offset), len(text))], []byte("\n"))
		s.fail(&Remark{File: name, Line: line, Message: "this is not JSON: " + bad.Error()})
		return nil
	}
	s.sources[name] = text
	root, diagnostics := hcljson.ParseExpression(text, name)
	if s.fail(remarkOf(diagnostics, hcl.Range{Filename: name})); s.failure != nil {
		return nil
	}
	if _, diagnostics := hcl.ExprMap(root); diagnostics.HasErrors() {
		s.fail(remarkAt(root.Range(), "the file must hold one JSON object"))
	}
	return root
}

type jsonMember struct {
	name  string
	at    hcl.Range
	value hcl.Expression
}

// membersOf returns none for what is no object.
func membersOf(object hcl.Expression) (members []jsonMember) {
	pairs, _ := hcl.ExprMap(cmp.Or(object, absent))
	for _, pair := range pairs {
		members = append(members, jsonMember{textOf(pair.Key), pair.Key.Range(), pair.Value})
	}
	return members
}

var absent = hcl.StaticExpr(cty.NullVal(cty.DynamicPseudoType), hcl.Range{})

// memberAt follows names through objects, and gives null if it cannot.
func memberAt(object hcl.Expression, names ...string) hcl.Expression {
	for _, name := range names {
		members := membersOf(object)
		i := slices.IndexFunc(members, func(m jsonMember) bool { return m.name == name })
		if i < 0 {
			return absent
		}
		object = members[i].value
	}
	return object
}

// entriesOf returns the entries of an array, none for null, and any other value alone.
func entriesOf(expr hcl.Expression) []hcl.Expression {
	if entries, diagnostics := hcl.ExprList(expr); !diagnostics.HasErrors() {
		return entries
	}
	if _, diagnostics := hcl.ExprMap(expr); diagnostics.HasErrors() && plainValue(expr).IsNull() {
		return nil
	}
	return []hcl.Expression{expr}
}

func plainValue(expr hcl.Expression) cty.Value {
	v, _ := expr.Value(nil) // without a context nothing is interpolated
	return v
}

// textOf returns "" for what is no string.
func textOf(expr hcl.Expression) string {
	if v := plainValue(expr); v.Type() == cty.String {
		return v.AsString()
	}
	return ""
}

func configurationOf(s *session, root hcl.Expression) *hclsyntax.Body {
	labels := map[string]int{
		"resource": 2, "variable": 1, "module": 1, "output": 1, "locals": 0, "moved": 0, "removed": 0,
		"import": 0, "provider": 1,
	}
	body := &hclsyntax.Body{}
	for _, m := range membersOf(root) {
		if count, ok := labels[m.name]; ok {
			body.Blocks = append(body.Blocks, translator{session: s, templates: true}.blocks(m, nil, count)...)
		}
	}
	return body
}

func valuesOf(s *session, root hcl.Expression) *hclsyntax.Body {
	return translator{session: s}.body("variables", root)
}

// translator makes native syntax of JSON.
type translator struct {
	*session
	templates bool // strings are templates
	depth     int
}

// triggerTypes are the resources that exist to be named in replace_triggered_by.
var triggerTypes = []string{"terraform_data", "null_resource"}

// nestedTypes are the blocks in the resources that are read. JSON does not tell a block from an argument.
var nestedTypes = []string{
	"assume_role", "attribute", "content", "csv", "global_secondary_index", "global_table_witness", "import_table",
	"input_format_options", "key_schema", "lifecycle", "local_secondary_index", "on_demand_throughput",
	"point_in_time_recovery", "projection", "provisioned_throughput", "replica", "s3_bucket_source",
	"server_side_encryption", "timeouts", "ttl", "warm_throughput",
}

// blocks makes those of one type. Each label that is still to come is a level of objects.
func (t translator) blocks(of jsonMember, labels []string, more int) (blocks hclsyntax.Blocks) {
	for _, entry := range entriesOf(of.value) {
		if _, diagnostics := hcl.ExprMap(entry); diagnostics.HasErrors() {
			t.fail(remarkAt(entry.Range(), "%s must be an object", of.name))
		}
		if more > 0 {
			for _, m := range membersOf(entry) {
				inner := jsonMember{of.name, m.at, m.value}
				if m.name != "//" {
					blocks = append(blocks, t.blocks(inner, append(slices.Clone(labels), m.name), more-1)...)
				}
			}
			continue
		}
		b := &hclsyntax.Block{Type: of.name, Labels: labels, TypeRange: of.at, Body: &hclsyntax.Body{}}
		if of.name != "resource" || isReadType(labels[0]) || slices.Contains(triggerTypes, labels[0]) {
			b.Body = t.body(of.name, entry)
		}
		b.Body.Attributes = orEmpty(b.Body.Attributes)
		blocks = append(blocks, b)
	}
	return blocks
}

func orEmpty(attributes hclsyntax.Attributes) hclsyntax.Attributes {
	if attributes == nil {
		return hclsyntax.Attributes{}
	}
	return attributes
}

func (t translator) body(kind string, object hcl.Expression) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	if object == nil || !t.descend(object) {
		return body
	}
	body.SrcRange = object.Range()
	hasBlocks := !slices.Contains([]string{"variables", "variable", "module", "output", "locals"}, kind)
	for _, m := range membersOf(object) {
		switch {
		case m.name == "//":
		case hasBlocks && m.name == "dynamic":
			body.Blocks = append(body.Blocks, t.blocks(m, nil, 1)...)
		case hasBlocks && slices.Contains(nestedTypes, m.name):
			body.Blocks = append(body.Blocks, t.blocks(m, nil, 0)...)
		case body.Attributes[m.name] != nil:
			t.fail(remarkAt(m.at, "%s is set twice", m.name))
		default:
			body.Attributes[m.name] = &hclsyntax.Attribute{
				Name: m.name, Expr: t.argument(kind, m), NameRange: m.at, SrcRange: m.at,
			}
		}
	}
	return body
}

func (t *translator) descend(into hcl.Expression) bool {
	if t.depth++; t.depth > maxDepth {
		t.fail(remarkAt(into.Range(), "brackets are nested more than %d levels deep", maxDepth))
	}
	return t.failure == nil
}

func (t translator) argument(kind string, m jsonMember) hclsyntax.Expression {
	switch kind + "." + m.name {
	case "variable.type", "moved.from", "moved.to", "removed.from", "dynamic.iterator", "resource.provider":
		return t.parseText(m.value, hclsyntax.LexExpression, hclsyntax.ParseExpression)
	case "lifecycle.ignore_changes":
		if textOf(m.value) == "all" {
			return t.parseText(m.value, hclsyntax.LexExpression, hclsyntax.ParseExpression)
		}
	}
	t.templates = t.templates && kind != "variable"
	return t.expression(m.value)
}

func (t translator) expression(expr hcl.Expression) hclsyntax.Expression {
	at := expr.Range()
	if !t.descend(expr) {
		return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: at}
	}
	if entries, diagnostics := hcl.ExprList(expr); !diagnostics.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at, OpenRange: at}
		for _, entry := range entries {
			tuple.Exprs = append(tuple.Exprs, t.expression(entry))
		}
		return tuple
	}
	if pairs, diagnostics := hcl.ExprMap(expr); !diagnostics.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at, OpenRange: at}
		for _, pair := range pairs {
			object.Items = append(object.Items,
				hclsyntax.ObjectConsItem{KeyExpr: t.expression(pair.Key), ValueExpr: t.expression(pair.Value)})
		}
		return object
	}
	if !t.templates || textOf(expr) == "" {
		return &hclsyntax.LiteralValueExpr{Val: plainValue(expr), SrcRange: at}
	}
	parsed := t.parseText(expr, hclsyntax.LexTemplate, hclsyntax.ParseTemplate)
	switch template := parsed.(type) { // escapes make the text shorter than its place in the file
	case *hclsyntax.TemplateExpr:
		template.SrcRange = at
	case *hclsyntax.TemplateWrapExpr:
		template.SrcRange = at
	}
	return parsed
}

// parseText parses what a string holds.
func (t translator) parseText(
	expr hcl.Expression,
	lex func([]byte, string, hcl.Pos) (hclsyntax.Tokens, hcl.Diagnostics),
	parse func([]byte, string, hcl.Pos) (hclsyntax.Expression, hcl.Diagnostics),
) hclsyntax.Expression {
	text, at := []byte(textOf(expr)), expr.Range()
	tokens, _ := lex(text, at.Filename, at.Start) // the parser reports these errors
	if t.fail(checkTokens(tokens)); t.failure != nil {
		return &hclsyntax.LiteralValueExpr{Val: cty.DynamicVal, SrcRange: at}
	}
	parsed, diagnostics := parse(text, at.Filename, at.Start)
	t.fail(remarkOf(diagnostics, at))
	return parsed
}
