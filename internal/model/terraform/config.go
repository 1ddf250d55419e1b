package terraform

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// config is what the files of a module declare. Every call of the module shares it.
type config struct {
	declared  map[string]*hclsyntax.Block // by names such as var.stage, output.id and aws_dynamodb_table.main
	locals    hclsyntax.Attributes
	resources []*hclsyntax.Block // of the types that are read
	calls     []*hclsyntax.Block
	callees   map[string]*config          // by the call's name, if its source can be read
	refactors []*hclsyntax.Block          // moved, removed and import
	providers map[string]*hclsyntax.Block // by names such as aws.west
	others    map[string]*hclsyntax.Block // the resources that are no part of a table, by address
	registry  bool                        // it stands for a module of the registry
	loading   bool
	matters   bool // it, or a module that it calls, says something of a table
}

func newConfig() *config {
	return &config{
		declared: map[string]*hclsyntax.Block{}, locals: hclsyntax.Attributes{}, callees: map[string]*config{},
		providers: map[string]*hclsyntax.Block{}, others: map[string]*hclsyntax.Block{},
	}
}

// configure declares a module's blocks, and loads the modules that it calls.
func (s *session) configure(folder string, blocks hclsyntax.Blocks) *config {
	c := newConfig()
	s.configs[folder], c.loading = c, true
	for _, b := range blocks {
		s.declare(c, b)
	}
	for _, call := range c.calls {
		if callee := s.loadCallee(folder, call); callee != nil {
			c.callees[call.Labels[0]] = callee
			c.matters = c.matters || callee.matters
		}
	}
	c.loading = false
	return c
}

func (s *session) declare(c *config, b *hclsyntax.Block) {
	name := func(prefix string) {
		address := strings.Join(slices.Concat([]string{prefix}, b.Labels), ".")
		address = strings.TrimPrefix(address, ".")
		if c.declared[address] != nil {
			s.fail(remarkAt(b.TypeRange, "%s is declared twice", address))
		}
		c.declared[address] = b
	}
	switch {
	case b.Type == "resource" && len(b.Labels) != 2:
		s.fail(remarkAt(b.TypeRange, "a resource needs a type and a name"))
	case b.Type == "resource" && isRead(b):
		name("")
		c.resources, c.matters = append(c.resources, b), true
	case b.Type == "resource":
		s.declareOther(c, b)
	case b.Type == "variable":
		name("var")
	case b.Type == "output":
		name("output")
	case b.Type == "module" && len(b.Labels) != 1:
		s.fail(remarkAt(b.TypeRange, "a module needs a name"))
	case b.Type == "module":
		name("module")
		c.calls = append(c.calls, b)
	case b.Type == "locals":
		for _, local := range inOrder(b.Body.Attributes) {
			if c.locals[local.Name] != nil {
				s.fail(remarkAt(local.NameRange, "local.%s is defined twice", local.Name))
			}
			c.locals[local.Name] = local
		}
	case b.Type == "moved", b.Type == "removed", b.Type == "import":
		c.refactors = append(c.refactors, b)
		c.matters = c.matters || mayReleaseTable(b)
	case b.Type == "provider":
		if len(b.Labels) == 1 {
			c.providers[providerName(b)] = b
		}
		if slices.Contains(kindsIn(b.Body), "default_tags") {
			s.warn(remarkAt(b.TypeRange, "ignored the provider's default_tags"))
		}
	case !slices.Contains([]string{"terraform", "data", "check", "ephemeral", "action"}, b.Type):
		s.warn(remarkAt(b.TypeRange, "ignored %s, which is outside any resource", b.Type))
	}
}

// declareOther declares a resource that is no table, index or autoscaling target.
func (s *session) declareOther(c *config, b *hclsyntax.Block) {
	c.others[addressOf(b)] = b
	if settingTypes[b.Labels[0]] != "" {
		c.resources = append(c.resources, b)
	}
	s.refuseUnreadTable(b.Labels[0], b.TypeRange)
	if strings.Contains(b.Labels[0], "_dynamodb_") {
		s.warn(remarkAt(b.TypeRange, "ignored %s", strings.Join(b.Labels, ".")))
	}
}

