package terraform

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"
)

// instance is one of those that count or for_each makes of a resource or a module.
type instance struct {
	scope  scope
	key    cty.Value  // cty.NilVal if there is neither
	callee *evaluator // of a module
}

// suffix is how the instance's address ends.
func (i instance) suffix() string {
	switch {
	case i.key == cty.NilVal:
		return ""
	case i.key.Type() == cty.Number && !i.key.IsNull():
		return "[" + i.key.AsBigFloat().Text('f', -1) + "]"
	default:
		return "[" + canonicalValue(i.key) + "]"
	}
}

// walk reads the tables of a module's instance, and then of those that it calls.
func (e *evaluator) walk() {
	for _, written := range e.refactors {
		e.refactor(written)
	}
	for _, written := range e.resources {
		e.resource(written)
	}
	for _, call := range e.calls {
		if callee := e.callees[call.Labels[0]]; callee == nil || !callee.matters {
			continue
		}
		instances, bad := e.instances(call)
		e.fail(bad)
		for _, each := range instances {
			if e.failure == nil {
				each.callee.walk()
			}
		}
	}
}

// addressOf returns that of a resource or a call within its own module.
func addressOf(written *hclsyntax.Block) string {
	if written.Type == "module" {
		return "module." + written.Labels[0]
	}
	return written.Labels[0] + "." + written.Labels[1]
}

// open starts to read a resource or a call.
func (e *evaluator) open(written *hclsyntax.Block, in scope) *block {
	b := (&block{evaluator: e, report: e.fail}).inner(written, e.prefix+addressOf(written), in)
	b.within = ""
	return b
}

// observe opens a block that is only compared, so that what cannot be read in it is no error.
func (e *evaluator) observe(written *hclsyntax.Block) *block {
	return (&block{evaluator: e, report: func(*Remark) {}}).inner(written, written.Type, nil)
}

// instances expands a resource or a call, once.
func (e *evaluator) instances(written *hclsyntax.Block) (_ []instance, bad *Remark) {
	if known, ok := e.expanded[written]; ok {
		return known, nil
	}
	whole := e.open(written, nil)
	whole.report = func(cause *Remark) { bad = cause }
	instances := whole.repeat()
	if e.instanceCount += len(instances); e.instanceCount > maxInstances {
		e.fail(remarkAt(whole.at, "the modules and resources have more than %d instances", maxInstances))
	}
	if bad != nil || e.failure != nil {
		return nil, bad
	}
	if written.Type == "module" {
		for i, each := range instances {
			callee := e.instantiate(e.callees[written.Labels[0]])
			callee.prefix, callee.caller = e.prefix+addressOf(written)+each.suffix()+".", e.open(written, each.scope)
			instances[i].callee = callee
		}
	}
	e.expanded[written] = instances
	return instances, nil
}

func (b *block) repeat() []instance {
	var instances []instance
	switch counted, iterated := b.body.Attributes["count"] != nil, b.body.Attributes["for_each"] != nil; {
	case counted && iterated:
		b.report(remarkAt(b.at, "%s has both count and for_each", b.path))
	case counted:
		for i := range b.count() {
			index := cty.NumberIntVal(int64(i))
			count := result{value: cty.ObjectVal(map[string]cty.Value{"index": index})}
			instances = append(instances, instance{scope: scope{"count": count}, key: index})
		}
	case iterated:
		for _, each := range b.forEach() {
			instances = append(instances, instance{scope: scope{"each": each}, key: each.value.GetAttr("key")})
		}
	default:
		instances = []instance{{}}
	}
	return instances
}

func (b *block) count() (count int) {
	r, at := b.argument("count")
	v, ok := b.convert("count of "+b.path, r, at, cty.Number)
	if !r.value.IsWhollyKnown() {
		return 0
	}
	if !ok || gocty.FromCtyValue(v, &count) != nil || count < 0 || count > maxInstances {
		b.report(remarkAt(at, "count must be a whole number from 0 to %d", maxInstances))
		return 0
	}
	return count
}

// place returns where the user can see something. For a module of the registry, that is its call.
func (e *evaluator) place(at hcl.Range) hcl.Range {
	if e.registry {
		return e.caller.at
	}
	return at
}
