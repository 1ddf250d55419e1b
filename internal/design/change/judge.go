package change

import (
	"cmp"
	"slices"
	"strings"
)

// judge gives each change its risk, by the rules and by what guards the table.
func (p *pair) judge(via Tool) {
	for _, c := range p.changes {
		c.effect = p.apply(c, p.ruleFor(c, via), via)
		if via == Terraform {
			p.noteVersions(c)
		}
	}
	if slices.ContainsFunc(p.changes, func(c *Change) bool { return c.effect == replaces }) {
		p.foldIntoReplacement()
		return
	}

	p.applyIfSeveral(severalIndexes, via, kind.changesGlobalIndex)
	p.applyIfSeveral(severalReplicas, via, func(k kind) bool { return k == addReplica || k == removeReplica })
	for _, c := range p.changes {
		if c.kind == changeStreamView && via == CloudFormation && len(p.old.Definition.Options.Replicas) > 0 {
			c.raise(Rejected, "A global table's stream can change only while it has one replica.",
				"Remove the other replicas first, or keep the view.")
		}
	}
}

// foldIntoReplacement takes back the risks of altering a table that is made anew instead.
func (p *pair) foldIntoReplacement() {
	tellsWhy := func(c *Change) bool { return c.effect == replaces && c.kind != forceReplacement }
	if slices.ContainsFunc(p.changes, tellsWhy) {
		p.changes = slices.DeleteFunc(p.changes, func(c *Change) bool { return c.kind == forceReplacement })
	}
	for _, c := range p.changes {
		if c.effect != replaces && c.effect != abandons && c.kind != unmodelled && c.kind != flaw {
			*c = Change{Table: c.Table, Index: c.Index, Summary: c.Summary, kind: c.kind, effect: inPlace}
			c.Why = []string{"The new table is made with this change."}
		}
	}
}

// ruleFor returns the rule of a change, which is that of its kind unless the tool takes it for something else.
func (p *pair) ruleFor(c *Change, via Tool) kind {
	switch {
	case via == CloudFormation && c.kind.changesGlobalIndex() && c.kind != changeIndexKeyType:
		if a := p.next.Amplify; a != nil && a.MayReplace && a.ReplaceForIndexes {
			return sandboxIndex
		}
	case via == Terraform && c.kind == changeLocalIndex:
		old, next := p.old.Definition.Index(c.Index), p.next.Definition.Index(c.Index)
		if old != nil && next != nil && old.Local == next.Local && old.Key.Spelt() == next.Key.Spelt() &&
			sameProjection(old.Projection, next.Projection) {
			return changeKeyType // only an attribute block differs
		}
	}
	return c.kind
}

// noteVersions tells of a change that some versions of Terraform's provider get wrong.
// The risk stays that of the versions which make it as written.
func (p *pair) noteVersions(c *Change) {
	if p.old == nil || p.next == nil || p.isResource(c.Index) {
		return
	}
	if c.kind == dropIndex && p.old.Definition.Options.Resource.KeySchemaBlocks &&
		len(p.next.Definition.GlobalIndexes()) > 0 {
		c.Why = append(c.Why, "With key_schema, versions 6.29 to 6.35 of the provider also rebuild the other indexes.")
	}
	old, next := p.old.Definition.Index(c.Index), p.next.Definition.Index(c.Index)
	if c.kind == dropIndex && len(p.next.Definition.GlobalIndexes()) == 0 ||
		c.kind == changeLocalIndex && old != nil && next != nil && old.Local && next.Local {
		c.Why = append(c.Why, "Some versions of the provider, such as 6.46, plan nothing and leave the index as it is.")
	}
}

func (p *pair) applyIfSeveral(several kind, via Tool, counts func(kind) bool) {
	changes := slices.DeleteFunc(slices.Clone(p.changes), func(c *Change) bool { return !counts(c.kind) })
	if len(changes) < 2 {
		return
	}
	for _, c := range changes {
		p.apply(c, several, via)
	}
}

