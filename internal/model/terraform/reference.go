package terraform

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/keyql/keyql/internal/text/quote"
)

// reference is something that an expression names.
type reference struct {
	path []string
	at   hcl.Range
	// members are the outputs of a module or the attributes of a table that are used. Nil stands for all.
	members []string
}

func (r *reference) name() string { return strings.Join(r.path, ".") }

// references lists what an expression names, each once.
func (e *evaluator) references(expr hclsyntax.Expression, in scope) (all []*reference) {
	byName := map[string]*reference{}
	for _, traversal := range expr.Variables() {
		r := e.referenceOf(traversal, in)
		switch earlier := byName[r.name()]; {
		case earlier == nil:
			byName[r.name()], all = r, append(all, r)
		case earlier.members == nil || r.members == nil:
			earlier.members = nil
		default:
			earlier.members = append(earlier.members, r.members...)
		}
	}
	return all
}

func (e *evaluator) referenceOf(traversal hcl.Traversal, in scope) *reference {
	root := traversal.RootName()
	r := &reference{path: []string{root}, at: e.place(traversal.SourceRange())}
	if _, bound := in[root]; bound {
		return r
	}
	for _, step := range traversal[1:] {
		named, ok := step.(hcl.TraverseAttr)
		if !ok {
			break
		}
		r.path = append(r.path, named.Name)
	}
	if len(r.path) < 2 || root != "var" && root != "local" && e.repeated(r.path) == nil {
		return r
	}
	r.path = r.path[:2]
	for _, step := range traversal[2:] {
		if named, ok := step.(hcl.TraverseAttr); ok && e.repeated(r.path) != nil {
			r.members = []string{named.Name}
			break
		}
	}
	return r
}

// repeated returns the table, or the call of a module that can be read, at the start of a path.
func (e *evaluator) repeated(path []string) *hclsyntax.Block {
	if len(path) < 2 || path[0] != TableType && (path[0] != "module" || e.callees[path[1]] == nil) {
		return nil
	}
	return e.declared[path[0]+"."+path[1]]
}

// resolve evaluates a reference, once.
func (e *evaluator) resolve(r *reference) result {
	name := r.name()
	key := strings.Join(append([]string{name}, r.members...), " ")
	if found, ok := e.results[key]; ok {
		return found
	}
	if slices.Contains(e.pending, e.prefix+key) {
		return failed(remarkAt(r.at, "%s depends on itself", name))
	}
	if len(e.pending) == maxDepth {
		return failed(remarkAt(r.at, "locals are nested more than %d levels deep", maxDepth))
	}
	e.pending = append(e.pending, e.prefix+key)
	found := e.lookUp(r)
	e.pending = e.pending[:len(e.pending)-1]
	e.results[key] = found
	return found
}

func (e *evaluator) lookUp(r *reference) result {
	name, root, member := r.name(), r.path[0], r.path[len(r.path)-1]
	switch {
	case len(r.path) == 1:
		return unknown(name)
	case root == "var":
		return e.variable(member, r.at)
	case root == "local" && e.locals[member] != nil:
		return e.evaluate(e.locals[member].Expr, nil)
	case e.repeated(r.path) != nil:
		return e.valueOf(e.repeated(r.path), r)
	case name == workspaceName:
		return e.workspace(r.at)
	}
	if root == "module" { // the same name in two modules is two things
		name = e.prefix + name
	}
	if stated, given := e.options.Given(name); given {
		return fromStatement(name, stated)
	}
	return unknown(name)
}

// valueOf makes an object of each instance of a table or a call, with only the members that are used.
func (e *evaluator) valueOf(written *hclsyntax.Block, r *reference) result {
	instances, bad := e.instances(written)
	if bad != nil || e.failure != nil {
		return failed(cmp.Or(e.failure, bad))
	}
	var parts []result
	objects, byKey := make([]cty.Value, len(instances)), map[string]cty.Value{}
	for i, each := range instances {
		members := map[string]cty.Value{}
		for _, name := range each.memberNames(written, r) {
			found := e.member(written, each, name)
			if found.bad != nil && r.members != nil {
				return found
			}
			if found.bad != nil { // it may be one that is not used
				found = unknown(r.name() + "." + name)
			}
			members[name], parts = found.value, append(parts, found)
		}
		objects[i] = cty.ObjectVal(members)
		if written.Body.Attributes["for_each"] != nil {
			if key, err := convert.Convert(each.key, cty.String); err == nil && !key.IsNull() {
				byKey[key.AsString()] = objects[i]
			}
		}
	}
	whole := result{lacks: lacksOf(parts), origin: digestOf(r.name(), parts)}
	switch {
	case written.Body.Attributes["count"] != nil:
		whole.value = cty.TupleVal(objects)
	case written.Body.Attributes["for_each"] != nil:
		whole.value = cty.ObjectVal(byKey)
	default:
		whole.value = objects[0]
	}
	return whole
}

