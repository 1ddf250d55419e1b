package change

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/model"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

func (p *pair) add(k kind, index, format string, args ...any) {
	summary := fmt.Sprintf(format, args...)
	p.changes = append(p.changes, &Change{Table: p.name(), Index: index, kind: k, Summary: summary})
}

// listChanges finds the differences. Promises and declared types are keyql's own, so they are none.
func (p *pair) listChanges() {
	switch {
	case p.old == nil:
		p.listAddition()
		p.listFlaws()
	case p.next == nil && p.superseded:
		p.add(abandonTable, "", "remove the table, while another is added")
	case p.next == nil:
		p.add(removeTable, "", "remove the table")
	default:
		p.listPlace()
		p.listIdentity()
		p.listIndexes()
		p.listCapacity("", p.old.Definition.Throughput, p.next.Definition.Throughput,
			p.old.Definition.Options.Limits, p.next.Definition.Options.Limits)
		p.listOptions()
		p.listReplicas()
		p.listUnmodelled()
		p.listReplacement()
		p.listFlaws()
	}
}

func (p *pair) listAddition() {
	switch {
	case p.next.Replacement.Planned:
		p.add(replaceUnseen, "", "the plan replaces the table")
	case p.imported:
		p.add(importTable, "", "import the table")
	default:
		p.add(addTable, "", "add the table")
	}
}

func (p *pair) listIdentity() {
	old, next := &p.old.Definition, &p.next.Definition
	from, to := old.Options.Resource, next.Options.Resource
	switch {
	case !p.renames():
	case to.GeneratedName:
		p.add(rename, "", "leave the name to CloudFormation")
	default:
		p.add(rename, "", "rename to %s", quote.Name(next.Name))
	}
	if from.ID != "" && to.ID != "" && from.Type != to.Type {
		p.add(changeType, "", "type %s becomes %s", from.Type, to.Type)
	}
	switch {
	case old.Key.Spelt() != next.Key.Spelt():
		p.add(changeKey, "", "key %s becomes %s", old.Key.Spelt(), next.Key.Spelt())
	case !old.Key.Equal(next.Key):
		p.add(changeKeyType, "", "key %s becomes %s", typed(old.Key), typed(next.Key))
	}
}

// renames reports whether the table gets another name. One that the tool makes up is no name of its own.
func (p *pair) renames() bool {
	old, next := &p.old.Definition, &p.next.Definition
	from, to := old.Options.Resource, next.Options.Resource
	if from.ID != "" && to.ID != "" && (from.GeneratedName || to.GeneratedName) {
		return from.GeneratedName != to.GeneratedName
	}
	return old.Name != next.Name
}

func typed(key schema.Key) string {
	parts := make([]string, len(key.Attributes))
	for i, a := range key.Attributes {
		parts[i] = a.String()
	}
	return "(" + strings.Join(parts, ", ") + ")"
}

func (p *pair) listIndexes() {
	old, next := &p.old.Definition, &p.next.Definition
	for _, ix := range next.Indexes {
		if was := old.Index(ix.Name); was == nil {
			p.add(ifLocal(addIndex, &ix), ix.Name, "add a %s index on %s", ix.Kind(), ix.Key.Spelt())
		} else {
			p.listIndex(was, &ix)
		}
		if move, ok := p.indexMoves[ix.Name]; ok {
			const inline = "a block of the table"
			p.add(move, ix.Name, "%s becomes %s",
				cmp.Or(p.old.IndexAddresses[ix.Name], inline), cmp.Or(p.next.IndexAddresses[ix.Name], inline))
		}
	}
	if p.mismatched {
		p.add(mismatchAttributes, "", "declare an attribute for a key that is ignored")
	}
	for _, ix := range old.Indexes {
		if next.Index(ix.Name) == nil {
			p.add(ifLocal(dropIndex, &ix), ix.Name, "drop the %s index", ix.Kind())
		}
	}
}

// ifLocal returns the kind of a change to an index that is global on every side, or else that for a local one.
func ifLocal(global kind, sides ...*schema.Index) kind {
	if slices.ContainsFunc(sides, func(ix *schema.Index) bool { return ix.Local }) {
		return changeLocalIndex
	}
	return global
}