// apply holds a change to one rule.
func (p *pair) apply(c *Change, k kind, via Tool) effect {
	rule := &rules[k]
	cell := rule.cellFor(via, cmp.Or(p.next, p.old), c.Index)

	risk, why := Safe, cell.why
	if cell.unsure {
		why += " This is not certain; it is the worse of what has been reported."
	}
	switch cell.effect {
	case inPlace:
	case interrupts, endsIndex:
		risk = Disrupts
	case refuses:
		risk = Rejected
	case abandons:
		risk = Destroys
	case replaces:
		var guard string
		risk, guard = p.replacement(via)
		why += guard
	case deletes:
		if p.isKept(via) && k == removeTable {
			why = "The table and its items stay, and the tool no longer manages them."
			break
		}
		risk = Destroys
		if p.old.Definition.Options.DeletionProtection {
			risk, why = Rejected, why+isProtected
		}
	}
	c.raise(risk, why, cmp.Or(cell.instead, rule.instead))
	return cell.effect
}

// isKept reports whether the tool leaves a table standing when it is no longer in the definition.
func (p *pair) isKept(via Tool) bool {
	return via != API && p.released ||
		via == CloudFormation && strings.HasPrefix(p.old.Definition.Options.Resource.DeletionPolicy, "Retain")
}

// What may come of an attempt to replace a table. Each follows the sentence of a rule.
const (
	isProtected = " Only its deletion protection stops that, so the deletion fails."
	nameIsTaken = " The new table is made first, and its name is taken, so the deployment fails."
	nameIsKept  = " The old one is kept, so its name is taken, and the deployment fails unless it imports the table."
	leftBehind  = " The items stay in the old table, which is no longer used."
	itemsLost   = " Every item is lost."
)

// replacement returns what comes of a tool's attempt to replace the table.
func (p *pair) replacement(via Tool) (Risk, string) {
	keepsName := !p.renames() && !p.next.Definition.Options.Resource.GeneratedName
	kept := p.readdressed && p.isKept(via)
	switch {
	case keepsName && kept:
		return Rejected, nameIsKept
	case kept:
		return Destroys, leftBehind
	case via != CloudFormation:
		return p.replacementByTerraform(keepsName)
	case p.next.Amplify != nil && !p.readdressed:
		return p.replacementByAmplify()
	}
	return p.replacementByCloudFormation(keepsName)
}

// replacementByCloudFormation creates before it deletes, within one stack. Two stacks deploy in either order.
func (p *pair) replacementByCloudFormation(keepsName bool) (Risk, string) {
	protected := p.old.Definition.Options.DeletionProtection
	switch {
	case keepsName && (!p.restacked || protected):
		return Rejected, nameIsTaken
	case protected, !p.readdressed && p.next.Definition.Options.Resource.UpdateReplacePolicy == "Retain":
		return Destroys, leftBehind
	}
	return Destroys, itemsLost
}

// replacementByAmplify is by Amplify's own code, which deletes before it creates.
func (p *pair) replacementByAmplify() (Risk, string) {
	switch {
	case !p.next.Amplify.MayReplace:
		return Rejected, " Amplify refuses that without allowDestructiveGraphqlSchemaUpdates."
	case p.old.Definition.Options.DeletionProtection:
		return Rejected, isProtected
	}
	return Destroys, itemsLost
}

// replacementByTerraform heeds the new side's lifecycle, which has no say over a table at another address.
func (p *pair) replacementByTerraform(keepsName bool) (Risk, string) {
	switch lifecycle := p.next.Definition.Options.Resource; {
	case keepsName && lifecycle.CreateBeforeDestroy && !p.readdressed:
		return Rejected, nameIsTaken
	case lifecycle.PreventDestroy && !p.readdressed:
		return Rejected, " Only prevent_destroy stops that, so the plan fails."
	case p.old.Definition.Options.DeletionProtection:
		return Rejected, isProtected
	}
	return Destroys, itemsLost
}
