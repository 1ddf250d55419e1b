package model

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/model/terraform"
	"github.com/keyql/keyql/internal/schema"
)

// lose notes what the table being read has in its file, and a definition written later would lack.
func (r *reader) lose(what ...string) {
	const most = 8 // one is enough to refuse, and the rest only explain
	for _, name := range what {
		if len(r.unkept) < most && !slices.Contains(r.unkept, name) {
			r.unkept = append(r.unkept, name)
		}
	}
}

// loseExpressions notes the properties whose values a template works out, and which may differ in a deployment.
func (r *reader) loseExpressions(properties ...*node) {
	for _, property := range properties {
		if property == nil {
			continue
		}
		for n := range property.all() {
			if r.isExpression(n) {
				r.lose("the expression in " + property.label())
				break
			}
		}
	}
}

func (r *reader) isExpression(n *node) bool {
	text := n.textOrEmpty()
	if strings.Contains(text, dynamicReference) || r.template.variables != nil && variableStart.MatchString(text) {
		return true
	}
	isCall := n.name == "Ref" && len(n.parent.children) == 1 || strings.HasPrefix(n.name, "Fn::")
	return isCall && !isOwnRegion(n.parent)
}

// keep gives the table that was just read the resource that it came from,
// unless that is the usual one, which is written anyway. One with replicas is always kept, as they may be lost later.
func (r *reader) keep(from schema.Resource) {
	if r.fault != nil {
		return
	}
	table := r.model.Tables[len(r.model.Tables)-1].Definition
	from.Unkept = strings.Join(r.unkept, ", ")
	usual := []schema.Resource{
		{Type: plainTable, ID: logicalID(table.Name)},
		{Type: terraform.TableType, Label: resourceName(table.Name)},
		{Type: apiInput},
	}
	if !slices.Contains(usual, from) || len(table.Options.Replicas) > 0 {
		table.Options.Resource = from
	}
}
