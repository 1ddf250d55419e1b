package model

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/value"
)

// cloudFormation reads a template. One that does not state its version may be part of a Serverless service.
func (r *reader) cloudFormation(root *node) {
	r.template = r.newTemplate()
	if root.property("AWSTemplateFormatVersion") == nil {
		r.template.variables = &variables{template: r.template, warn: r.warn}
	}
	r.stack(root, []*node{root})
}

// isFragment reports whether a file is only a table's resource, or only the members of Resources, as an
// included file may be.
func isFragment(root *node) bool {
	isTable := func(n *node) bool { return tableType(n) != "" }
	return isTable(root) || slices.ContainsFunc(root.children, isTable)
}

// aroundFragment puts a fragment into a template. A lone resource is named after its file.
func aroundFragment(fragment *node, file string) *node {
	resources := fragment
	if tableType(fragment) != "" {
		resources = &node{shape: object, line: fragment.line}
		resources.add(logicalID(strings.TrimSuffix(file, filepath.Ext(file))), fragment)
		fragment.idMadeUp = true
	}
	root := &node{shape: object, line: fragment.line}
	root.add("Resources", resources)
	return root
}

// stack reads the tables of a template that comes in parts, of which some may be nil.
func (r *reader) stack(root *node, parts []*node) {
	r.model.Format = CloudFormation
	t := r.template
	t.parameters, t.mappings = r.section(parts, "Parameters"), r.section(parts, "Mappings")
	t.conditions = r.section(parts, "Conditions")
	r.expandLoops(t.conditions)
	resources := r.section(parts, "Resources")
	r.expandLoops(resources)
	for _, resource := range resources.children {
		r.resource(resource)
	}
	for _, part := range parts {
		r.warnOutsideSections(part, resources)
	}
	r.warnStrayTables(root)
	if len(r.model.Tables) == 0 && !r.comparing {
		r.fail(faultAt(0, "the template creates no table").withHint("%s", strings.Join(append(r.model.Warnings,
			"a table is a resource of the type "+plainTable+", "+globalTable+" or "+simpleTable), "\n")))
	}
}

// section gathers the members of one section from all the parts. Functions are
// not evaluated here, since a resource may be called Ref.
func (r *reader) section(parts []*node, name string) *node {
	gathered := &node{shape: object}
	for _, part := range parts {
		found := r.resolved(part.property(name))
		if found == nil {
			continue
		}
		if found.shape != object {
			r.fail(faultAt(found.line, "%s must be %s, but is %s", name, object, found.shape))
		}
		gathered.children = append(gathered.children, found.children...)
	}
	if bad := checkNames(gathered); bad != nil {
		r.fail(bad)
	}
	return gathered
}

// resolved follows a Serverless variable that stands for a part of the stack, and returns nil if there is
// nothing to read.
func (r *reader) resolved(n *node) *node {
	if n == nil {
		return nil
	}
	n.visited = true
	found, err := r.template.variables.resolve(n)
	if err != nil {
		r.warn(n, "cannot resolve %s (%v), so any tables in it are left out%s", n.label(), err, advice(err))
		return nil
	}
	if found.shape == null {
		return nil
	}
	return found
}

func (r *reader) warnOutsideSections(part, resources *node) {
	if part == nil {
		return
	}
	if part.shape != object {
		r.warn(part, "%s is %s, not a part of a template, so it is left out", part.label(), part.shape)
		return
	}
	harmless := []string{
		"AWSTemplateFormatVersion", "Description", "Metadata", "Outputs", "Rules", "Transform", "Hooks", "Globals",
		"extensions",
	}
	for _, child := range part.children {
		// YAML anchors are kept at the top, in no section.
		child.visited = child.visited || child.anchored || slices.Contains(harmless, child.name)
	}
	r.warnIgnored(part, "outside the template's sections")
	if shared := part.member("Globals").member("SimpleTable"); shared != nil {
		r.warnIgnored(shared, "Globals")
	}
	if extensions := part.member("extensions"); extensions != nil {
		for _, extension := range extensions.children {
			if tableType(resources.member(extension.name)) != "" {
				r.warn(extension, "the extension of %s is not applied", extension.label())
			}
		}
	}
}

// warnStrayTables names the tables that are written where no resource is looked for.
func (r *reader) warnStrayTables(n *node) {
	switch {
	case isLoop(n) || n.anchored:
	case tableType(n) != "" && !n.property("Type").visited:
		r.warn(n, "%s is not directly under Resources, so it is left out", n.label())
	default:
		for _, child := range n.children {
			r.warnStrayTables(child)
		}
	}
}

// warnOtherResource tells of a resource that is not a table, but may have been meant to hold or change one.
func (r *reader) warnOtherResource(n *node) {
	kind := n.property("Type").textOrEmpty()
	switch {
	case kind == "":
		r.warn(n, "%s is under Resources but has no Type, so it is left out", n.label())
	case kind == "AWS::CloudFormation::Stack" || kind == "AWS::Serverless::Application":
		r.warn(n, "the nested stack %s is not read", n.label())
	case strings.HasPrefix(strings.ToLower(kind), "aws::dynamo"):
		r.warn(n, "%s has the unknown type %s, so it is left out", n.label(), brief(kind))
	case n.property("Properties").property("ServiceNamespace").textOrEmpty() == "dynamodb":
		r.warn(n, "%s is left out, since auto scaling is not simulated", n.label())
	}
}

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
	if r.fault == nil {
		r.model.Tables[len(r.model.Tables)-1].Address = from.ID
	}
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
		r.warn(condition, "cannot resolve the condition %s (%v), so %s is taken to exist%s", brief(condition.text), err,
			resource.label(), advice(err))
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
	if table != nil {
		r.add(properties, Table{Definition: table.Definition})
	}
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
