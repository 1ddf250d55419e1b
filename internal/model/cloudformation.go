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
		r.template.variables = &variables{template: r.template, reader: r}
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
	r.applyExtensions(resources, r.section(parts, "extensions"))
	t.resources = resources
	tables := map[string]int{}
	for _, resource := range resources.children {
		if name, isTable := r.resource(resource); isTable {
			last := len(r.model.Tables) - 1
			tables[name], tables[symbolOf(resource.name)] = last, last
		}
	}
	for _, member := range resources.children {
		switch resource := r.resolved(member); {
		case isScalableTarget(resource):
			r.scalableTarget(resource, tables)
		case resource.property("Type").textOrEmpty() == cdkReplica:
			r.noteReplica(resource, tables)
		}
	}
	for _, part := range parts {
		r.warnOutsideSections(part)
	}
	r.warnStrayTables(root)
}

// applyExtensions applies what a Serverless service adds to its resources.
func (r *reader) applyExtensions(resources, extensions *node) {
	for i, resource := range resources.children {
		if extension := extensions.member(resource.name); extension != nil {
			resources.children[i] = r.extended(resource, extension)
		}
	}
}

// section merges the members of one section from all the parts. Functions are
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
		gathered.children = overlay(gathered.children, found.children, object, r.merged)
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
		r.doWithout(n, n.label(), err, "any tables in it are left out")
		return nil
	}
	if found.shape == null {
		return nil
	}
	return found
}

func (r *reader) warnOutsideSections(part *node) {
	if part == nil {
		return
	}
	if part.shape != object {
		r.warn(part, "%s is %s, not a part of a template, so it is left out", part.label(), part.shape)
		return
	}
	harmless := []string{
		"AWSTemplateFormatVersion", "Description", "Metadata", "Outputs", "Rules", "Transform", "Hooks", "Globals",
	}
	for _, child := range part.children {
		// YAML anchors are kept at the top, in no section.
		child.visited = child.visited || child.anchored || slices.Contains(harmless, child.name)
	}
	r.warnIgnored(part, "outside the template's sections")
	if shared := part.member("Globals").member("SimpleTable"); shared != nil {
		r.warnIgnored(shared, "Globals")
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
	case strings.HasPrefix(strings.ToLower(kind), "aws::dynamo"):
		r.warn(n, "%s has the unknown type %s, so it is left out", n.label(), brief(kind))
	}
}

// isUnread reports whether a node is a template's outputs, or a resource that has no bearing on a table.
func isUnread(n *node) bool {
	if n.parent == nil || strings.EqualFold(n.parent.name, "Parameters") {
		return false
	}
	if n.name == "Outputs" && n.parent.member("Resources") != nil {
		return true
	}
	kind := n.property("Type")
	return strings.Contains(kind.textOrEmpty(), "::") && kind.repeated == nil && tableType(n) == "" &&
		!isScalableTarget(n) && !isNestedStack(n)
}

// The types of resource that are tables.
const (
	plainTable          = "AWS::DynamoDB::Table"
	globalTable         = "AWS::DynamoDB::GlobalTable"
	simpleTable         = "AWS::Serverless::SimpleTable"
	amplifyTable        = "Custom::AmplifyDynamoDBTable"
	adoptedAmplifyTable = "Custom::ImportedAmplifyDynamoDBTable"
)

