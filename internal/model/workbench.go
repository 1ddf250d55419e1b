package model

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/itemjson"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/jsontext"
	"github.com/keyql/keyql/value"
)

func (r *reader) workbench(root *node) {
	d := dialect{key: r.workbenchKey, throughput: r.workbenchThroughput, throughputOptional: true}
	for _, n := range r.objects(root, "DataModel") {
		definition := schema.Definition{Name: r.text(n, "TableName"), Attributes: r.workbenchAttributes(n)}
		if table := r.table(n, definition, d); table != nil {
			r.add(n, Table{Definition: table.Definition, Items: r.sampleItems(n, &table.Definition)})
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
func (r *reader) sampleItems(n *node, table *schema.Definition) []value.Item {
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

// sampleItem reads one item of a Workbench model, which is sometimes not quite DynamoDB JSON.
// It returns false, with a warning, for one whose meaning is not plain.
func (r *reader) sampleItem(n *node, table *schema.Definition) (value.Item, bool) {
	if n.shape != object {
		r.warn(n, "%s: skipped a sample item that is %s", table.Owner(nil), n.shape)
		return "", false
	}
	if n.text == "" {
		r.fail(faultAt(n.line, "a model with items must be JSON, as NoSQL Workbench saves it"))
		return "", false
	}
	item, flaw := itemjson.ParseTypedItem(n.text)
	if flaw == nil {
		flaw = table.CheckItem("", item)
	}
	if flaw == nil {
		return item, true
	}
	item, err := mendedItem(n, table)
	if err != nil {
		r.warn(n, "%s: skipped a sample item: %s", table.Owner(nil), messageOf(err))
		return "", false
	}
	r.warn(n, "%s: mended the sample item %.200s: %s", table.Owner(nil), table.Key.Of(item), messageOf(flaw))
	return item, true
}

func mendedItem(n *node, table *schema.Definition) (value.Item, error) {
	plain, err := itemjson.ParseValue(string(appendJSON(nil, n)))
	if err != nil {
		return "", err
	}
	item, err := itemjson.FromTyped(typedMembers(plain.Item()))
	if err != nil {
		return "", err
	}
	// An empty cell under an index's key means that the item is not in that index.
	indexKeys := schema.Names(table.KeyAttributes())
	var kept []value.Attribute
	for name, v := range item.All() {
		if v != value.String("") || !slices.Contains(indexKeys, name) {
			kept = append(kept, value.Attribute{Name: name, Value: v})
		}
	}
	item = value.NewItem(kept...)
	return item, table.CheckItem("", item)
}

// appendJSON writes a JSON node again, without the members that were given twice alike.
func appendJSON(dst []byte, n *node) []byte {
	switch {
	case n.shape == null:
		return append(dst, "null"...)
	case n.shape == scalar && n.quoted:
		return jsontext.AppendString(dst, n.text)
	case n.shape == scalar:
		return append(dst, n.text...)
	}
	dst = append(dst, n.text[0])
	for i, child := range n.children {
		if i > 0 {
			dst = append(dst, ',')
		}
		if n.shape == object {
			dst = append(jsontext.AppendString(dst, child.name), ':')
		}
		dst = appendJSON(dst, child)
	}
	return append(dst, n.text[len(n.text)-1])
}

func typedMembers(members value.Item) value.Item {
	var attributes []value.Attribute
	for name, v := range members.All() {
		attributes = append(attributes, value.Attribute{Name: name, Value: typed(v)})
	}
	return value.NewItem(attributes...)
}

// typed gives a type to each value that was written as plain JSON.
func typed(v value.Value) value.Value {
	code, content := typeTag(v)
	switch {
	case code == "M" && content.Kind() == value.KindMap:
		content = value.Map(typedMembers(content.Item()))
	case code == "L" && content.Kind() == value.KindList:
		var elements []value.Value
		for element := range content.Elements() {
			elements = append(elements, typed(element))
		}
		content = value.List(elements...)
	case code == "BOOL" && (content == value.String("true") || content == value.String("false")):
		content = value.Bool(content.Text() == "true")
	case code == "NULL" && (content.Kind() == value.KindNull || content == value.String("true")):
		content = value.Bool(true)
	}
	return value.Map(value.NewItem(value.Attribute{Name: code, Value: content}))
}

// typeTag takes {"S": "a"} apart, and gives a plain value the tag of its own kind.
func typeTag(v value.Value) (code string, content value.Value) {
	if v.Kind() == value.KindMap {
		var names []string
		for name, member := range v.Item().All() {
			names, content = append(names, name), member
		}
		if len(names) == 1 && names[0] == strings.ToUpper(names[0]) &&
			itemjson.KindOfCode(names[0]) != value.KindMissing {
			return names[0], content
		}
	}
	return v.Kind().Code(), v
}
