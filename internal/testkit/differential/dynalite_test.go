package differential

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
)

const uncheckedWrites = "Unchecked writes"

// dynaliteFaults are where dynalite departs from DynamoDB. They excuse nothing for another server.
var dynaliteFaults = []difference{
	{uncheckedWrites, []aspect{codes}, func(c *comparison) bool {
		return !c.remote.failed() && dynaliteOverlooks(c.embedded.err)
	}},
	{"Empty reads", []aspect{readUnits}, onlyEmptyReadsDiffer},
	{"Consistent scans", []aspect{readUnits}, chargesHalfForAScan},
	{"Misjudged conditions", []aspect{codes, rows, readUnits, writeUnits}, func(c *comparison) bool {
		return slices.ContainsFunc(c.conditions, misjudged.MatchString)
	}},
	{"Colliding keys", []aspect{codes, rows, readUnits, writeUnits}, func(c *comparison) bool {
		return (c.embedded.Path.Index != "" || c.is("CHECK")) && c.hasHadCollidingKeys()
	}},
}

// dynaliteOverlooks reports whether a refusal rests on a rule that dynalite does not check.
func dynaliteOverlooks(refusal diag.Error) bool {
	says := func(words string) bool { return strings.Contains(refusal.Message, words) }
	switch refusal.Code {
	case diag.InvalidValue:
		return says("significant digits") || says("out of range")
	case diag.ItemSize:
		return says("local index")
	case diag.KeySize:
		return says(" index ")
	}
	return false
}

// ownEmptyReads leaves out a write's look for a misspelt name, which alone has a limit, and whose units are told apart.
func (c *comparison) ownEmptyReads() float64 {
	if c.is("UPDATE", "UPSERT", "DELETE") {
		return c.emptyReads - c.emptyLimitedReads
	}
	return c.emptyReads
}

func onlyEmptyReadsDiffer(c *comparison) bool {
	units := reads(c.remote)
	units[payer{c.embedded.Path.Table, c.embedded.Path.Index}] += c.ownEmptyReads()
	return maps.Equal(reads(c.embedded), units)
}

func chargesHalfForAScan(c *comparison) bool {
	path := c.embedded.Path
	units := reads(c.remote)
	scanned := payer{path.Table, path.Index}
	units[scanned] = 2*units[scanned] + c.ownEmptyReads()
	return path.Access == "scan" && path.Consistent && maps.Equal(reads(c.embedded), units)
}

// misjudged finds the tests that dynalite can get wrong, in one of traffic's conditions.
var misjudged = regexp.MustCompile(strings.Join([]string{
	`#\S+ [<=>]+ #`,                       // it takes two missing attributes for equal
	`\{"[LM]":`,                           // it cannot compare lists or maps
	`(begins_with|contains)\(\S+, \{"B":`, // it reads binaries as UTF-8
	`size\(`,                              // it counts UTF-16 units, and gives an empty value no size
	`([<>]=?|BETWEEN|AND) \{"S":"[^"]*[\x{E000}-\x{10FFFF}]`, // it orders strings by UTF-16 units
	`attribute_type\(\S+, \{"S":"(BOOL|S|B)"`,                // it takes FALSE and an empty value for missing
	` IN \(.*(:false|:"")\}`,                                 // the same
}, "|"))

// hasHadCollidingKeys reports whether two keys that were put in one table are the same bytes once
// their parts are joined, as ('ab', 'c') and ('a', 'bc') are. dynalite's indexes take them for one.
func (p *pair) hasHadCollidingKeys() bool {
	for _, t := range p.tables() {
		if len(t.key) < 2 {
			continue
		}
		partitionOf := map[string]string{} // by joined key
		for _, item := range p.tap.itemsPut() {
			partition, sort := item[t.key[0]].bytes(), item[t.key[1]].bytes()
			if partition == "" || sort == "" {
				continue
			}
			if other, seen := partitionOf[partition+sort]; seen && other != partition {
				return true
			}
			partitionOf[partition+sort] = partition
		}
	}
	return false
}