func (p *pair) listIndex(old, next *schema.Index) {
	alter := ifLocal(alterIndex, old, next)
	switch {
	case old.Local != next.Local:
		p.add(alter, next.Name, "the %s index becomes %s", old.Kind(), next.Kind())
	case old.Key.Spelt() != next.Key.Spelt():
		p.add(alter, next.Name, "key %s becomes %s", old.Key.Spelt(), next.Key.Spelt())
	case !old.Key.Equal(next.Key):
		p.add(ifLocal(changeIndexKeyType, next), next.Name, "key %s becomes %s", typed(old.Key), typed(next.Key))
	case !sameProjection(old.Projection, next.Projection):
		p.add(alter, next.Name, "projection %s becomes %s", old.Projection, next.Projection)
	case !next.Local:
		p.listCapacity(next.Name, old.Throughput, next.Throughput, old.Limits, next.Limits)
	}
}

func sameProjection(a, b schema.Projection) bool {
	sorted := func(p schema.Projection) []string { return slices.Sorted(slices.Values(p.Include)) }
	return a.All == b.All && slices.Equal(sorted(a), sorted(b))
}

// listCapacity is for a global index or, if index is empty, for the table.
func (p *pair) listCapacity(index string, old, next schema.Throughput, oldLimits, newLimits schema.Limits) {
	switch {
	case old.OnDemand() != next.OnDemand() && index != "": // the table's change says it
		return
	case old.OnDemand() != next.OnDemand():
		p.add(changeBilling, "", "%s becomes %s", old, next)
		return
	case next.Read < old.Read || next.Write < old.Write:
		p.add(lowerCapacity, index, "%s becomes %s", old, next)
	case old != next:
		p.add(raiseCapacity, index, "%s becomes %s", old, next)
	}
	if old, next := oldLimits.Maximum, newLimits.Maximum; old != next {
		p.add(changeMaximum, index, "maximum %s becomes %s", units(old), units(next))
	}

	if old, next := oldLimits.Scaled, newLimits.Scaled; old != next && p.sameFormat {
		p.add(changeScaled, index, "autoscaling's maximum %s becomes %s", units(old), units(next))
	}

	// A table is always warm to some degree, so a side that names none asks for no change.
	switch old, next := oldLimits.Warm, newLimits.Warm; {
	case 0 < next.Read && next.Read < old.Read, 0 < next.Write && next.Write < old.Write:
		lower := lowerWarm
		if index != "" {
			lower = lowerIndexWarm
		}
		p.add(lower, index, "warm throughput %s becomes %s", units(old), units(next))
	case next.Read > old.Read || next.Write > old.Write:
		p.add(raiseWarm, index, "warm throughput %s becomes %s", units(old), units(next))
	}
}

func units(t schema.Throughput) string {
	spell := func(n int64) string {
		if n == 0 {
			return "none"
		}
		return strconv.FormatInt(n, 10)
	}
	return "(READ " + spell(t.Read) + ", WRITE " + spell(t.Write) + ")"
}

