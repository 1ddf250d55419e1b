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
	file         string
	given        *givenValues
	comparing    bool
	lasting      bool
	template     *template // nil unless the document is one
	includes     includes
	loops        loopBudget
	nestedStacks int    // how many have been read
	stackPrefix  string // starts each address, if the file is one of several stacks
	model        Model
	names        map[string]bool // of the model's tables
	fault        *fault

	// Of the table being read.
	unkept     []string
	ttlOff     TTLOff
	flaws      []string
	unmodelled map[string][]string // nil between tables
	scope      string              // starts the names in unmodelled
}

func newReader(options Options) *reader {
	return &reader{
		given: newGivenValues(options.Given), comparing: options.Comparing, lasting: options.Lasting,
		names: map[string]bool{},
	}
}

func (r *reader) fail(bad *fault) {
	if r.fault == nil {
		r.fault = bad
	}
}

func (r *reader) place(line int) string {
	if file, own := r.includes.locate(line); file != "" {
		return place(brief(file), own)
	}
	return place(r.file, line)
}

func place(file string, line int) string {
	if line == 0 {
		return file
	}
	return file + ":" + strconv.Itoa(line)
}

// warn adds a warning once, however often its node is read.
func (r *reader) warn(at *node, format string, args ...any) {
	if r.fault != nil {
		return
	}
	warning := r.place(at.line) + ": " + fmt.Sprintf(format, args...)
	switch count := len(r.model.Warnings); {
	case count > maxWarnings || slices.Contains(r.model.Warnings, warning):
	case count == maxWarnings:
		r.model.Warnings = append(r.model.Warnings, r.file+": further warnings are left out")
	default:
		r.model.Warnings = append(r.model.Warnings, warning)
	}
}

// flaw notes what DynamoDB would refuse in the table being read.
func (r *reader) flaw(format string, args ...any) {
	r.flaws = append(r.flaws, fmt.Sprintf(format, args...))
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
			r.fail(r.cannotResolve(n, n.label(), err))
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
	found.readAs = n.name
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
// settings that a definition written from here would lack, misspellings, or in the wrong place.
func (r *reader) warnIgnored(n *node, owner string) {
	const mostNames = 20
	if n == nil {
		return
	}
	var names []string
	for _, child := range n.children {
		if !child.visited && !r.isUnset(child, 0) {
			names = append(names, brief(child.name))
			r.noteUnmodelled(n, child)
		}
	}
	r.lose(names...)
	if len(names) > mostNames {
		names = append(names[:mostNames], "...")
	}
	if len(names) > 0 {
		r.warn(n, "%s: ignored %s", owner, strings.Join(names, ", "))
	}
}

// warnUnread is warnIgnored for a small object inside a table.
func (r *reader) warnUnread(n *node) {
	if n != nil {
		r.warnIgnored(n, n.label())
	}
}

// pass marks properties that need no reading.
func pass(n *node, names ...string) {
	for _, name := range names {
		if found := n.property(name); found != nil {
			found.visited = true
		}
	}
}

// isUnset reports whether a value is removed by AWS::NoValue or holds only zeros and falses,
// as describe-table prints for the throughput of an on-demand table and for features that are off.
func (r *reader) isUnset(n *node, depth int) bool {
	if isBookkeeping(n.name) {
		return true
	}
	if r.template != nil {
		var err error
		n, err = r.template.evaluate(n)
		if err != nil || depth > maxDepth { // variables can make a value that holds itself
			return false
		}
	}
	if n.shape == scalar {
		return n.text == "0" || strings.EqualFold(n.text, "false")
	}
	return !slices.ContainsFunc(n.children, func(child *node) bool { return !r.isUnset(child, depth+1) })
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

// isBookkeeping reports whether a property is a tool's own note, and no setting of a table.
func isBookkeeping(name string) bool {
	switch name {
	case "TableArn", "TableId", "TableStatus", "TableSizeBytes", "CreationDateTime", "ItemCount",
		"IndexArn", "IndexSizeBytes", "Backfilling", "LatestStreamArn", "LatestStreamLabel",
		"LastIncreaseDateTime", "LastDecreaseDateTime", "NumberOfDecreasesToday",
		"GlobalTableVersion", "ReplicaStatus", "LastUpdateDateTime", "DataAccess", "SampleDataFormats":
		return true
	}
	return false
}