// tableAttributes are those that a table has even if they are not written.
var tableAttributes = []string{
	"id", "arn", "stream_arn", "stream_label", "tags", "tags_all", "region", "billing_mode", "range_key",
	"read_capacity", "write_capacity", "stream_enabled", "stream_view_type", "table_class", "attribute",
	"global_secondary_index", "local_secondary_index", "replica", "ttl",
}

func (i instance) memberNames(written *hclsyntax.Block, r *reference) (names []string) {
	switch {
	case r.members != nil:
		return r.members
	case i.callee == nil:
		return append(slices.Sorted(maps.Keys(written.Body.Attributes)), tableAttributes...)
	}
	for declared := range i.callee.declared {
		if name, ok := strings.CutPrefix(declared, "output."); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// member evaluates an output of a module, or an attribute of a table.
func (e *evaluator) member(written *hclsyntax.Block, of instance, name string) result {
	if of.callee != nil {
		if output := of.callee.declared["output."+name]; output != nil && output.Body.Attributes["value"] != nil {
			return of.callee.evaluate(output.Body.Attributes["value"].Expr, nil)
		}
	} else if name == "id" {
		return e.member(written, of, "name")
	} else if a := written.Body.Attributes[name]; a != nil && name != "count" && name != "for_each" {
		return e.evaluate(a.Expr, of.scope)
	}
	name = e.prefix + addressOf(written) + "." + name
	if stated, given := e.options.Given(name); given {
		return fromStatement(name, stated)
	}
	return unknown(name)
}

func lacksOf(results []result) (lacks []string) {
	for _, r := range results {
		lacks = append(lacks, r.lacks...)
	}
	slices.Sort(lacks)
	return slices.Compact(lacks)
}

// namespace arranges values by their paths, as an expression finds them.
type namespace struct {
	value   *cty.Value
	members map[string]*namespace
}

func (n *namespace) add(path []string, v cty.Value) {
	for _, name := range path {
		if n.members == nil {
			n.members = map[string]*namespace{}
		}
		if n.members[name] == nil {
			n.members[name] = &namespace{}
		}
		n = n.members[name]
	}
	n.value = &v
}

func (n *namespace) values() map[string]cty.Value {
	values := make(map[string]cty.Value, len(n.members))
	for name, member := range n.members {
		if member.value != nil {
			values[name] = *member.value
		} else {
			values[name] = cty.ObjectVal(member.values())
		}
	}
	return values
}

// unresolved says why a result is unknown, and what would supply it.
func (e *evaluator) unresolved(at hcl.Range, what string, r result) *Remark {
	if r.bad != nil {
		return r.bad
	}
	var names, remedies []string
	elsewhere, variable, function := false, false, false
	for _, reference := range r.lacks {
		switch root, name, _ := strings.Cut(reference, "."); {
		case root == "var":
			names, variable = append(names, name), true
			elsewhere = elsewhere || e.top.declared[reference] == nil
		case root == "local":
			elsewhere = true
		case name == "":
			function = true
		default:
			names = append(names, reference)
		}
	}
	if names != nil {
		remedies = append(remedies, "add "+e.supply(names))
	}
	if variable && e.unreadValues() != nil {
		remedies = append(remedies, e.varFileClause()+" reads a file such as "+e.unreadValues()[0])
	}
	if elsewhere {
		remedies = append(remedies, "if another file declares it, import the folder")
	}
	if function {
		remedies = append(remedies, "take the value from a variable, or give the output of terraform show -json")
	}
	bad := remarkAt(at, "cannot resolve %s: there is no value for %s", what, strings.Join(r.lacks, ", "))
	bad.Hint = strings.Join(remedies, "; ")
	return bad
}

// supply shows how the user gives values to the names.
func (e *evaluator) supply(names []string) string {
	settings := make([]string, len(names))
	if e.options.Comparing {
		for i, name := range names {
			settings[i] = "--var " + name + "=..."
		}
		return strings.Join(settings, " ")
	}
	for i, name := range names {
		settings[i] = quote.Name(name) + " = " + e.top.placeholder(name)
	}
	return "WITH (" + strings.Join(settings, ", ") + ")"
}
