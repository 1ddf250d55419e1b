package terraform

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// IsShown reports whether a text is the output of terraform show -json.
func IsShown(text []byte) bool {
	var top struct {
		Version string `json:"format_version"`
	}
	return bytes.Contains(text, []byte(`"format_version"`)) && json.Unmarshal(text, &top) == nil && top.Version != ""
}

// ReadShown reads the tables of a state, or those that a plan would leave. An error is as for Read.
func ReadShown(ctx context.Context, name string, text []byte, options Options) (*Module, error) {
	e := newEvaluator(ctx, options)
	e.shown = true
	if options.VarFiles != nil && !options.Comparing {
		e.warn(&Remark{File: name, Message: "ignored var_file, as a state or a plan has no variables left"})
	}
	root := e.parseJSON(text, name)
	values := memberAt(root, "planned_values")
	if values == absent {
		values = memberAt(root, "values")
	}
	if plainValue(memberAt(root, "errored")).RawEquals(cty.True) {
		e.fail(&Remark{File: name, Message: "the plan ended in an error, so it may lack tables"})
	}
	// The state of nothing has only its versions. Terraform's other commands print other things.
	if values == absent && slices.ContainsFunc(membersOf(root), func(m jsonMember) bool {
		return !strings.HasSuffix(m.name, "_version")
	}) {
		e.fail(&Remark{File: name, Message: "this is neither a state nor a plan", Hint: "use terraform show -json"})
	}
	changes := slices.DeleteFunc(entriesOf(memberAt(root, "resource_changes")), func(change hcl.Expression) bool {
		return !isShownPart(change)
	})
	for _, change := range changes {
		e.checkKnown(change)
	}
	e.shownModule(memberAt(values, "root_module"))
	if e.failure == nil {
		e.applyChanges(changes)
	}
	e.attachParts()
	return e.finish(ctx)
}

// isShownPart reports whether a resource, or a change to one, is a table or a part of one.
func isShownPart(resource hcl.Expression) bool {
	return textOf(memberAt(resource, "mode")) != "data" && memberAt(resource, "deposed") == absent &&
		isReadType(textOf(memberAt(resource, "type")))
}

// stated are the arguments and blocks that the provider does not compute, and that a table cannot do without.
var stated = []string{
	"attribute", "attribute_name", "attribute_type", "billing_mode", "deletion_protection_enabled", "enabled",
	"index_name", "key_type", "local_secondary_index", "name", "non_key_attributes", "projection_type", "range_key",
	"region_name", "replica", "stream_enabled", "table_class", "table_name", "type",
}

// checkKnown refuses a table or an index whose shape the plan does not know.
func (e *evaluator) checkKnown(change hcl.Expression) {
	kind, needed := textOf(memberAt(change, "type")), stated
	if kind != TableType && kind != indexType {
		return
	}
	if slices.Equal(actionsOf(change), []string{"update"}) { // a new table has these unknown if it has none
		needed = slices.Concat(stated, []string{"global_secondary_index", "ttl"})
	}
	var check func(name string, unknown hcl.Expression, depth int)
	check = func(name string, unknown hcl.Expression, depth int) {
		for _, entry := range entriesOf(unknown) {
			members := membersOf(entry)
			if members == nil && slices.Contains(needed, name) && plainValue(entry).RawEquals(cty.True) {
				e.fail(remarkAt(entry.Range(), "the plan does not know the %s of %s until it is applied",
					name, textOf(memberAt(change, "address"))))
			}
			for _, m := range members {
				if depth < maxDepth && !strings.HasPrefix(m.name, "tags") {
					check(m.name, m.value, depth+1)
				}
			}
		}
	}
	check("", memberAt(change, "change", "after_unknown"), 0)
}

func actionsOf(change hcl.Expression) (actions []string) {
	for _, action := range entriesOf(memberAt(change, "change", "actions")) {
		actions = append(actions, textOf(action))
	}
	return actions
}

// applyChanges notes what a plan does that its values do not show.
func (e *evaluator) applyChanges(changes []hcl.Expression) {
	tables := e.listTables()
	for _, change := range changes {
		address, actions := textOf(memberAt(change, "address")), actionsOf(change)
		kind := textOf(memberAt(change, "type"))
		if kind == TableType || kind == indexType {
			if earlier := textOf(memberAt(change, "previous_address")); earlier != "" {
				e.module.Moves[earlier] = address
			}
			if slices.Equal(actions, []string{"forget"}) {
				e.module.Released = append(e.module.Released, address)
			}
			if memberAt(change, "change", "importing") != absent {
				e.module.Imported = append(e.module.Imported, address)
			}
		}
		switch kind {
		case indexType: // the table still lists an index that the plan deletes
			before := memberAt(change, "change", "before")
			if table := tables.byName[textOf(memberAt(before, "table_name"))]; table != nil &&
				slices.Contains(actions, "delete") {
				table.removeIndex(textOf(memberAt(before, "index_name")))
			}
		case TableType:
			if table := tables.byAddress[address]; table != nil && table.Address == address {
				table.Replacement.Planned = slices.Contains(actions, "delete")
			}
		}
	}
}

func (e *evaluator) shownModule(module hcl.Expression) {
	for _, resource := range entriesOf(memberAt(module, "resources")) {
		text := func(name string) string { return textOf(memberAt(resource, name)) }
		kind, address := text("type"), text("address")
		e.refuseUnreadTable(kind, resource.Range())
		if !isShownPart(resource) || text("deposed_key") != "" {
			continue
		}
		written := &hclsyntax.Block{
			Type: "resource", Labels: []string{kind, text("name")}, TypeRange: resource.Range(),
			Body: translator{session: e.session}.body("resource", memberAt(resource, "values")),
		}
		dropUnset(written.Body)
		b := e.open(written, nil)
		b.path = address
		if e.add(written, b, address); kind == TableType && e.failure == nil {
			table := &e.module.Tables[len(e.module.Tables)-1]
			table.Place = shownPlace(memberAt(resource, "values"))
			table.Replacement.Tainted = plainValue(memberAt(resource, "tainted")).RawEquals(cty.True)
		}
	}
	for _, child := range entriesOf(memberAt(module, "child_modules")) {
		if e.failure == nil {
			e.shownModule(child)
		}
	}
}

// dropUnset removes what the provider has filled in: what it computes, and zeros for what is not set.
func dropUnset(body *hclsyntax.Body) {
	maps.DeleteFunc(body.Attributes, func(name string, a *hclsyntax.Attribute) bool {
		if slices.Contains([]string{"id", "arn", "region", "stream_arn", "stream_label", "tags_all"}, name) {
			return true
		}
		v := plainValue(a.Expr)
		return name != "enabled" && (v.IsNull() || v.Type() == cty.Number && v.AsBigFloat().Sign() == 0 ||
			v.RawEquals(cty.False) || v.RawEquals(cty.StringVal("")) || v.RawEquals(cty.EmptyTupleVal))
	})
	for _, nested := range body.Blocks {
		dropUnset(nested.Body)
		if nested.Type == "global_secondary_index" && slices.Contains(kindsIn(nested.Body), "key_schema") {
			delete(nested.Body.Attributes, "hash_key") // the provider gives a key in both ways
			delete(nested.Body.Attributes, "range_key")
		}
	}
}
