package model

import (
	"fmt"
	"strings"

	"github.com/keyql/keyql/internal/schema"
)

// tableType returns a resource's type if that is a table's, and otherwise "".
func tableType(resource *node) string {
	stated := strings.TrimSpace(resource.property("Type").textOrEmpty())
	for _, kind := range []string{plainTable, globalTable, simpleTable} {
		if strings.EqualFold(stated, kind) {
			return kind
		}
	}
	return ""
}

// policy reads a DeletionPolicy or an UpdateReplacePolicy.
func (r *reader) policy(resource *node, name string) string {
	stated := resource.property(name)
	if stated == nil {
		return ""
	}
	stated.visited = true
	if _, err := r.template.evaluate(stated); err != nil {
		r.warn(stated, "cannot resolve %s (%v), so it is taken to be Retain%s", name, err, advice(err))
		return "Retain"
	}
	found := r.as(scalar, stated)
	if found == nil {
		return ""
	}
	for _, policy := range []string{"Delete", "Retain", "RetainExceptOnCreate", "Snapshot"} {
		if strings.EqualFold(found.text, policy) {
			return policy
		}
	}
	r.warn(stated, "%s is no %s, so it is taken to be Retain", brief(found.text), name)
	return "Retain"
}

// resourceWarnings tells how a definition in a format differs from the resource that the table was read from.
func resourceWarnings(from schema.Resource, format string) (warnings []string) {
	if format != "cloudformation" {
		if from.DeletionPolicy != "" || from.UpdateReplacePolicy != "" {
			warnings = append(warnings, "left out the deletion policies of the resource "+brief(from.ID)+", which only AS CLOUDFORMATION writes")
		}
		return warnings
	}
	if from.Type != "" && from.Type != plainTable {
		warnings = append(warnings, fmt.Sprintf("%s was read as an %s and is written as an %s; changing the type in a deployed stack can delete the table",
			brief(from.ID), from.Type, plainTable))
	}
	if from.Unnamed {
		warnings = append(warnings, brief(from.ID)+" was read without a known TableName; deploying another name than the table has replaces the table")
	}
	return warnings
}