func (p *pair) listOptions() {
	old, next := p.old.Definition.Options, p.next.Definition.Options
	switch {
	case old.TTL == next.TTL:
	case old.TTL == "":
		p.add(enableTTL, "", "turn TTL on, by %s", quote.Name(next.TTL))
	case next.TTL == "":
		ways := map[model.TTLOff]kind{model.WithName: disableTTL, model.WithoutName: disableUnnamedTTL}
		if ToolOf(p.newFormat) != API {
			ways[model.BySilence] = omitTTL
		}
		p.add(cmp.Or(ways[p.next.TTLOff], disableTTL), "", "turn TTL off")
	default:
		p.add(moveTTL, "", "TTL by %s becomes TTL by %s", quote.Name(old.TTL), quote.Name(next.TTL))
	}
	switch {
	case old.Stream == next.Stream:
	case old.Stream == "":
		p.add(enableStream, "", "turn the stream on, with %s", next.Stream)
	case next.Stream == "":
		p.add(disableStream, "", "turn the stream off")
	default:
		p.add(changeStreamView, "", "stream %s becomes %s", old.Stream, next.Stream)
	}

	if old.Class != next.Class {
		p.add(changeClass, "", "class becomes %s", cmp.Or(next.Class, schema.StandardClass))
	}
	if old.DeletionProtection != next.DeletionProtection {
		p.add(changeProtection, "", "turn deletion protection %s", onOrOff(next.DeletionProtection))
	}
	if old.Encryption != next.Encryption {
		p.add(changeEncryption, "", "encryption key becomes %s", cmp.Or(next.Encryption, "the service's own"))
	}
	if old.PointInTimeRecovery != next.PointInTimeRecovery {
		p.add(changeRecovery, "", "turn point-in-time recovery %s", onOrOff(next.PointInTimeRecovery))
	}
	if !slices.Equal(old.Tags, next.Tags) {
		p.add(changeTags, "", "change the tags")
	}
	if p.sameFormat && old.Policy != next.Policy {
		p.add(unmodelled, "", "the resource policy differs")
	}
	if from, to := old.Resource, next.Resource; p.sameFormat && guards(from) != guards(to) {
		p.add(changeGuards, "", "%s becomes %s", guards(from), guards(to))
	}
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// guards words what keeps a tool from deleting a table.
func guards(r schema.Resource) string {
	var set []string
	if policy := r.DeletionPolicy; policy != "" && policy != "Delete" {
		set = append(set, "DeletionPolicy "+policy)
	}
	if policy := r.UpdateReplacePolicy; policy != "" && policy != "Delete" {
		set = append(set, "UpdateReplacePolicy "+policy)
	}
	if r.PreventDestroy {
		set = append(set, "prevent_destroy")
	}
	return cmp.Or(strings.Join(set, " and "), "no guard against deletion")
}

func (p *pair) listReplicas() {
	old, next := p.old.Definition.Options, p.next.Definition.Options
	before, after := replicasOf(old, next), replicasOf(next, old)
	for _, region := range slices.Sorted(maps.Keys(after)) {
		switch was, existed := before[region]; {
		case !existed:
			p.add(addReplica, "", "add a replica in %s", region)
		case region == old.Resource.Region || region == next.Resource.Region: // its settings are the table's
		case was.StronglyConsistent != after[region].StronglyConsistent:
			p.add(changeReplicaConsistency, "", "change the consistency of the replica in %s", region)
		case was.Encryption != after[region].Encryption:
			p.add(changeReplicaKey, "", "change the encryption key of the replica in %s", region)
		case was != after[region] && p.sameFormat:
			p.add(changeReplicaSettings, "", "change the settings of the replica in %s", region)
		}
	}
	for _, region := range slices.Sorted(maps.Keys(before)) {
		if _, stays := after[region]; !stays {
			p.add(removeReplica, "", "remove the replica in %s", region)
		}
	}
}

// replicasOf returns a side's replicas by Region. The table's own is among them if both sides name theirs.
func replicasOf(side, other schema.Options) map[string]schema.Replica {
	replicas := map[string]schema.Replica{}
	if side.Resource.Region != "" && other.Resource.Region != "" {
		replicas[side.Resource.Region] = schema.Replica{}
	}
	for _, replica := range side.Replicas {
		replicas[replica.Region] = replica
	}
	return replicas
}

// fixedAtCreation has the unmodelled properties whose change takes a new table.
var fixedAtCreation = []string{
	"ImportSourceSpecification", "restore_source_name", "restore_source_table_arn", "restore_date_time",
	"restore_to_latest_time",
}

func (p *pair) listUnmodelled() {
	names := slices.Concat(slices.Collect(maps.Keys(p.old.Unmodelled)), slices.Collect(maps.Keys(p.next.Unmodelled)))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		switch {
		case p.old.Unmodelled[name] == p.next.Unmodelled[name]:
		case p.sameFormat && slices.Contains(fixedAtCreation, name):
			p.add(changeSource, "", "%s differs", name)
		case p.sameFormat:
			p.add(unmodelled, "", "%s differs", name)
		default:
			p.add(unmodelled, "", "%s is stated on one side only", name)
		}
	}
}
