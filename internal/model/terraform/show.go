package terraform

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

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
	root := e.parseJSON(text, name)
	values := memberAt(root, "planned_values")
	if values == absent {
		values = memberAt(root, "values")
	}
	if plainValue(memberAt(root, "errored")).RawEquals(cty.True) {
		e.fail(&Remark{File: name, Message: "the plan ended in an error, so it may lack tables"})
	}
	for _, change := range entriesOf(memberAt(root, "resource_changes")) {
		e.shownChange(change)
	}
	e.shownModule(memberAt(values, "root_module"))
	e.attachParts()
	return e.finish(ctx)
}

// shownChange notes a plan's moves, and refuses a table whose shape the plan does not know.
func (e *evaluator) shownChange(change hcl.Expression) {
	if textOf(memberAt(change, "type")) != TableType || textOf(memberAt(change, "mode")) != "managed" {
		return
	}
	address := textOf(memberAt(change, "address"))
	if earlier := textOf(memberAt(change, "previous_address")); earlier != "" {
		e.module.Moves[earlier] = address
	}
	if actions := entriesOf(memberAt(change, "change", "actions")); len(actions) == 1 && textOf(actions[0]) == "forget" {
		e.module.Released = append(e.module.Released, address)
	}
	for _, m := range membersOf(memberAt(change, "change", "after_unknown")) {
		needed := []string{"name", "hash_key", "range_key", "billing_mode", "attribute", "local_secondary_index"}
		if slices.Contains(needed, m.name) && plainValue(m.value).RawEquals(cty.True) {
			e.fail(remarkAt(m.at, "the plan does not know the %s of %s until it is applied", m.name, address))
		}
	}
}

func (e *evaluator) shownModule(module hcl.Expression) {
	for _, resource := range entriesOf(memberAt(module, "resources")) {
		text := func(name string) string { return textOf(memberAt(resource, name)) }
		kind, address := text("type"), text("address")
		if text("mode") != "managed" || text("deposed_key") != "" ||
			!slices.Contains([]string{TableType, indexType, targetType}, kind) {
			continue
		}
		written := &hclsyntax.Block{
			Type: "resource", Labels: []string{kind, text("name")}, TypeRange: resource.Range(),
			Body: translator{session: e.session}.body("resource", memberAt(resource, "values")),
		}
		dropUnset(written.Body)
		b := e.open(written, nil)
		b.path = address
		e.add(written, b, address)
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
		if slices.Contains([]string{"id", "arn", "stream_arn", "stream_label", "tags_all"}, name) {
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
