package terraform

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// The types of resource that add to a table.
const (
	indexType  = "aws_dynamodb_global_secondary_index"
	targetType = "aws_appautoscaling_target"
)

// settingTypes are the resources that set something on a table which is not modelled, with the argument that names it.
var settingTypes = map[string]string{
	"aws_dynamodb_kinesis_streaming_destination": "table_name",
	"aws_dynamodb_resource_policy":               "resource_arn",
	"aws_dynamodb_table_replica":                 "global_table_arn",
}

func isReadType(kind string) bool {
	return kind == TableType || kind == indexType || kind == targetType || settingTypes[kind] != ""
}

// part is one instance of a resource that adds to a table.
type part struct {
	*block
	kind    string
	address string
}

// tableList finds the tables that were read.
type tableList struct {
	byName map[string]*Table
	// byAddress also has the first table of each resource, and of each module.
	byAddress map[string]*Table
}

func (s *session) listTables() tableList {
	list := tableList{map[string]*Table{}, map[string]*Table{}}
	for i := range slices.Backward(s.module.Tables) {
		table := &s.module.Tables[i]
		list.byName[table.Properties.child("TableName").Text] = table
		module, _, _ := strings.Cut(table.Address, "."+TableType+".")
		for _, address := range []string{table.Address, module} {
			list.byAddress[address], list.byAddress[withoutLastKey(address)] = table, table
		}
	}
	return list
}

// attachParts gives each table the indexes and autoscaling targets that are resources of their own.
func (s *session) attachParts() {
	if s.failure != nil {
		return
	}
	tables := s.listTables()
	for _, p := range s.parts {
		switch p.kind {
		case indexType:
			if name := p.required("table_name", ""); name != nil && p.attach(tables.byName, name.Text) {
				p.separateIndex(p.address)
			}
		case targetType:
			p.target(tables.byName)
		default:
			p.setting(tables)
		}
	}
}

// setting notes a resource of the settingTypes on its table, so that a change in it can be seen.
func (p part) setting(tables tableList) {
	naming := settingTypes[p.kind]
	r, _ := p.argument(naming)
	var table *Table
	if v := r.value; v.IsKnown() && !v.IsNull() && v.Type() == cty.String {
		table = tables.byName[path.Base(v.AsString())] // an ARN ends in the name
	}
	for _, lacking := range r.lacks { // such as aws_dynamodb_table.main.arn
		owner := strings.TrimSuffix(lacking, path.Ext(lacking))
		table = cmp.Or(table, tables.byAddress[owner+lastKey().FindString(p.address)], tables.byAddress[owner])
	}
	if table == nil {
		return
	}
	texts := append(strings.FieldsFunc(table.Unmodelled[p.kind], func(c rune) bool { return c == '\n' }),
		p.canonical(naming, "count", "for_each", "depends_on"))
	slices.Sort(texts)
	table.Unmodelled[p.kind] = strings.Join(texts, "\n")
}

func (b *block) attach(byName map[string]*Table, name string) bool {
	if b.table = byName[name]; b.table == nil {
		b.warn(remarkAt(b.at, "ignored %s, as its table %s is not defined here", b.path, name))
	}
	return b.table != nil
}

func (b *block) separateIndex(address string) {
	b.askedArguments = append(b.askedArguments, "count", "for_each", "provider", "depends_on", "region")
	b.askedBlocks = append(b.askedBlocks, "lifecycle", "timeouts")
	b.within = "global_secondary_index."
	name := b.identify(b.required("index_name", "IndexName"))
	if name == nil {
		return
	}
	if b.shown { // the table lists it too, as it was before the plan
		b.table.removeIndex(name.Text)
	}
	b.table.IndexAddresses[name.Text] = address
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
	indexes := b.table.Properties.child("GlobalSecondaryIndexes")
	indexes.Children = append(indexes.Children, index)
	declared := b.table.Properties.child("AttributeDefinitions")
	declared.Children = distinct(append(declared.Children, attributes...))
}

// removeIndex removes a global index, if there is one of that name, and the attributes that no other key has.
func (t *Table) removeIndex(name string) {
	global, declared := t.Properties.child("GlobalSecondaryIndexes"), t.Properties.child("AttributeDefinitions")
	global.Children = slices.DeleteFunc(global.Children, func(ix *Node) bool {
		return ix.child("IndexName").Text == name
	})
	used := map[string]bool{}
	local := t.Properties.child("LocalSecondaryIndexes")
	for _, keyed := range slices.Concat([]*Node{t.Properties}, global.Children, local.Children) {
		for _, element := range keyed.child("KeySchema").Children {
			used[element.child("AttributeName").Text] = true
		}
	}
	declared.Children = slices.DeleteFunc(declared.Children, func(a *Node) bool {
		return !used[a.child("AttributeName").Text]
	})
}

// target notes how far autoscaling may raise the capacity of a table or an index.
func (b *block) target(byName map[string]*Table) {
	var dimension, id *Node
	b.tolerantly(func() { // it may be for another service, or for a table that is defined elsewhere
		dimension = b.text("scalable_dimension", "")
		if dimension != nil && strings.HasPrefix(dimension.Text, "dynamodb:") {
			id = b.required("resource_id", "")
		}
	})
	if id == nil {
		return
	}
	name, index, _ := strings.Cut(strings.TrimPrefix(id.Text, "table/"), "/index/")
	if !b.attach(byName, name) {
		return
	}
	var most int64
	b.leniently(func() { most = b.units("max_capacity") })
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
