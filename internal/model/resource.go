package model

import (
	"strings"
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
	r.lose(name)
	r.warn(stated, "%s is no %s, so it is taken to be Retain", brief(found.text), name)
	return "Retain"
}
