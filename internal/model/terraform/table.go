package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/gocty"
)

// resource adds a table for each instance of an aws_dynamodb_table.
func (e *evaluator) resource(written *hclsyntax.Block) {
	root := &block{evaluator: e, report: e.fail}
	address := strings.Join(written.Labels, ".")
	whole := root.inner(written, address, nil)
	instances := whole.instances()
	if len(instances) == 0 {
		e.warn(remarkAt(whole.at, "%s is left out, as its count or for_each makes none", address))
	}
	for _, each := range instances {
		table := root.inner(written, address, each.scope)
		if e.failure != nil {
			return
		}
		table.within, table.table = "", &Table{
			File: table.at.Filename, Address: e.prefix + address + each.key, Resource: Resource{Label: written.Labels[1]},
			Warm: map[string]Units{},
		}
		table.table.Properties = table.properties(written.Labels[1] + each.suffix)
		e.module.Tables = append(e.module.Tables, *table.table)
	}
}

type instance struct {
	scope  scope
	suffix string // tells it from the others
	key    string // as its address ends
}

func (b *block) instances() []instance {
	var instances []instance
	switch counted, iterated := b.body.Attributes["count"] != nil, b.body.Attributes["for_each"] != nil; {
	case counted && iterated:
		b.fail(remarkAt(b.at, "%s has both count and for_each", b.path))
	case counted:
		for i := range b.count() {
			index := cty.NumberIntVal(int64(i))
			count := result{value: cty.ObjectVal(map[string]cty.Value{"index": index})}
			instances = append(instances, instance{scope{"count": count}, suffixOf(index), keyOf(index)})
		}
	case iterated:
		for _, each := range b.forEach() {
			key := each.value.GetAttr("key")
			instances = append(instances, instance{scope{"each": each}, suffixOf(key), keyOf(key)})
		}
	default:
		instances = []instance{{}}
	}
	return instances
}

// keyOf spells an instance's key as an address does.
func keyOf(key cty.Value) string {
	if key.Type() == cty.Number && !key.IsNull() {
		return "[" + key.AsBigFloat().Text('f', -1) + "]"
	}
	return "[" + canonicalValue(key) + "]"
}

func suffixOf(key cty.Value) string {
	text, err := convert.Convert(key, cty.String)
	if err != nil || text.IsNull() {
		return ""
	}
	return "_" + text.AsString()
}

func (b *block) count() int {
	r, at := b.argument("count")
	if r.bad == nil && !r.value.IsKnown() { // a count is most often a switch
		b.assume(b.unresolved(at, "count of "+b.path, r), "it is taken to be 1")
		return 1
	}
	v, ok := b.convert("count of "+b.path, r, at, cty.Number)
	if !ok {
		return 1
	}
	var count int
	if err := gocty.FromCtyValue(v, &count); err != nil || count < 0 || count > maxBlocks {
		b.fail(remarkAt(at, "count must be a whole number from 0 to %d", maxBlocks))
		return 0
	}
	return count
}

func (b *block) properties(fallbackName string) *Node {
	b.leniently(b.deployment)
	hash := b.required("hash_key", "AttributeName")
	properties := []*Node{
		b.tableName(fallbackName),
		b.node(List, "AttributeDefinitions", distinct(b.nested("attribute", (*block).attribute))...),
		b.node(List, "KeySchema", b.keyElement(hash, "HASH"),
			b.keyElement(b.text("range_key", "AttributeName"), "RANGE")),
		b.text("billing_mode", "BillingMode"),
		b.throughput(),
		b.node(List, "GlobalSecondaryIndexes", b.nested("global_secondary_index", (*block).globalIndex)...),
		b.node(List, "LocalSecondaryIndexes", b.nested("local_secondary_index", func(index *block) *Node {
			return index.localIndex(hash)
		})...),
	}
	b.leniently(func() { properties = append(properties, b.options()...) })
	b.leniently(func() { b.warm("") })
	b.warnIgnored()
	return b.node(Object, "", properties...)
}

// tableName falls back on the resource's own name, since a table's so often depends on the deployment.
func (b *block) tableName(fallback string) *Node {
	if r, at := b.argument("name"); r.bad == nil && !r.value.IsKnown() {
		b.lose("the expression in name")
		b.assume(b.unresolved(at, "name", r), "the table is called "+fallback)
		return b.scalar("TableName", fallback)
	}
	return b.required("name", "TableName")
}

func (b *block) attribute() *Node {
	return b.node(Object, "", b.required("name", "AttributeName"), b.required("type", "AttributeType"))
}

// distinct drops repeated attributes, which the provider holds in a set.
func distinct(attributes []*Node) []*Node {
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(attributes, func(a *Node) bool {
		var pair [2]string
		for i, child := range a.Children {
			pair[i] = child.Text
		}
		repeated := seen[pair]
		seen[pair] = true
		return repeated
	})
}

func (b *block) keyElement(name *Node, keyType string) *Node {
	if name == nil {
		return nil
	}
	element := b.node(Object, "", name, b.scalar("KeyType", keyType))
	element.Line = name.Line
	return element
}

func (b *block) throughput() *Node {
	read, write := b.text("read_capacity", "ReadCapacityUnits"), b.text("write_capacity", "WriteCapacityUnits")
	if read == nil && write == nil {
		return nil
	}
	return b.node(Object, "ProvisionedThroughput", read, write)
}

func (b *block) globalIndex() *Node {
	name := b.identify(b.required("name", "IndexName"))
	hash, sort := b.text("hash_key", "AttributeName"), b.text("range_key", "AttributeName")
	key := b.nested("key_schema", func(element *block) *Node {
		return element.node(Object, "", element.required("attribute_name", "AttributeName"),
			element.required("key_type", "KeyType"))
	})
	switch {
	case key != nil && (hash != nil || sort != nil):
		b.fail(remarkAt(b.at, "%s has key_schema, so it cannot have hash_key or range_key", b.path))
	case key == nil && hash == nil:
		b.fail(remarkAt(b.at, "%s has no hash_key and no key_schema", b.path))
	case key == nil:
		key = []*Node{b.keyElement(hash, "HASH"), b.keyElement(sort, "RANGE")}
	case len(key) == 1 || len(key) == 2 && slices.ContainsFunc(key, isSortKey):
		b.table.Resource.KeySchemaBlocks = true
	}
	return b.node(Object, "", name, b.node(List, "KeySchema", key...), b.projection(), b.throughput(),
		b.indexLimits(name))
}

// indexLimits notes a global index's warm throughput, and returns its maximum.
func (b *block) indexLimits(name *Node) (maximum *Node) {
	if name != nil {
		b.leniently(func() {
			b.warm(name.Text)
			maximum = b.single("on_demand_throughput", (*block).maximum)
		})
	}
	return maximum
}

func isSortKey(element *Node) bool {
	return slices.ContainsFunc(element.Children, func(n *Node) bool { return n.Name == "KeyType" && n.Text == "RANGE" })
}

func (b *block) localIndex(tableHash *Node) *Node {
	name := b.identify(b.required("name", "IndexName"))
	key := b.node(List, "KeySchema", b.keyElement(tableHash, "HASH"),
		b.keyElement(b.required("range_key", "AttributeName"), "RANGE"))
	return b.node(Object, "", name, key, b.projection())
}

func (b *block) projection() *Node {
	return b.node(Object, "Projection", b.required("projection_type", "ProjectionType"),
		b.texts("non_key_attributes", "NonKeyAttributes"))
}
