package terraform

import (
	"embed"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/keyql/keyql/internal/text/lazy"
)

// registryFiles say what well-known modules make of their inputs, as far as a table is concerned.
//
//go:embed registry/*.tf
var registryFiles embed.FS

// knownModules gives the files for each source, as the registry and as GitHub spell it.
var knownModules = map[string][]string{
	"terraform-aws-modules/dynamodb-table/aws":           {"dynamodb_table.tf"},
	"terraform-aws-modules/terraform-aws-dynamodb-table": {"dynamodb_table.tf"},
	"cloudposse/dynamodb/aws":                            {"label.tf", "cloudposse.tf"},
	"cloudposse/terraform-aws-dynamodb":                  {"label.tf", "cloudposse.tf"},
	"cloudposse/label/null":                              {"label.tf"},
	"cloudposse/terraform-null-label":                    {"label.tf"},
}

// aroundName matches what a source may have before and after a module's name.
var aroundName = lazy.Regexp(
	`^(git::)?(https://|ssh://)?(git@)?(github\.com|registry\.terraform\.io|registry\.opentofu\.org)[:/]` +
		`|(\.git)?(\?.*)?$`)

// loadRemote returns nil for a module that is not known.
func (s *session) loadRemote(source string, call *hclsyntax.Block) *config {
	name := aroundName().ReplaceAllString(strings.ToLower(source), "")
	if knownModules[name] == nil {
		// Each module of this publisher is named for the one service that it sets up.
		if !strings.HasPrefix(name, "terraform-aws-modules/") || strings.Contains(name, "dynamodb") {
			warning := remarkAt(call.TypeRange,
				"module %s is not followed, as it is not local, so any tables in it are left out", call.Labels[0])
			warning.Hint = "the output of terraform show -json has them"
			if s.options.Comparing && mayHaveTable(name, call) { // to pass over it would call any change to it safe
				s.fail(warning)
			}
			s.warn(warning)
		}
		return nil
	}
	if s.configs[name] == nil {
		var blocks hclsyntax.Blocks
		for _, file := range knownModules[name] {
			text, err := registryFiles.ReadFile("registry/" + file)
			s.abort(err)
			blocks = append(blocks, s.parse(text, "<"+file+">").Blocks...)
		}
		s.configure(name, blocks).registry = true
	}
	return s.configs[name]
}

// keyArgument matches the name of an argument that only a table's module would take.
var keyArgument = lazy.Regexp(`(hash|range|partition|sort)_key$|_secondary_index`)

// mayHaveTable reports whether a call of a module that cannot be read looks like that of a table's.
func mayHaveTable(source string, call *hclsyntax.Block) bool {
	for name := range call.Body.Attributes {
		if keyArgument().MatchString(name) {
			return true
		}
	}
	return strings.Contains(source, "dynamo") && !strings.Contains(source, "autoscal")
}

// registryLocal returns what a known module says of its table's resource, which may depend on its inputs.
func (e *evaluator) registryLocal(name string) string {
	r := e.evaluate(e.locals[name].Expr, nil)
	if !r.value.IsKnown() {
		e.fail(e.unresolved(e.caller.at, "the resource of the table of "+e.caller.path, r))
		return ""
	}
	return r.value.AsString()
}

// noteInputs notes what a known module is given and is not known to use, and its version.
func (b *block) noteInputs() {
	call := b.caller
	passed := []string{"source", "count", "for_each", "providers", "depends_on", "timeouts"}
	for _, a := range inOrder(call.body.Attributes) {
		if b.declared["var."+a.Name] != nil || slices.Contains(passed, a.Name) {
			continue
		}
		if r := call.evaluate(a.Expr, call.scope); !r.value.IsNull() {
			b.note(a.Name, r.canonical())
			if a.Name != "version" {
				b.warn(remarkAt(a.NameRange, "%s: ignored %s", call.path, a.Name))
			}
		}
	}
	if _, version, ok := strings.Cut(literal(call.body.Attributes["source"]), "?ref="); ok {
		b.note("version", Quote(version))
	}
}
