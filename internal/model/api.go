package model

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// apiInput stands for the type of resource of a table that was read from the input of create-table.
const apiInput = "create-table"

// apiDocument reads the input of create-table, or the output of that or of
// describe-table. It passes over anything else.
func (r *reader) apiDocument(root *node) {
	n := r.as(object, cmp.Or(root.property("Table"), root.property("TableDescription")))
	if n == nil &&
		cmp.Or(root.property("KeySchema"), root.property("AttributeDefinitions"), root.property("TableName")) != nil {
		n = root
	}
	switch {
	case isUpdateTable(root):
		r.fail(faultAt(root.line, "this is the input of update-table, which changes a table but does not define one").
			withHint("import the output of describe-table, then change the table with ALTER TABLE or CREATE " +
				"GLOBAL INDEX"))
	case n != nil:
		r.model.Format = JSON
		r.beginTable()
		r.apiTable(n, r.text(n, "TableName"), dialect{throughput: r.capacityUnits})
		r.endTable()
		if n == root && n.property("TableStatus") == nil { // and so no description
			r.keep(schema.Resource{Type: apiInput})
		}
		if n != root {
			pass(root, "ResponseMetadata", "$metadata") // the SDKs add these
			r.warnUnread(root)
		}
	case root.parent != nil:
		r.fail(faultAt(root.line, "%s defines no table", root.label()).withHint(formatsHint))
	}
}

func isUpdateTable(n *node) bool {
	has := func(name string) bool { return n.property(name) != nil }
	if has("KeySchema") {
		return false
	}
	changes := []string{
		"ProvisionedThroughput", "BillingMode", "StreamSpecification", "SSESpecification", "TableClass",
		"DeletionProtectionEnabled",
	}
	return has("GlobalSecondaryIndexUpdates") || has("ReplicaUpdates") ||
		has("TableName") && !has("AttributeDefinitions") && slices.ContainsFunc(changes, has)
}

// apiTable reads a table whose keys are a KeySchema, typed by AttributeDefinitions.
func (r *reader) apiTable(n *node, name string, d dialect) {
	definition := schema.Definition{Name: name}
	definitions := r.required(list, n, "AttributeDefinitions")
	for _, entry := range r.entries(object, definitions) {
		definition.Attributes = append(definition.Attributes, r.attribute(entry))
	}
	d.key = func(of *node) schema.Key { return r.keySchema(of, definition.Attributes) }
	table := r.table(n, definition, d)
	if table == nil {
		return
	}
	keys := table.KeyAttributes()
	for _, a := range table.Attributes {
		if !slices.Contains(keys, a) {
			r.flaw("the attribute %s is declared, but is in no key", brief(quote.Name(a.Name)))
			r.warn(definitions, "%s: %s is in AttributeDefinitions but in no key, which DynamoDB refuses",
				table.Owner(nil), brief(quote.Name(a.Name)))
		}
	}
	r.add(n, Table{Definition: table.Definition})
}

// attribute reads an AttributeName with its AttributeType.
func (r *reader) attribute(n *node) schema.Attribute {
	defer r.warnUnread(n)
	return schema.Attribute{Name: r.text(n, "AttributeName"), Kind: r.kind(r.required(scalar, n, "AttributeType"))}
}

func (r *reader) kind(n *node) value.Kind {
	if n == nil {
		return value.KindMissing
	}
	kind, ok := value.ParseKind(n.text)
	if !ok {
		r.fail(faultAt(n.line, "%s is no type", brief(n.text)).
			withHint("a key's type is S (string), N (number) or B (binary)"))
	}
	return kind
}

func (r *reader) keySchema(of *node, attributes []schema.Attribute) schema.Key {
	var elements []awsform.KeyElement
	for _, entry := range r.entries(object, r.required(list, of, "KeySchema")) {
		name := r.text(entry, "AttributeName")
		if schema.KindOf(attributes, name) == value.KindMissing {
			r.fail(faultAt(entry.line, "the key attribute %s is not in AttributeDefinitions", brief(quote.Name(name))))
		}
		keyType := r.oneOf(r.required(scalar, entry, "KeyType"), awsform.HashKey, awsform.RangeKey)
		r.warnUnread(entry)
		elements = append(elements, awsform.KeyElement{AttributeName: name, KeyType: keyType})
	}
	return awsform.Key(elements, attributes)
}
