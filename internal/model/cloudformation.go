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

// resource reads a member of Resources, if it is a table that the stack has.
func (r *reader) resource(member *node) {
	n := r.resolved(member)
	if n == nil {
		return
	}
	from := schema.Resource{ID: member.name, Type: tableType(n)}
	if from.Type == "" {
		r.warnOtherResource(n)
		return
	}
	pass(n, "Type", "Metadata", "DependsOn")
	if !r.created(n) {
		return
	}
	r.unkept = nil
	r.loseTemplating(member, n)
	from.DeletionPolicy, from.UpdateReplacePolicy = r.policy(n, "DeletionPolicy"), r.policy(n, "UpdateReplacePolicy")
	properties := r.properties(n, from.Type)
	name, named := r.tableName(member, properties)
	from.Unnamed, from.GeneratedName = !named, properties.property("TableName") == nil
	switch from.Type {
	case plainTable:
		r.apiTable(properties, name, dialect{throughput: r.capacityUnits})
	case globalTable:
		d := r.globalTableDialect(properties)
		r.apiTable(properties, name, d)
		from.Region = r.region(d.replica)
		r.warnUnreadInReplica(d.replica)
	case simpleTable:
		r.simpleTable(properties, name)
	}
	r.warnIgnored(n, "resource "+member.label())
	r.keep(from)
}

// loseTemplating notes what makes a resource depend on the rest of its template.
func (r *reader) loseTemplating(member, resource *node) {
	if member.looped {
		r.lose("Fn::ForEach")
	}
	if member.idMadeUp {
		r.lose("the logical id, which is in another file")
	}
	if resource.property("Condition") != nil {
		r.lose("Condition")
	}
	r.loseExpressions(resource.property("DeletionPolicy"), resource.property("UpdateReplacePolicy"))
	if properties := resource.property("Properties"); properties != nil && properties.shape == object {
		r.loseExpressions(properties.children...)
	} else {
		r.loseExpressions(properties)
	}
}

// properties returns a table's Properties, which only a SimpleTable may lack.
func (r *reader) properties(resource *node, kind string) *node {
	if kind == simpleTable && r.optional(object, resource, "Properties") == nil {
		return &node{shape: object, line: resource.line}
	}
	properties := r.required(object, resource, "Properties")
	r.expandLoops(properties)
	return properties
}

// created reports whether the stack has the resource.
func (r *reader) created(resource *node) bool {
	condition := r.optional(scalar, resource, "Condition")
	if condition == nil {
		return true
	}
	holds, err := r.template.condition(condition.text)
	switch {
	case err != nil:
		r.warn(condition, "cannot resolve the condition %s (%v), so %s is taken to exist%s", brief(condition.text), err, resource.label(), advice(err))
	case !holds:
		r.warn(condition, "the condition %s is false, so %s is left out", brief(condition.text), resource.label())
	}
	return holds || err != nil
}

// tableName falls back on the logical id, since a name so often depends on the stack's.
func (r *reader) tableName(resource, properties *node) (name string, known bool) {
	stated := properties.property("TableName")
	if stated == nil {
		return resource.name, false
	}
	stated.visited = true
	if _, err := r.template.evaluate(stated); err != nil {
		r.warn(stated, "cannot resolve TableName (%v), so the table is called %s%s", err, resource.label(), advice(err))
	} else if name := r.as(scalar, stated); name != nil {
		return name.text, true
	}
	return resource.name, false
}

func (r *reader) simpleTable(properties *node, name string) {
	attributes := []schema.Attribute{{Name: "id", Kind: value.KindString}}
	if key := r.optional(object, properties, "PrimaryKey"); key != nil {
		attributes[0] = schema.Attribute{Name: r.text(key, "Name"), Kind: r.kind(r.required(scalar, key, "Type"))}
		r.warnUnread(key)
	}
	table := r.table(properties, schema.Definition{Name: name, Attributes: attributes}, dialect{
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

// warnUnreadInReplica warns of a replica's settings that were not read.
func (r *reader) warnUnreadInReplica(replica *node) {
	for _, index := range r.objects(replica, "GlobalSecondaryIndexes") {
		pass(index, "IndexName")
		r.warnUnread(index)
	}
	r.warnUnread(replica)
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
	defer r.warnUnread(settings)
	if scaling == nil {
		return r.units(settings, use+"CapacityUnits")
	}
	units := r.units(scaling, "MinCapacity")
	r.lose("auto scaling")
	r.warn(scaling, "%s capacity is fixed at its MinCapacity, %d", strings.ToLower(use), units)
	return units
}
