package change

import (
	"cmp"
	"maps"
	"slices"

	"github.com/keyql/keyql/internal/model"
)

// This file lists the changes that come of where and how a table is deployed, and not of its definition.

// followStacks notes that a table goes to another stack, whose deployment knows nothing of the first.
func (p *pair) followStacks(old, next *model.Model) {
	was, is := p.old.Place, p.next.Place
	switch {
	case differ(was.Service, is.Service): // nothing deletes the old service's stack
		p.restacked, p.released = true, true
	case differ(was.Template, is.Template): // unless the file is only renamed
		p.restacked = slices.Contains(next.Templates, was.Template) || slices.Contains(old.Templates, is.Template)
	}
	p.readdressed = p.readdressed || p.restacked
}

// differ reports whether both sides say something, and not the same.
func differ(a, b string) bool { return a != "" && b != "" && a != b }

func (p *pair) listPlace() {
	was, is := p.old.Place, p.next.Place
	switch {
	case p.restacked:
		from, to := cmp.Or(was.Service, was.Template), cmp.Or(is.Service, is.Template)
		p.add(changeStack, "", "stack %s becomes %s", from, to)
	case p.readdressed:
		p.add(changeAddress, "", "address %s becomes %s", p.old.Address, p.next.Address)
	}
	switch {
	case differ(was.Region, is.Region) && !was.Unresolved && !is.Unresolved:
		p.add(changeRegion, "", "Region %s becomes %s", was.Region, is.Region)
	case mayChangeRegion(was, is):
		const unstated = "that of the environment"
		p.add(changePlace, "", "Region %s becomes %s", cmp.Or(was.Region, unstated), cmp.Or(is.Region, unstated))
	case differ(was.Provider, is.Provider) && !sameProvider(was, is):
		p.add(changePlace, "", "provider %s becomes %s", was.Provider, is.Provider)
	case differ(was.Credentials, is.Credentials):
		p.add(unmodelled, "", "the provider's profile or role differs")
	}
	if differ(was.Overrides, is.Overrides) {
		p.add(unmodelled, "", "SAM's configuration file differs")
	}
}

// mayChangeRegion compares two configurations, of which one leaves the Region to an expression or the environment.
func mayChangeRegion(was, is model.Place) bool {
	if was.Provider == "" || is.Provider == "" {
		return false
	}
	// A file without its provider's block says nothing of the Region, unless the table itself does.
	return differ(was.Region, is.Region) || was.Region != is.Region && (was.Pinned || is.Pinned)
}

// sameProvider reports whether two providers of different names are known to reach the same account and Region.
func sameProvider(was, is model.Place) bool {
	return was.Credentials != "" && was.Credentials == is.Credentials && was.Region == is.Region
}

// listReplacement finds what makes Terraform replace a table whatever its definition says.
func (p *pair) listReplacement() {
	was, is := p.old.Replacement, p.next.Replacement
	switch {
	case is.Planned:
		p.add(forceReplacement, "", "the plan replaces the table")
	case was.Tainted:
		p.add(forceReplacement, "", "the table is tainted")
	}
	for _, trigger := range slices.Sorted(maps.Keys(is.Triggers)) {
		switch before, known := was.Triggers[trigger]; {
		case !known:
			p.add(addTrigger, "", "replace_triggered_by names %s", trigger)
		case before != is.Triggers[trigger]:
			p.add(fireTrigger, "", "%s changes, which replace_triggered_by names", trigger)
		}
	}
}

// listFlaws finds what DynamoDB refuses. The old side is deployed, so a flaw that it has too must be harmless.
func (p *pair) listFlaws() {
	for _, text := range p.next.Flaws {
		if p.old == nil || !slices.Contains(p.old.Flaws, text) {
			p.add(flaw, "", "%s", text)
		}
	}
}
