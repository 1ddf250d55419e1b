package model

import (
	"strings"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// The types of resource that are tables.
const (
	plainTable  = "AWS::DynamoDB::Table"
	globalTable = "AWS::DynamoDB::GlobalTable"
	simpleTable = "AWS::Serverless::SimpleTable"
)

func (r *reader) cloudFormation(root *node) {
	// The resources are read before functions are, since a resource may be called Ref.
	if resources := r.optional(object, root, "Resources"); resources != nil {
		r.template = newTemplate(root)
		for _, resource := range resources.children {
			r.resource(resource)
		}
	}
	if len(r.model.Tables) == 0 {
		r.fail(faultAt(0, "the template creates no table").withHint("%s", strings.Join(append(r.model.Warnings,
			"a table is a resource of the type "+plainTable+", "+globalTable+" or "+simpleTable), "\n")))
	}
}

func (r *reader) resource(n *node) {
	kind := n.property("Type")
	switch {
	case strings.HasPrefix(n.name, "Fn::"):
		r.warn(n, "%s is not expanded, so any tables in it are left out", n.label())
	case kind == nil:
	case strings.EqualFold(kind.text, plainTable) && r.created(n):
		properties := r.required(object, n, "Properties")
		r.apiTable(properties, r.tableName(n, properties), dialect{throughput: r.capacityUnits})
	case strings.EqualFold(kind.text, globalTable) && r.created(n):
		properties := r.required(object, n, "Properties")
		r.apiTable(properties, r.tableName(n, properties), r.globalTableDialect(properties))
	case strings.EqualFold(kind.text, simpleTable) && r.created(n):
		r.simpleTable(n)
	}
}

// created reports whether a stack with default parameters has the resource.
func (r *reader) created(resource *node) bool {
	condition := r.optional(scalar, resource, "Condition")
	if condition == nil {
		return true
	}
	holds, err := r.template.condition(condition.text)
	switch {
	case err != nil:
		r.warn(condition, "cannot resolve the condition %s (%v), so %s is taken to exist", brief(condition.text), err, resource.label())
	case !holds:
		r.warn(condition, "the condition %s is false, so %s is left out", brief(condition.text), resource.label())
	}
	return holds || err != nil
}

// tableName falls back on the logical id, since a name so often depends on the stack's.
func (r *reader) tableName(resource, properties *node) string {
	stated := properties.property("TableName")
	if stated == nil {
		return resource.name
	}
	stated.visited = true
	if _, err := r.template.evaluate(stated); err != nil {
		r.warn(stated, "cannot resolve TableName (%v), so the table is called %s", err, resource.label())
	} else if name := r.as(scalar, stated); name != nil {
		return name.text
	}
	return resource.name
}

func (r *reader) simpleTable(resource *node) {
	properties := r.optional(object, resource, "Properties")
	if properties == nil {
		properties = &node{shape: object, line: resource.line}
	}
	attributes := []schema.Attribute{{Name: "id", Kind: value.KindString}}
	if key := r.optional(object, properties, "PrimaryKey"); key != nil {
		attributes[0] = schema.Attribute{Name: r.text(key, "Name"), Kind: r.kind(r.required(scalar, key, "Type"))}
	}
	table := r.table(properties, schema.Table{Name: r.tableName(resource, properties), Attributes: attributes}, dialect{
		key:                func(*node) schema.Key { return schema.Key{Attributes: attributes, Partitions: 1} },
		throughput:         r.capacityUnits,
		throughputOptional: true,
	})
	r.add(properties, Table{Definition: table})
}

// globalTableDialect reads a global table as its first replica starts out. Write
// capacity is set for all replicas together, and read capacity for each.
func (r *reader) globalTableDialect(properties *node) dialect {
	var replica *node
	if replicas := r.objects(properties, "Replicas"); len(replicas) > 0 {
		replica = replicas[0]
		if len(replicas) > 1 {
			r.warn(replica, "only the first of %d replicas is read", len(replicas))
		}
	}
	return dialect{replica: replica, throughput: func(of *node, index *schema.Index) schema.Throughput {
		writes := r.optional(object, of, "WriteProvisionedThroughputSettings")
		if writes == nil {
			return schema.Throughput{}
		}
		reads := r.optional(object, r.inReplica(replica, index), "ReadProvisionedThroughputSettings")
		if reads == nil {
			r.fail(faultAt(of.line, "the first replica has no ReadProvisionedThroughputSettings for %s", of.label()))
		}
		return schema.Throughput{Read: r.startingUnits(reads, "Read"), Write: r.startingUnits(writes, "Write")}
	}}
}

// inReplica returns a replica's settings for an index or, if index is nil, for the table.
func (r *reader) inReplica(replica *node, index *schema.Index) *node {
	if index == nil {
		return replica
	}
	for _, entry := range r.objects(replica, "GlobalSecondaryIndexes") {
		if r.text(entry, "IndexName") == index.Name {
			return entry
		}
	}
	return nil
}

// startingUnits returns fixed "Read" or "Write" capacity, or the least that auto scaling allows.
func (r *reader) startingUnits(settings *node, use string) int64 {
	scaling := r.optional(object, settings, use+"CapacityAutoScalingSettings")
	if scaling == nil {
		return r.units(settings, use+"CapacityUnits")
	}
	units := r.units(scaling, "MinCapacity")
	r.warn(scaling, "%s capacity is fixed at its MinCapacity, %d", strings.ToLower(use), units)
	return units
}
