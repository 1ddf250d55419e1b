package model

import (
	"cmp"
	"errors"
	"path/filepath"
	"strings"

	"github.com/keyql/keyql/internal/text/lazy"
)

const stackName = "AWS::StackName"

// locations has the types of resource that are nested stacks, each with the property that names its template.
var locations = map[string]string{
	"AWS::CloudFormation::Stack":   "TemplateURL",
	"AWS::Serverless::Application": "Location",
}

// These find, in a file's text, a nested stack and the files that it may name.
var (
	namesStack = lazy.Regexp(`AWS::CloudFormation::Stack\b|AWS::Serverless::Application\b`)
	namesFile  = lazy.Regexp(`(?:TemplateURL|Location)"?\s*:\s*["']?([\w./-]+\.(?:ya?ml|json|template))\b`)
)

// nestedFiles returns the local files that a template's text seems to nest.
func nestedFiles(text []byte) (files []string) {
	if !namesStack().Match(text) {
		return nil
	}
	for _, match := range namesFile().FindAllSubmatch(text, -1) {
		files = append(files, filepath.Clean(string(match[1])))
	}
	return files
}

// nesting is how a nested stack stands in its parent. It is zero for any other.
type nesting struct {
	parent *template
	passed *node  // the parameters that the parent gives it
	ids    string // the logical ids that lead to it, each followed by a slash
	dir    string // of its file, from that of the main one
}

// nestedStack reads the tables of a stack whose template is a local file, as it is before it is packaged.
func (r *reader) nestedStack(resource *node, id string) {
	properties := resource.property("Properties")
	stated := properties.property(locations[resource.property("Type").text])
	location := stated.textOrEmpty()
	if location == "" || strings.ContainsAny(location, ":{") {
		if r.stackPrefix == "" { // the CDK writes a nested stack beside the others, so it is read with them
			r.warn(resource, "the nested stack %s is not read, as its template is no local file", resource.label())
		}
		return
	}
	if r.nestedStacks++; r.nestedStacks > maxIncludes {
		r.fail(faultAt(resource.line, "there are more than %d nested stacks, or they nest each other", maxIncludes))
	}
	parent := r.template
	file := filepath.Join(parent.dir, filepath.FromSlash(location))
	root, err := r.includes.open(file)
	if err != nil {
		r.leniently(stated, "resource "+resource.label(), "the nested stack", func() {
			r.fail(faultAt(stated.line, "%s", messageOf(err)))
		})
		return
	}
	if r.fault != nil || !mayHaveTables(root) || !r.created(resource) {
		return
	}
	child := r.newTemplate()
	child.nesting = nesting{
		parent: parent, passed: r.optional(object, properties, "Parameters"),
		ids: parent.ids + id + "/", dir: filepath.Dir(file),
	}
	r.template, child.calls = child, parent.calls
	r.stack(root, []*node{root})
	r.template, parent.calls = parent, child.calls
}

// mayHaveTables reports whether a template has a table or a nested stack.
func mayHaveTables(root *node) bool {
	for n := range root.all() {
		if tableType(n) != "" || isNestedStack(n) {
			return true
		}
	}
	return false
}

func isNestedStack(resource *node) bool {
	return locations[resource.property("Type").textOrEmpty()] != ""
}

// supplied returns the value that a Ref gets from outside its template, or nil.
// The parameters of a nested stack get theirs from its parent, and not from the user.
func (t *template) supplied(at *node, name string) (*node, error) {
	if t.parent == nil || t.parameters.member(name) == nil && name != stackName {
		return t.given.node(at, name), nil
	}
	if name == stackName {
		return t.symbol(at, stackName+"/"+strings.TrimSuffix(t.ids, "/"),
			errors.New("the name of a nested stack is known only in AWS"))
	}
	outer := t.parent.symbolic
	t.parent.symbolic = t.symbolic
	defer func() { t.parent.symbolic = outer }()
	found, err := t.parent.evaluate(cmp.Or(t.passed.member(name), &node{shape: null}))
	if err != nil || found.shape == null {
		return nil, err
	}
	text, err := t.parent.text(found)
	return at.computed(text), err
}
