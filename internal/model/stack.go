package model

import (
	"path/filepath"
	"slices"
	"strings"
)

// cloudFormation reads a template. One that does not state its version may be part of a Serverless service.
func (r *reader) cloudFormation(root *node) {
	r.template = r.newTemplate()
	if root.property("AWSTemplateFormatVersion") == nil {
		r.template.variables = &variables{template: r.template, warn: r.warn}
	}
	r.stack(root, []*node{root})
}

// isFragment reports whether a file is only a table's resource, or only the members of Resources, as an included file may be.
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
	if len(r.model.Tables) == 0 {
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

// resolved follows a Serverless variable that stands for a part of the stack, and returns nil if there is nothing to read.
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
	harmless := []string{"AWSTemplateFormatVersion", "Description", "Metadata", "Outputs", "Rules", "Transform", "Hooks", "Globals", "extensions"}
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
