package terraform

import (
	"slices"
	"strings"
)

// The types of resource that add to a table.
const (
	indexType  = "aws_dynamodb_global_secondary_index"
	targetType = "aws_appautoscaling_target"
)

// attachParts gives each table the indexes and autoscaling targets that are resources of their own.
func (s *session) attachParts() {
	if s.failure != nil {
		return
	}
	byName := map[string]*Table{}
	for i := range s.module.Tables {
		table := &s.module.Tables[i]
		byName[table.Properties.child("TableName").Text] = table
	}
	for _, b := range s.indexes {
		if name := b.required("table_name", ""); name != nil && b.attach(byName, name.Text) {
			b.separateIndex()
		}
	}
	for _, b := range s.targets {
		b.tolerantly(func() { b.target(byName) })
	}
}

func (b *block) attach(byName map[string]*Table, name string) bool {
	if b.table = byName[name]; b.table == nil {
		b.warn(remarkAt(b.at, "ignored %s, as its table %s is not defined here", b.path, name))
	}
	return b.table != nil
}

func (b *block) separateIndex() {
	b.askedArguments = append(b.askedArguments, "count", "for_each", "provider", "depends_on", "region")
	b.askedBlocks = append(b.askedBlocks, "lifecycle", "timeouts")
	b.within = "global_secondary_index."
	name := b.identify(b.required("index_name", "IndexName"))
	indexes := b.table.Properties.child("GlobalSecondaryIndexes")
	if name == nil || b.shown && slices.ContainsFunc(indexes.Children, func(index *Node) bool {
		return index.child("IndexName").Text == name.Text // a state has it in the table too
	}) {
		return
	}
	b.lose("the resource " + b.path)
	var attributes []*Node
	key := b.nested("key_schema", func(element *block) *Node {
		attribute := element.required("attribute_name", "AttributeName")
		attributes = append(attributes,
			element.node(Object, "", attribute, element.required("attribute_type", "AttributeType")))
		return element.node(Object, "", attribute, element.required("key_type", "KeyType"))
	})
	throughput := b.single("provisioned_throughput", func(units *block) *Node {
		return units.node(Object, "ProvisionedThroughput",
			units.text("read_capacity_units", "ReadCapacityUnits"),
			units.text("write_capacity_units", "WriteCapacityUnits"))
	})
	projection := b.single("projection", (*block).projection)
	if projection == nil || key == nil {
		b.fail(remarkAt(b.at, "%s needs a key_schema and a projection", b.path))
	}
	index := b.node(Object, "", name, b.node(List, "KeySchema", key...), projection, throughput, b.indexLimits(name))
	b.warnIgnored()
	if b.at.Filename != b.table.File {
		for _, n := range append(attributes, index) {
			n.moveTo(b.table.Properties.Line)
		}
	}
	indexes.Children = append(indexes.Children, index)
	declared := b.table.Properties.child("AttributeDefinitions")
	declared.Children = distinct(append(declared.Children, attributes...))
}

// target notes how far autoscaling may raise the capacity of a table or an index.
func (b *block) target(byName map[string]*Table) {
	dimension := b.text("scalable_dimension", "")
	if dimension == nil || !strings.HasPrefix(dimension.Text, "dynamodb:") {
		return
	}
	id := b.required("resource_id", "")
	if id == nil {
		return
	}
	most := b.units("max_capacity")
	name, index, _ := strings.Cut(strings.TrimPrefix(id.Text, "table/"), "/index/")
	if !b.attach(byName, name) {
		return
	}
	units := b.table.Scaled[index]
	if strings.HasSuffix(dimension.Text, ":ReadCapacityUnits") {
		units.Read = most
	} else {
		units.Write = most
	}
	b.table.Scaled[index] = units
}

// child returns an empty node if there is none of that name.
func (n *Node) child(name string) *Node {
	if i := slices.IndexFunc(n.Children, func(child *Node) bool { return child.Name == name }); i >= 0 {
		return n.Children[i]
	}
	return &Node{}
}

// moveTo gives a node a line of the table's file, which is the only one that later messages name.
func (n *Node) moveTo(line int) {
	n.Line = line
	for _, child := range n.Children {
		child.moveTo(line)
	}
}
