package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/model/terraform"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// tableType returns a resource's type if that is a table's, and otherwise "".
func tableType(resource *node) string {
	stated := strings.TrimSpace(resource.property("Type").textOrEmpty())
	for _, kind := range []string{plainTable, globalTable, simpleTable, amplifyTable, adoptedAmplifyTable} {
		if strings.EqualFold(stated, kind) {
			return kind
		}
	}
	return ""
}

// policy reads a DeletionPolicy or an UpdateReplacePolicy.
func (r *reader) policy(resource *node, name string) (policy string) {
	if stated := resource.property(name); stated != nil {
		r.leniently(stated, "resource "+resource.label(), name, func() {
			policy = r.oneOf(r.as(scalar, stated), "Delete", "Retain", "RetainExceptOnCreate", "Snapshot")
		})
	}
	return policy
}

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
	if strings.Contains(text, dynamicReference) || r.template.variables != nil && variableStart().MatchString(text) {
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
	table := &r.model.Tables[len(r.model.Tables)-1].Definition
	from.Unkept = strings.Join(r.unkept, ", ")
	usual := []schema.Resource{
		{Type: plainTable, ID: logicalID(table.Name)},
		{Type: terraform.TableType, Label: resourceName(table.Name)},
		{Type: apiInput},
	}
	if !slices.Contains(usual, from) || r.lasting && from.Type != apiInput || len(table.Options.Replicas) > 0 {
		table.Options.Resource = from
	}
}

// FormatOf returns the format of Write's that a resource was read from, or "" for none.
func FormatOf(from schema.Resource) string {
	switch from.Type {
	case "":
		return ""
	case apiInput:
		return "json"
	case terraform.TableType:
		return "terraform"
	}
	return "cloudformation"
}

// unkept returns what a resource had, and no definition that is written from here has.
func unkept(from schema.Resource) string {
	switch {
	case from.Unkept != "":
		return from.Unkept
	case from.Type == simpleTable, from.Type == amplifyTable, from.Type == adoptedAmplifyTable:
		return "the type " + from.Type
	case from.Type == globalTable && from.Region == "":
		return "Replicas"
	case from.Unnamed && !from.GeneratedName:
		return "TableName"
	}
	return ""
}

// checkWriteBack refuses to write a table in the format that it was read from, unless it would be the same resource.
func checkWriteBack(table *schema.Definition, format string) error {
	from := table.Options.Resource
	if FormatOf(from) != format || unkept(from) == "" {
		return nil
	}
	return notTheSame(table, format, "it would lose "+unkept(from))
}

func notTheSame(table *schema.Definition, format, why string) error {
	index := "name"
	if globals := table.GlobalIndexes(); len(globals) == 1 {
		index = quote.Name(globals[0].Name)
	}
	return diag.New(diag.Unsupported, "%s cannot be written as the same resource: %s", table.Owner(nil), why).
		WithHint("change the definition where it stands; this prints an index to paste there:\n"+
			"SHOW CREATE INDEX %s ON %s AS %s;",
			index, quote.Name(table.Name), strings.ToUpper(format))
}

// resourceWarnings tells what a table had in the format that it was read from, and lacks in another.
func resourceWarnings(from schema.Resource, format string) (warnings []string) {
	origin := FormatOf(from)
	if origin == format {
		return nil
	}
	leftOut := func(what string) {
		warnings = append(warnings, "left out the "+what+" of the resource "+brief(cmp.Or(from.ID, from.Label))+
			", which only AS "+strings.ToUpper(origin)+" writes")
	}
	if from.DeletionPolicy != "" || from.UpdateReplacePolicy != "" {
		leftOut("deletion policies")
	}
	if from.PreventDestroy || from.IgnoreChanges != "" {
		leftOut("lifecycle")
	}
	if format != "" && from.Unkept != "" {
		warnings = append(warnings, "the file that the table was read from has more than is written here: "+from.Unkept)
	}
	return warnings
}
