// Package expr evaluates conditions and updates, with DynamoDB's logic.
//
// An expression holds no value: a literal is a slot in the Args that come with
// each run. So one expression serves every statement of its shape.
package expr

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/fault"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/value"
)

// Args are the values of a statement's literals, by slot.
type Args []value.Value

// Path leads to an attribute, or to a part of one.
type Path struct {
	Attribute string
	Steps     []Step
}

// Step goes into a map by Key or, if InList, into a list by Position.
type Step struct {
	Key      string
	Position int
	InList   bool
}

// Get returns the value at the path, which is missing if the item has none.
func (p Path) Get(item value.Item) value.Value {
	v := item.Get(p.Attribute)
	for _, step := range p.Steps {
		v = step.from(v)
	}
	return v
}

func (s Step) from(container value.Value) value.Value {
	if !s.InList {
		return container.Item().Get(s.Key)
	}
	if container.Kind() == value.KindList {
		skip := s.Position
		for element := range container.Elements() {
			if skip == 0 {
				return element
			}
			skip--
		}
	}
	return value.Value{}
}

// Is reports whether the path is exactly the named top-level attribute.
func (p Path) Is(attribute string) bool { return p.Attribute == attribute && len(p.Steps) == 0 }

// Equal reports whether two paths are the same.
func (p Path) Equal(other Path) bool {
	return p.Attribute == other.Attribute && slices.Equal(p.Steps, other.Steps)
}

// maxSteps is how deep a path may lead.
const maxSteps = 32

// Check refuses a path that is deeper than any item.
func (p Path) Check() error {
	if len(p.Steps) > maxSteps {
		return fault.Cause{Reason: fault.PathTooDeep, Limit: maxSteps, Actual: int64(len(p.Steps))}.Err()
	}
	return nil
}

// checkApart refuses two paths that one update or projection may not both have: one leads
// into the other, or they take one value for both a map and a list.
func (p Path) checkApart(other Path) error {
	if p.Attribute != other.Attribute {
		return nil
	}
	reason := fault.PathsOverlap
	for i := range min(len(p.Steps), len(other.Steps)) {
		if p.Steps[i].InList != other.Steps[i].InList {
			reason = fault.PathsConflict
			break
		}
		if p.Steps[i] != other.Steps[i] {
			return nil
		}
	}
	return fault.Cause{Reason: reason, Attribute: p.String(), Other: other.String(), Value: PathPair{p, other}}.Err()
}

// PathPair is two paths that clash.
type PathPair [2]Path

func (p PathPair) String() string { return p[0].String() + " and " + p[1].String() }

// Format writes the path, spelling each name with the function given.
func (p Path) Format(spell func(name string) string) string {
	var b strings.Builder
	b.WriteString(spell(p.Attribute))
	for _, step := range p.Steps {
		if step.InList {
			b.WriteString("[" + strconv.Itoa(step.Position) + "]")
		} else {
			b.WriteString("." + spell(step.Key))
		}
	}
	return b.String()
}

func (p Path) String() string { return p.Format(quote.Name) }

// fromItem returns the attribute as a step, and then the path's own.
func (p Path) fromItem() []Step { return append([]Step{{Key: p.Attribute}}, p.Steps...) }

func compareSteps(a, b Step) int {
	return cmp.Or(cmp.Compare(a.Position, b.Position), cmp.Compare(a.Key, b.Key))
}
