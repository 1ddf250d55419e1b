package model

import (
	"slices"
	"strings"
)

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
