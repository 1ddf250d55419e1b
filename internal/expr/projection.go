package expr

import (
	"slices"

	"github.com/keyql/keyql/value"
)

// Projection picks parts of an item, and keeps them nested as they were. A nil *Projection picks all.
type Projection struct {
	paths [][]Step // sorted; each starts with its attribute
}

// NewProjection refuses paths that overlap or conflict.
func NewProjection(paths []Path) (*Projection, error) {
	p := &Projection{}
	byAttribute := map[string][]Path{}
	for _, path := range paths {
		for _, earlier := range byAttribute[path.Attribute] {
			if err := earlier.checkApart(path); err != nil {
				return nil, err
			}
		}
		byAttribute[path.Attribute] = append(byAttribute[path.Attribute], path)
		p.paths = append(p.paths, path.fromItem())
	}
	slices.SortFunc(p.paths, func(a, b []Step) int { return slices.CompareFunc(a, b, compareSteps) })
	return p, nil
}

// Projection returns the parts of an item that the update changes.
func (u Update) Projection() *Projection {
	paths := make([]Path, len(u))
	for i := range u {
		paths[i] = u[i].Path
	}
	p, _ := NewProjection(paths) // an update's paths do not clash
	return p
}

// Attributes returns the top-level attributes that the projection reads, sorted, or nil for all.
func (p *Projection) Attributes() []string {
	if p == nil {
		return nil
	}
	names := make([]string, len(p.paths))
	for i, steps := range p.paths {
		names[i] = steps[0].Key
	}
	return slices.Compact(names)
}

// Of returns the parts that the item has. A list keeps its picked elements, in order and without gaps.
func (p *Projection) Of(item value.Item) value.Item {
	if p == nil {
		return item
	}
	return pick(value.Map(item), p.paths, 0).Item()
}

// pick returns what sorted paths take from the value that their first depth steps all lead to.
func pick(from value.Value, paths [][]Step, depth int) value.Value {
	var attributes []value.Attribute
	var elements []value.Value
	for len(paths) > 0 {
		step, count := paths[0][depth], 1
		for count < len(paths) && paths[count][depth] == step {
			count++
		}
		v := step.from(from)
		if len(paths[0]) > depth+1 {
			v = pick(v, paths[:count], depth+1)
		}
		paths = paths[count:]
		switch {
		case v.Missing():
		case step.InList:
			elements = append(elements, v)
		default:
			attributes = append(attributes, value.Attribute{Name: step.Key, Value: v})
		}
	}
	switch {
	case elements != nil:
		return value.List(elements...)
	case attributes != nil:
		return value.Map(value.NewItem(attributes...))
	}
	return value.Value{}
}

// Surviving returns the actions that may leave something at their paths.
// A REMOVE is left out, because in a list the next element takes its place.
func (u Update) Surviving() Update {
	return slices.DeleteFunc(slices.Clone(u), func(a Action) bool { return a.Verb == Remove })
}
