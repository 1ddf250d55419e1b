package model

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Words of DynamoDB's API.
const (
	provisioned   = "PROVISIONED"
	payPerRequest = "PAY_PER_REQUEST"
	hashKey       = "HASH"
	rangeKey      = "RANGE"
)

// apiDocument reads the input of create-table, or the output of that or of
// describe-table. It passes over anything else.
func (r *reader) apiDocument(root *node) {
	n := r.as(object, cmp.Or(root.property("Table"), root.property("TableDescription")))
	if n == nil && cmp.Or(root.property("KeySchema"), root.property("AttributeDefinitions"), root.property("TableName")) != nil {
		n = root
	}
	switch {
	case n != nil:
		r.apiTable(n, r.text(n, "TableName"), dialect{throughput: r.capacityUnits})
	case root.parent != nil:
		r.fail(faultAt(root.line, "%s defines no table", root.label()).withHint(formatsHint))
	}
}

// apiTable reads a table whose keys are a KeySchema, typed by AttributeDefinitions.
func (r *reader) apiTable(n *node, name string, d dialect) {
	definition := schema.Table{Name: name}
	kinds := map[string]value.Kind{}
	definitions := r.required(list, n, "AttributeDefinitions")
	for _, entry := range r.entries(object, definitions) {
		a := r.attribute(entry)
		definition.Attributes = append(definition.Attributes, a)
		kinds[a.Name] = a.Kind
	}
	d.key = func(of *node) schema.Key { return r.keySchema(of, kinds) }
	table := r.table(n, definition, d)
	if table == nil {
		return
	}
	keys := table.KeyAttributes()
	for _, a := range table.Attributes {
		if !slices.Contains(keys, a) {
			r.warn(definitions, "%s: %s is in AttributeDefinitions but in no key, which DynamoDB refuses", table.Owner(nil), brief(quote.Name(a.Name)))
		}
	}
	r.add(n, Table{Definition: table})
}

// attribute reads an AttributeName with its AttributeType.
func (r *reader) attribute(n *node) schema.Attribute {
	return schema.Attribute{Name: r.text(n, "AttributeName"), Kind: r.kind(r.required(scalar, n, "AttributeType"))}
}

func (r *reader) kind(n *node) value.Kind {
	if n == nil {
		return value.KindMissing
	}
	kind, ok := value.ParseKind(n.text)
	if !ok {
		r.fail(faultAt(n.line, "%s is no type", brief(n.text)).withHint("a key's type is S (string), N (number) or B (binary)"))
	}
	return kind
}

func (r *reader) keySchema(of *node, kinds map[string]value.Kind) schema.Key {
	var partition, sort []schema.Attribute
	for _, entry := range r.entries(object, r.required(list, of, "KeySchema")) {
		name := r.text(entry, "AttributeName")
		kind, typed := kinds[name]
		if !typed {
			r.fail(faultAt(entry.line, "the key attribute %s is not in AttributeDefinitions", brief(quote.Name(name))))
		}
		a := schema.Attribute{Name: name, Kind: kind}
		if r.oneOf(r.required(scalar, entry, "KeyType"), hashKey, rangeKey) == hashKey {
			partition = append(partition, a)
		} else {
			sort = append(sort, a)
		}
	}
	return schema.Key{Attributes: slices.Concat(partition, sort), Partitions: len(partition)}
}
