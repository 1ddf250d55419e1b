package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/schema"
)

// match pairs the tables of two sides as a tool does: by address if it keeps them, and otherwise by name.
func match(old, next *model.Model, via Tool) []*pair {
	m := matcher{
		oldAddress: func(t *model.Table) string { return addressOf(t, old.Format, via) },
		newAddress: func(t *model.Table) string { return addressOf(t, next.Format, via) },
	}
	for i := range old.Tables {
		m.pairs = append(m.pairs, &pair{old: &old.Tables[i], released: next.Releases(old.Tables[i].Address)})
	}
	for i := range next.Tables {
		m.unmatched = append(m.unmatched, &next.Tables[i])
	}

	moved := func(t *model.Table) string { return cmp.Or(next.Moves[m.oldAddress(t)], m.oldAddress(t)) }
	m.pairBy(moved, m.newAddress, false)
	// Terraform itself moves a resource that gains or loses a count.
	m.pairBy(func(t *model.Table) string { return strings.TrimSuffix(moved(t), "[0]") },
		func(t *model.Table) string { return strings.TrimSuffix(m.newAddress(t), "[0]") }, false)
	m.pairBy(nameOf, nameOf, true)
	m.pairBy(generatedKey(m.oldAddress), generatedKey(m.newAddress), true)
	for _, table := range m.unmatched {
		m.pairs = append(m.pairs, &pair{next: table})
	}
	slices.SortStableFunc(m.pairs, func(a, b *pair) int { return strings.Compare(a.name(), b.name()) })
	return m.pairs
}

// addressOf returns what a tool knows a table by, or "" if the side does not say.
func addressOf(t *model.Table, format model.Format, via Tool) string {
	if via == API || ToolOf(formatOf(t, format)) != via {
		return ""
	}
	return t.Address
}

// formatOf returns the format that a side's table was defined in, which for one that a script imported is not SQL.
func formatOf(t *model.Table, side model.Format) model.Format {
	switch {
	case side != model.SQL || t.Address == "":
		return side
	case t.Definition.Options.Resource.ID != "":
		return model.CloudFormation
	}
	return model.Terraform
}

type matcher struct {
	oldAddress, newAddress func(*model.Table) string

	pairs     []*pair        // one for each old table
	unmatched []*model.Table // of the new side
}

// pairBy pairs the tables that are left and have the same identity. An empty one is nobody's.
func (m *matcher) pairBy(ofOld, ofNew func(*model.Table) string, despiteAddress bool) {
	waiting := map[string]*pair{}
	for _, p := range slices.Backward(m.pairs) {
		if identity := ofOld(p.old); p.next == nil && identity != "" {
			waiting[identity] = p
		}
	}
	m.unmatched = slices.DeleteFunc(m.unmatched, func(table *model.Table) bool {
		p := waiting[ofNew(table)]
		if p == nil || p.next != nil {
			return false
		}
		p.next = table
		p.readdressed = despiteAddress && m.oldAddress(p.old) != "" && m.newAddress(table) != ""
		return true
	})
}

func nameOf(t *model.Table) string { return t.Definition.Name }

// generatedKey is the identity of a table whose name is left to the tool: all that people can know it by is its key.
func generatedKey(address func(*model.Table) string) func(*model.Table) string {
	return func(t *model.Table) string {
		if !t.Definition.Options.Resource.GeneratedName || address(t) == "" {
			return ""
		}
		return fmt.Sprint(t.Definition.Key)
	}
}

// completed returns a table with the other side's value of whatever its own format cannot state.
func completed(table *model.Table, format model.Format, other *model.Table) *model.Table {
	whole := *table
	whole.Definition = table.Definition.Clone()
	own, given := &whole.Definition.Options, other.Definition.Options
	if format == model.JSON || format == model.Workbench {
		own.TTL = cmp.Or(own.TTL, given.TTL)
		own.PointInTimeRecovery = own.PointInTimeRecovery || given.PointInTimeRecovery
	}
	if key := given.Encryption; format == model.Live && own.Encryption != "" && key != "" && !isKeyARN(key) {
		own.Encryption = given.Encryption // DynamoDB tells a key's ARN, and only KMS knows its other names
	}
	if format == model.Workbench {
		*own = given
	}
	if ToolOf(format) == API && format != model.Live && own.Replicas == nil {
		own.Replicas = given.Replicas
	}
	for i := range whole.Definition.Indexes {
		ix := &whole.Definition.Indexes[i]
		if twin := other.Definition.Index(ix.Name); twin != nil && format == model.SQL {
			ix.Limits = cmp.Or(ix.Limits, twin.Limits)
		}
	}
	own.Tags = slices.DeleteFunc(slices.Clone(own.Tags), func(tag schema.Tag) bool { // AWS gives these
		return strings.HasPrefix(tag.Key, schema.ReservedTagPrefix)
	})
	return &whole
}

func isKeyARN(key string) bool {
	return strings.HasPrefix(key, "arn:") && strings.Contains(key, ":key/")
}