// resource reads a member of Resources, if it is a table that the stack has. It returns the table's name as
// the template has it, with symbols.
func (r *reader) resource(member *node) (spelt string, isTable bool) {
	n := r.resolved(member)
	if n == nil {
		return "", false
	}
	if isNestedStack(n) {
		r.nestedStack(n, member.name)
		return "", false
	}
	from := schema.Resource{ID: member.name, Type: tableType(n)}
	if from.Type == "" {
		r.warnOtherResource(n)
		return "", false
	}
	pass(n, "Type", "Metadata", "DependsOn")
	if !r.created(n) {
		return "", false
	}
	r.beginTable()
	r.loseTemplating(member, n)
	from.DeletionPolicy, from.UpdateReplacePolicy = r.policy(n, "DeletionPolicy"), r.policy(n, "UpdateReplacePolicy")
	properties := r.properties(n, from.Type)
	name, named := r.tableName(member, properties)
	from.Unnamed, from.GeneratedName = !named, properties.property("TableName") == nil || r.comparing && !named
	var amplify *Amplify
	switch from.Type {
	case amplifyTable, adoptedAmplifyTable:
		amplify = r.amplify(properties)
		r.apiTable(properties, name, dialect{throughput: r.capacityUnits})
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
	table := r.endTable()
	if table == nil {
		return "", false
	}
	table.Address, table.Amplify = r.stackPrefix+r.template.ids+from.ID, amplify
	if stated := properties.property("TableName"); stated != nil && !named {
		r.template.withSymbols(func() { name, _ = r.template.text(stated) }) // tableName has told of any error
	}
	return name, true
}

// amplify reads the properties that Amplify's table has besides those of a plain one.
func (r *reader) amplify(properties *node) *Amplify {
	pass(properties, "ServiceToken", "ServiceTimeout", "isImported")
	var a Amplify
	r.leniently(properties, "resource "+properties.label(), "what Amplify may replace", func() {
		a.MayReplace = r.isTrue(r.optional(scalar, properties, "allowDestructiveGraphqlSchemaUpdates"))
		a.ReplaceForIndexes = r.isTrue(r.optional(scalar, properties, "replaceTableUponGsiUpdate"))
	})
	return &a
}

// loseTemplating notes what makes a resource depend on the rest of its template.
func (r *reader) loseTemplating(member, resource *node) {
	if member.looped {
		r.lose("Fn::ForEach")
	}
	if resource.inParts {
		r.lose("its division into parts")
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
		r.fail(r.cannotResolve(condition, "the condition "+brief(condition.text)+" of "+resource.label(), err))
	case !holds:
		r.warn(condition, "the condition %s is false, so %s is left out", brief(condition.text), resource.label())
	}
	return holds && err == nil
}

// tableName falls back on the logical id, since a name so often depends on the stack's. A comparison has
// symbols in the name instead.
func (r *reader) tableName(resource, properties *node) (name string, known bool) {
	name = resource.name
	if r.names[name] { // another stack has the same logical id
		name = strings.ReplaceAll(r.stackPrefix+r.template.ids, "/", "-") + name
	}
	stated := properties.property("TableName")
	if stated == nil {
		return name, false
	}
	stated.visited = true
	r.withSymbols(func() {
		if _, err := r.template.evaluate(stated); err != nil {
			r.doWithout(stated, "TableName", err, "the table is called "+resource.label())
		} else if found := r.as(scalar, stated); found != nil {
			name, known = found.text, true
		}
	})
	return name, known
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
	scaled := map[*node]schema.Throughput{}
	return dialect{replica: replica, scaled: scaled, throughput: func(of *node, index *schema.Index) schema.Throughput {
		writes := r.optional(object, of, "WriteProvisionedThroughputSettings")
		if writes == nil {
			return schema.Throughput{}
		}
		reads := r.optional(object, r.inReplica(replica, index), "ReadProvisionedThroughputSettings")
		if reads == nil {
			r.fail(faultAt(of.line, "the first replica has no ReadProvisionedThroughputSettings for %s", of.label()))
		}
		var least, most schema.Throughput
		least.Read, most.Read = r.scaledUnits(reads, "Read")
		least.Write, most.Write = r.scaledUnits(writes, "Write")
		scaled[of] = most
		return least
	}}
}

// warnUnreadInReplica warns of a replica's settings that were not read.
func (r *reader) warnUnreadInReplica(replica *node) {
	for _, index := range r.objects(replica, "GlobalSecondaryIndexes") {
		leave := r.enterScope(r.optional(scalar, index, "IndexName").textOrEmpty())
		r.warnUnread(index)
		leave()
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
