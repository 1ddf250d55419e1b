package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// resource reads each instance of a resource.
func (e *evaluator) resource(written *hclsyntax.Block) {
	instances, bad := e.instances(written)
	address := e.prefix + addressOf(written)
	switch kind := written.Labels[0]; {
	case bad != nil && settingTypes[kind] != "": // a warning has said that it is ignored
	case bad != nil && kind == targetType && (!e.options.Comparing || serviceOf(written) == ""):
		e.warn(&Remark{File: bad.File, Line: bad.Line, Message: "left out autoscaling: " + bad.Message, Hint: bad.Hint})
	case bad != nil:
		e.fail(bad)
	case kind == TableType && e.registry && len(instances) > 0:
		address = e.prefix + TableType + "." + e.registryLocal("resource_label")
	case kind == TableType && len(instances) == 0 && !e.options.Comparing:
		if e.registry {
			address = "the table of " + e.caller.path
		}
		e.warn(remarkAt(e.place(written.TypeRange), "%s is left out, as its count or for_each makes none", address))
	}
	for _, each := range instances {
		b := e.open(written, each.scope)
		if e.registry {
			b.path = e.caller.path
		}
		e.add(written, b, address+each.suffix())
	}
}

// add reads a table at once, and keeps a part of one until all the tables are known.
func (e *evaluator) add(written *hclsyntax.Block, b *block, address string) {
	switch kind := written.Labels[0]; {
	case e.failure != nil:
	case kind != TableType:
		e.parts = append(e.parts, part{b, kind, address})
	case len(e.module.Tables) == maxTables:
		e.fail(remarkAt(b.at, "there are more than %d tables", maxTables))
	default:
		b.table = &Table{
			File: b.at.Filename, Address: address, Resource: Resource{Label: written.Labels[1]},
			Unmodelled: map[string]string{}, IndexAddresses: map[string]string{},
			Warm: map[string]Units{}, Scaled: map[string]Units{},
		}
		if strings.HasPrefix(address, "module.") || e.shown && address != addressOf(written) {
			b.lose("its address")
		}
		b.table.Properties = b.properties()
		if e.registry {
			b.table.Resource.IgnoreChanges = e.registryLocal("ignore_changes")
			b.noteInputs()
		}
		e.module.Tables = append(e.module.Tables, *b.table)
		e.work = max(0, e.work-tableWork)
	}
}

func (b *block) properties() *Node {
	b.leniently(b.deployment)
	b.table.Place = b.locate()
	hash := b.required("hash_key", "AttributeName")
	properties := []*Node{
		b.required("name", "TableName"),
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
	b.leniently(func() { properties = append(properties, b.tableOptions()...) })
	b.leniently(func() { b.warm("") })
	b.warnIgnored()
	return b.node(Object, "", properties...)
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
