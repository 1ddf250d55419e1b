package model

import (
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

func (r *reader) workbench(root *node) {
	d := dialect{key: r.workbenchKey, throughput: r.workbenchThroughput, throughputOptional: true}
	for _, n := range r.objects(root, "DataModel") {
		definition := schema.Definition{Name: r.text(n, "TableName"), Attributes: r.workbenchAttributes(n)}
		if table := r.table(n, definition, d); table != nil {
			r.add(n, Table{Definition: table, Items: r.sampleItems(n, table)})
		}
	}
	pass(root, "ModelName", "ModelMetadata")
	r.warnUnread(root)
}

func (r *reader) workbenchKey(of *node) schema.Key {
	n := r.required(object, of, "KeyAttributes")
	key := schema.Key{Attributes: []schema.Attribute{r.attribute(r.required(object, n, "PartitionKey"))}, Partitions: 1}
	if sort := r.optional(object, n, "SortKey"); sort != nil {
		key.Attributes = append(key.Attributes, r.attribute(sort))
	}
	// A misspelt SortKey would give another key, and merge the items that share it.
	if unknown := unvisited(n); len(unknown) > 0 {
		r.fail(faultAt(n.line, "KeyAttributes has %s, but takes only PartitionKey and SortKey", brief(unknown[0])))
	}
	return key
}

func (r *reader) workbenchThroughput(of *node, index *schema.Index) schema.Throughput {
	settings := r.optional(object, of, "ProvisionedCapacitySettings")
	defer r.warnUnread(settings)
	return r.capacityUnits(settings, index)
}

// workbenchAttributes returns the table's keys, then its other attributes, once each.
func (r *reader) workbenchAttributes(table *node) []schema.Attribute {
	attributes := r.workbenchKey(table).Attributes
	declared := map[string]bool{}
	for _, a := range attributes {
		declared[a.Name] = true
	}
	for _, entry := range r.objects(table, "NonKeyAttributes") {
		// NULL is a type to Workbench, but none that a statement can declare.
		if a := r.attribute(entry); !declared[a.Name] && a.Name != "" && a.Kind != value.KindNull {
			attributes = append(attributes, a)
			declared[a.Name] = true
		}
	}
	return attributes
}

// sampleItems returns the items of the table and of its facets, which often repeat them.
func (r *reader) sampleItems(n *node, table *schema.Table) []value.Item {
	entries := r.tableData(n)
	for _, facet := range r.objects(n, "TableFacets") {
		entries = append(entries, r.tableData(facet)...)
	}
	var items []value.Item
	positions := make(map[value.Item]int, len(entries))
	for _, entry := range entries {
		item, ok := r.sampleItem(entry, table)
		if !ok {
			continue
		}
		key := table.Key.Of(item)
		switch i, taken := positions[key]; {
		case !taken:
			positions[key] = len(items)
			items = append(items, item)
		case items[i] != item:
			r.warn(entry, "%s: this item replaces an earlier one with the key %.200s", table.Owner(nil), key)
			items[i] = item
		}
	}
	return items
}

// tableData returns the sample items of a table or a facet, whatever their shapes.
func (r *reader) tableData(n *node) []*node {
	if data := r.optional(list, n, "TableData"); data != nil {
		return slices.Clone(data.children)
	}
	return nil
}
