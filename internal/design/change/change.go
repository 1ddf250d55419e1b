// Package change says what deploying one set of definitions over another will destroy, break or cost.
//
// Compare matches the tables as the deploying tool does, lists their differences, and judges each by the rules
// in rules.go. Weigh then adds what items and patterns show, and Steps writes the safest way from one to the other.
package change

import (
	"cmp"
	"slices"

	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/schema"
)

// Tool is what deploys a definition.
type Tool string

// The tools.
const (
	API            Tool = "api"
	CloudFormation Tool = "cloudformation"
	Terraform      Tool = "terraform"
)

// ToolOf returns the tool that usually deploys a format.
func ToolOf(format model.Format) Tool {
	switch format {
	case model.CloudFormation:
		return CloudFormation
	case model.Terraform:
		return Terraform
	}
	return API
}

// Risk is the worst that a change does. A greater one is worse.
type Risk uint8

// The risks.
const (
	Safe     Risk = iota
	Disrupts      // for a time or for good, a read or a write that works today fails, scans or misses items
	Rejected      // the deployment fails
	Destroys      // items are lost, or left behind in a table that is no longer used
)

// riskNames has the name of each risk, at its number.
var riskNames = []string{"safe", "disrupts", "rejected", "destroys"}

func (r Risk) String() string { return riskNames[r] }

// Change is one difference between two definitions, and what comes of it.
type Change struct {
	Table, Index string
	Summary      string
	Risk         Risk
	Why          []string // sentences
	Instead      string   // the safe way to the same end, if this is not safe
	// Once is dollars for a backfill or a copy, and Month the change in a month's bill. Each is nil if not known.
	Once, Month *float64

	kind   kind
	effect effect
}

// raise makes the change at least so risky, for a reason.
func (c *Change) raise(risk Risk, why, instead string) {
	c.Why = append(c.Why, why)
	if risk > c.Risk {
		c.Risk, c.Instead = risk, instead
	}
}

// Diff is all the changes from one side to another.
type Diff struct {
	pairs   []*pair
	rewrite Rewriter
}

// pair is a table on both sides, or on one.
type pair struct {
	old, next *model.Table
	changes   []*Change
	// readdressed means that the tool takes the two for different tables, though people would not.
	readdressed bool
	restacked   bool // whether that is because the new one is in another stack
	released    bool // whether the tool is to forget the old one, and leave it standing
	imported    bool // whether the new one takes over a table that already exists
	superseded  bool // whether the old one is retained and removed, while some other table is added
	newFormat   model.Format
	sameFormat  bool // whether both sides can state the same things

	indexMoves map[string]kind // of the indexes that Terraform takes for other resources than they were
	mismatched bool            // whether ignore_changes leaves a declared attribute in no key

	promised *schema.Definition // the old one with the promises that scripts have made, if any have run
	found    findings
}

// Compare returns what a tool would do to go from one side to the other.
func Compare(old, next *model.Model, via Tool) *Diff {
	d := &Diff{pairs: match(old, next, via)}
	adds := slices.ContainsFunc(d.pairs, func(p *pair) bool { return p.old == nil })
	for _, p := range d.pairs {
		switch {
		case p.old == nil:
			p.imported = next.Imports(p.next.Address)
		case p.next == nil:
			p.superseded = adds && via == CloudFormation && p.isKept(via)
		default:
			p.align(old, next, via)
		}
		p.listChanges()
		p.judge(via)
	}
	return d
}

// align leaves the two tables to differ only where the tool would see a difference.
func (p *pair) align(old, next *model.Model, via Tool) {
	from, to := formatOf(p.old, old.Format), formatOf(p.next, next.Format)
	p.newFormat, p.sameFormat = to, from == to
	p.next = completed(p.next, to, p.old)
	p.old = completed(p.old, from, p.next)
	switch via {
	case API:
	case CloudFormation:
		p.followStacks(old, next)
	case Terraform:
		if p.released && next.Imports(p.next.Address) { // which together are a move
			p.readdressed = false
		}
		if !p.readdressed {
			p.keepIgnored()
			p.followIndexResources(next)
		}
	}
}

// Changes returns the changes, table by table.
func (d *Diff) Changes() (changes []*Change) {
	for _, p := range d.pairs {
		changes = append(changes, p.changes...)
	}
	return changes
}

// Tables returns the sorted names of the old side's tables that change.
func (d *Diff) Tables() (names []string) {
	for _, p := range d.pairs {
		if p.old != nil && len(p.changes) > 0 {
			names = append(names, p.name())
		}
	}
	return names
}

// name returns what the table is called today or, if it is new, what it will be.
func (p *pair) name() string { return cmp.Or(p.old, p.next).Definition.Name }

// needsNewTable reports whether no tool could make the changes to the table that there is.
func (p *pair) needsNewTable() bool {
	return slices.ContainsFunc(p.changes, func(c *Change) bool { return c.kind.needsNewTable() })
}
