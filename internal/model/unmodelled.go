package model

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// noteUnmodelled keeps a property that Definition does not hold, if a table is being read.
func (r *reader) noteUnmodelled(owner, property *node) {
	if r.unmodelled == nil || property == nil {
		return
	}
	name := r.scope
	if !slices.Contains([]string{"", "Properties", "Table", "TableDescription"}, owner.readAs) {
		name += brief(owner.readAs) + "."
	}
	name += brief(property.name)
	r.withSymbols(func() { r.unmodelled[name] = append(r.unmodelled[name], r.canonical(property)) })
}

// enterScope makes the names of unmodelled properties start with that of an index or a replica.
func (r *reader) enterScope(name string) (leave func()) {
	outer := r.scope
	r.scope += brief(name) + "."
	return func() { r.scope = outer }
}

// beginTable starts the notes on a table.
func (r *reader) beginTable() { r.unkept, r.unmodelled = nil, map[string][]string{} }

// endTable gives the table that was just read its unmodelled properties, and returns it, or nil after a fault.
func (r *reader) endTable() *Table {
	noted := r.unmodelled
	r.unmodelled = nil
	if r.fault != nil {
		return nil
	}
	table := &r.model.Tables[len(r.model.Tables)-1]
	if len(noted) > 0 {
		table.Unmodelled = make(map[string]string, len(noted))
	}
	for name, texts := range noted { // the entries of a list may each have one
		slices.Sort(texts)
		table.Unmodelled[name] = strings.Join(slices.Compact(texts), " ")
	}
	return table
}

// canonical spells a value the same whatever its syntax, and whatever the order of its members and entries.
func (r *reader) canonical(n *node) string {
	if t := r.template; t != nil {
		defer t.leave()
		if err := t.enter(); err != nil {
			r.failIfComparing(n, n.label(), err)
			return ""
		}
		if found, err := t.evaluate(n); err == nil {
			n = found
		} else if isUnknown(err) {
			r.failIfComparing(n, n.label(), err)
		}
	}
	switch n.shape {
	case null:
		return ""
	case scalar:
		if strings.EqualFold(n.text, "true") || strings.EqualFold(n.text, "false") {
			return strings.ToLower(n.text)
		}
		return strconv.Quote(n.text)
	}
	var parts []string
	for _, child := range n.children {
		switch text := r.canonical(child); {
		case text == "":
		case n.shape == object:
			parts = append(parts, strconv.Quote(child.name)+":"+text)
		default:
			parts = append(parts, text)
		}
	}
	if !strings.HasPrefix(n.name, "Fn::") { // the order of a function's arguments counts
		slices.Sort(parts)
	}
	if n.shape == object {
		return "{" + strings.Join(parts, ",") + "}"
	}
	return "[" + strings.Join(parts, ",") + "]"
}

// cdkReplica is the type of resource by which the CDK gives a plain table a replica.
const cdkReplica = "Custom::DynamoDBReplica"

// noteReplica notes such a resource on its table. The tables are given by each text that stands for one.
func (r *reader) noteReplica(resource *node, tables map[string]int) {
	properties := resource.property("Properties")
	name := properties.property("TableName")
	i, ok := tables[cmp.Or(name.textOrEmpty(), symbolOf(name.member("Ref").textOrEmpty()))]
	if !ok {
		return
	}
	table := &r.model.Tables[i]
	if table.Unmodelled == nil {
		table.Unmodelled = map[string]string{}
	}
	table.Unmodelled["the replica in "+brief(properties.property("Region").textOrEmpty())] = resource.name
}