// refuseUnreadTable ends a comparison at a table of the Cloud Control provider, lest any change to it pass as safe.
func (s *session) refuseUnreadTable(kind string, at hcl.Range) {
	if s.options.Comparing && (kind == "awscc_dynamodb_table" || kind == "awscc_dynamodb_global_table") {
		s.fail(remarkAt(at, "a table of the type %s cannot be compared", kind))
	}
}

// isRead reports whether a resource may be a table or a part of one.
func isRead(resource *hclsyntax.Block) bool {
	if resource.Labels[0] == targetType {
		return serviceOf(resource) == "" || serviceOf(resource) == "dynamodb"
	}
	return resource.Labels[0] == TableType || resource.Labels[0] == indexType
}

// serviceOf returns what an autoscaling target is for, or "" if that is an expression.
func serviceOf(target *hclsyntax.Block) string {
	return literal(target.Body.Attributes["service_namespace"])
}

func mayReleaseTable(b *hclsyntax.Block) bool {
	from := b.Body.Attributes["from"]
	if b.Type != "removed" || from == nil {
		return false
	}
	traversal, diagnostics := hcl.AbsTraversalForExpr(from.Expr)
	return diagnostics.HasErrors() || slices.Contains([]string{TableType, indexType, "module"}, traversal.RootName())
}

// literal returns the text of an argument that is a plain string, and otherwise "".
func literal(a *hclsyntax.Attribute) string {
	if a == nil {
		return ""
	}
	expr := a.Expr
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok && template.IsStringLiteral() {
		expr = template.Parts[0]
	}
	if plain, ok := expr.(*hclsyntax.LiteralValueExpr); ok && plain.Val.Type() == cty.String {
		return plain.Val.AsString()
	}
	return ""
}

// loadCallee returns nil for a module that cannot be read without a download.
func (s *session) loadCallee(folder string, call *hclsyntax.Block) *config {
	what, stated := "module "+call.Labels[0], call.Body.Attributes["source"]
	source := strings.ReplaceAll(literal(stated), `\`, "/")
	local := strings.HasPrefix(source+"/", "./") || strings.HasPrefix(source+"/", "../")
	if !local && !filepath.IsAbs(source) {
		return s.loadRemote(source, call)
	}
	if source = filepath.FromSlash(source); local {
		source = filepath.Join(folder, source)
	}
	target, ok := s.confine(source, "the source of "+what, stated.SrcRange)
	switch known := s.configs[target]; {
	case !ok || s.failure != nil:
		return nil
	case known != nil && known.loading:
		s.fail(remarkAt(stated.SrcRange, "%s leads back to a module that calls it, so the calls would never end", what))
		return nil
	case known != nil:
		return known
	case !Recognizes(target) || isConfiguration(filepath.Base(target)):
		s.fail(remarkAt(stated.SrcRange, "the source of %s is no folder with a .tf file", what))
		return nil
	}
	return s.loadFolder(target)
}

// override merges the blocks of override files into those with the same names.
func override(blocks, overrides hclsyntax.Blocks) {
	for _, over := range overrides {
		for _, b := range blocks {
			switch {
			case b.Type != over.Type || !slices.Equal(b.Labels, over.Labels):
			case b.Type == "locals":
				for name := range b.Body.Attributes {
					b.Body.Attributes[name] = cmp.Or(over.Body.Attributes[name], b.Body.Attributes[name])
				}
			case b.Type == "provider" && len(b.Labels) == 1 && providerName(b) != providerName(over):
			case len(b.Labels) > 0:
				mergeBody(b.Body, over.Body)
			}
		}
	}
}

// mergeBody replaces arguments, and all the nested blocks of a type. Only a lifecycle is merged in turn.
func mergeBody(body, over *hclsyntax.Body) {
	maps.Copy(body.Attributes, over.Attributes)
	replaced := kindsIn(over)
	body.Blocks = append(slices.DeleteFunc(body.Blocks, func(b *hclsyntax.Block) bool {
		for _, with := range over.Blocks {
			if b.Type == "lifecycle" && with.Type == b.Type {
				mergeBody(b.Body, with.Body)
				with.Body = b.Body
			}
		}
		return slices.Contains(replaced, kindOf(b))
	}), over.Blocks...)
}

func inOrder(attributes hclsyntax.Attributes) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(attributes), func(a, b *hclsyntax.Attribute) int {
		return cmp.Or(cmp.Compare(a.SrcRange.Start.Byte, b.SrcRange.Start.Byte), cmp.Compare(a.Name, b.Name))
	})
}
