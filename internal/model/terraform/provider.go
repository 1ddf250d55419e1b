package terraform

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Place is where a configuration or a state puts a table.
type Place struct {
	Provider    string // its name in the module that configures it; a state or a plan does not say
	Credentials string // what the provider's block says of the account; empty if there is no block
	Region      string // empty if it is left to the environment
	Unresolved  bool   // Region is an expression, as its value is not known
	Pinned      bool   // the resource states its own Region
}

const defaultProvider = "aws"

// providerName returns what resources call a provider's block, such as aws.west.
func providerName(provider *hclsyntax.Block) string {
	if alias := literal(provider.Body.Attributes["alias"]); alias != "" {
		return provider.Labels[0] + "." + alias
	}
	return provider.Labels[0]
}

// locate finds the table's provider and Region.
func (b *block) locate() (place Place) {
	var provider *block
	place.Provider, provider = b.provider(cmp.Or(b.table.Resource.Provider, defaultProvider))
	region, _ := b.argument("region")
	if place.Pinned = !region.value.IsNull(); place.Pinned {
		b.lose("region")
	}
	if provider != nil {
		profile, _ := provider.argument("profile")
		place.Credentials = profile.canonical() + " " + provider.canonicalBlocks("assume_role")
		if !place.Pinned {
			region, _ = provider.argument("region")
		}
	}
	switch v := region.value; {
	case v.IsNull():
	case v.IsKnown() && v.Type() == cty.String:
		place.Region = v.AsString()
	default:
		place.Region, place.Unresolved = region.canonical(), true
	}
	return place
}

// provider follows a provider's name up through the calls of modules. Its block is nil if none is written.
func (e *evaluator) provider(name string) (string, *block) {
	written := e.providers[name]
	// In a module, a block without a Region only stands for one that the caller passes.
	if written != nil && (e.caller == nil || written.Body.Attributes["region"] != nil) {
		return e.prefix + name, e.observe(written)
	}
	if e.caller == nil {
		return name, nil
	}
	return e.caller.provider(e.caller.passedAs(name))
}

// passedAs returns the provider that a call gives its module under a name.
func (b *block) passedAs(name string) string {
	providers := b.body.Attributes["providers"]
	if providers == nil {
		return name
	}
	pairs, _ := hcl.ExprMap(providers.Expr) // Terraform itself refuses anything but a map
	for _, pair := range pairs {
		inner, _ := b.reference(unwrapKey(pair.Key))
		if outer, ok := b.reference(pair.Value); ok && inner == name {
			return outer
		}
	}
	return name
}

func unwrapKey(key hcl.Expression) hcl.Expression {
	if wrapper, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
		return wrapper.Wrapped
	}
	return key
}

// shownPlace reads the Region from a table's values. Before version 6 of the provider, only the ARN has it.
func shownPlace(values hcl.Expression) Place {
	region := textOf(memberAt(values, "region"))
	if fields := strings.Split(textOf(memberAt(values, "arn")), ":"); region == "" && len(fields) > 3 {
		region = fields[3]
	}
	return Place{Region: region}
}
