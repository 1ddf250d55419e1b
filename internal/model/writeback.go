package model

import (
	"cmp"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/model/terraform"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// formatOf returns the format that a resource was read from, or "" for none.
func formatOf(from schema.Resource) string {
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
	case from.Type == simpleTable:
		return "the type " + simpleTable
	case from.Type == globalTable && from.Region == "":
		return "Replicas"
	case from.Unnamed && !from.GeneratedName:
		return "TableName"
	}
	return ""
}

// checkWriteBack refuses to write a table in the format that it was read from, unless it would be the same resource.
func checkWriteBack(table *schema.Table, format string) error {
	from := table.Options.Resource
	if formatOf(from) != format || unkept(from) == "" {
		return nil
	}
	return notTheSame(table, format, "it would lose "+unkept(from))
}

func notTheSame(table *schema.Table, format, why string) error {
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
	origin := formatOf(from)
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
