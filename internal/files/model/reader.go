package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/text/suggest"
	"github.com/keyql/keyql/value"
)

const maxWarnings = 50

// reader takes tables out of a document. It keeps the first fault, and from then
// on finds nothing, so that its callers need not check each step. A nil node is
// an absent value.
type reader struct {
	file     string
	given    *givenValues
	template *template // nil unless the document is one
	model    Model
	fault    *fault
}

func (r *reader) fail(bad *fault) {
	if r.fault == nil {
		r.fault = bad
	}
}

func (r *reader) place(line int) string {
	if line == 0 {
		return r.file
	}
	return r.file + ":" + strconv.Itoa(line)
}

func (r *reader) warn(at *node, format string, args ...any) {
	switch count := len(r.model.Warnings); {
	case r.fault != nil || count > maxWarnings:
	case count == maxWarnings:
		r.model.Warnings = append(r.model.Warnings, r.file+": further warnings are left out")
	default:
		r.model.Warnings = append(r.model.Warnings, r.place(at.line)+": "+fmt.Sprintf(format, args...))
	}
}

// as returns the value that n stands for, which must have the shape.
func (r *reader) as(want shape, n *node) *node {
	if n == nil || r.fault != nil {
		return nil
	}
	n.visited = true
	found := n
	if r.template != nil {
		var err error
		found, err = r.template.evaluate(n)
		if err != nil {
			r.fail(faultAt(n.line, "cannot resolve %s: %w", n.label(), err).
				withHint("write the value in its place, or take it from a parameter with a Default"))
			return nil
		}
	}
	if found.shape == null {
		return nil
	}
	if found.shape != want {
		r.fail(faultAt(n.line, "%s must be %s, but is %s", n.label(), want, found.shape))
		return nil
	}
	return found
}

// optional returns a property of an object.
func (r *reader) optional(want shape, parent *node, name string) *node {
	return r.as(want, parent.property(name))
}

// required is optional for a property that must be there if its parent is.
func (r *reader) required(want shape, parent *node, name string) *node {
	found := r.optional(want, parent, name)
	if found == nil && parent != nil && r.fault == nil {
		bad := faultAt(parent.line, "%s has no %s", parent.label(), name)
		if typo, ok := suggest.Closest(name, unvisited(parent)); ok {
			bad = bad.withHint("did you mean %s, where it says %s?", name, brief(typo))
		}
		r.fail(bad)
	}
	return found
}

// entries returns the values in a list.
func (r *reader) entries(want shape, parent *node) []*node {
	if parent == nil {
		return nil
	}
	var found []*node
	for _, child := range parent.children {
		if entry := r.as(want, child); entry != nil {
			found = append(found, entry)
		}
	}
	return found
}

// objects returns the objects in a property that is an optional list.
func (r *reader) objects(parent *node, name string) []*node {
	return r.entries(object, r.optional(list, parent, name))
}

// text returns a required property's text.
func (r *reader) text(parent *node, name string) string {
	if found := r.required(scalar, parent, name); found != nil {
		return found.text
	}
	return ""
}

// oneOf returns the word that a scalar spells in any case, or "" if it is absent.
func (r *reader) oneOf(n *node, words ...string) string {
	if n == nil {
		return ""
	}
	for _, word := range words {
		if strings.EqualFold(strings.TrimSpace(n.text), word) {
			return word
		}
	}
	r.fail(faultAt(n.line, "%s is %s, but must be one of %s", n.label(), brief(n.text), strings.Join(words, ", ")))
	return ""
}

// units returns a required property that counts capacity units.
func (r *reader) units(parent *node, name string) int64 {
	found := r.required(scalar, parent, name)
	if found == nil {
		return 0
	}
	if number, err := value.ParseNumber(strings.TrimSpace(found.text)); err == nil {
		if units, err := strconv.ParseInt(number.Text(), 10, 64); err == nil {
			return units
		}
	}
	r.fail(faultAt(found.line, "%s is %s, but must be a whole number", name, brief(found.text)))
	return 0
}

// warnIgnored names the properties of an object that nothing has read. They are
// settings that a definition written from here would lack, or misspellings.
func (r *reader) warnIgnored(n *node, owner string) {
	const mostNames = 20
	names := slices.DeleteFunc(unvisited(n), func(name string) bool { return isBookkeeping(name) || isUnset(n.member(name)) })
	if len(names) > mostNames {
		names = append(names[:mostNames], "...")
	}
	for i, name := range names {
		names[i] = brief(name)
	}
	if len(names) > 0 {
		r.warn(n, "%s: ignored %s", owner, strings.Join(names, ", "))
	}
}

func unvisited(n *node) []string {
	if n == nil {
		return nil
	}
	var names []string
	for _, child := range n.children {
		if !child.visited {
			names = append(names, child.name)
		}
	}
	return names
}

// isUnset reports whether a value holds only zeros and falses, as describe-table
// prints for the throughput of an on-demand table and for features that are off.
func isUnset(n *node) bool {
	if n.shape == scalar {
		return n.text == "0" || n.text == "false" || isBookkeeping(n.name)
	}
	return !slices.ContainsFunc(n.children, func(child *node) bool { return !isUnset(child) })
}

// isBookkeeping reports whether a property is a tool's own note, and no setting of a table.
func isBookkeeping(name string) bool {
	switch name {
	case "TableArn", "TableId", "TableStatus", "TableSizeBytes", "CreationDateTime", "ItemCount",
		"IndexArn", "IndexSizeBytes", "Backfilling", "LatestStreamArn", "LatestStreamLabel",
		"LastIncreaseDateTime", "LastDecreaseDateTime", "NumberOfDecreasesToday",
		"DataAccess", "SampleDataFormats":
		return true
	}
	return false
}
