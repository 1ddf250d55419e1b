package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/schema"
)

// withOptions reads a table's options. A global table keeps some of them in its replica, which is otherwise nil.
func (r *reader) withOptions(table *schema.Table, n, replica *node) *schema.Table {
	owner, local := table.Owner(nil).String(), cmp.Or(replica, n)
	read := func(at *node, set func(*schema.Options)) {
		if at == nil {
			return
		}
		r.leniently(at, owner, at.label(), func() {
			options := table.Options
			set(&options)
			changed, err := table.WithOptions(options)
			if r.check(at, owner, err); r.fault == nil {
				table = changed
			}
		})
	}
	stream, ttl := n.property("StreamSpecification"), n.property("TimeToLiveSpecification")
	protection := local.property("DeletionProtectionEnabled")
	recovery := local.property("PointInTimeRecoverySpecification")
	read(stream, func(o *schema.Options) { o.Stream = r.stream(r.as(object, stream), owner) })
	read(ttl, func(o *schema.Options) { o.TTL = r.ttl(r.as(object, ttl)) })
	read(protection, func(o *schema.Options) { o.DeletionProtection = r.isTrue(r.as(scalar, protection)) })
	read(recovery, func(o *schema.Options) { o.PointInTimeRecovery = r.recovery(r.as(object, recovery), owner) })
	var tags []*node
	read(local.property("Tags"), func(*schema.Options) { tags = r.tagEntries(local.property("Tags")) })
	for _, entry := range tags {
		r.withSymbols(func() {
			read(entry, func(o *schema.Options) { o.Tags = schema.WithTags(o.Tags, r.tag(entry)...) })
		})
	}
	class := cmp.Or(local.property("TableClass"), n.property("TableClassSummary"))
	encryption := cmp.Or(n.property("SSESpecification"), n.property("SSEDescription"))
	read(class, func(o *schema.Options) { o.Class = r.class(class) })
	read(encryption, func(o *schema.Options) { o.Encryption = r.encryption(r.as(object, encryption), replica) })
	if table.Throughput.OnDemand() {
		at := cmp.Or(n.property("OnDemandThroughput"), n.property("WriteOnDemandThroughputSettings"),
			replica.property("ReadOnDemandThroughputSettings"))
		read(at, func(o *schema.Options) { o.Limits.Maximum = r.maximum(n, replica, nil) })
	}
	read(n.property("Replicas"), func(o *schema.Options) { o.Replicas = r.replicas(table, n, replica) })
	return table
}

// leniently leaves out an option that cannot be read, since the table is of use without it.
// A comparison is not.
func (r *reader) leniently(at *node, owner, option string, read func()) {
	if r.fault != nil {
		return
	}
	read()
	if bad := r.fault; bad != nil && !r.comparing {
		r.fault = nil
		r.lose(option)
		r.warn(at, "%s: left out %s: %s", owner, option, bad.cause.Message+advice(bad.cause))
	}
}

// class reads a TableClass, or the TableClassSummary of a description.
func (r *reader) class(n *node) string {
	if n != nil && strings.EqualFold(n.name, "TableClassSummary") {
		n = r.as(object, n).property("TableClass")
	}
	return schema.ClassOf(r.oneOf(r.as(scalar, n), schema.StandardClass, schema.InfrequentAccess))
}

// encryption returns the KMS key. A global table names that in its replica, which is otherwise nil.
func (r *reader) encryption(n, replica *node) string {
	pass(n, "SSEType")
	defer r.warnUnread(n)
	key := cmp.Or(r.symbolic(n, "KMSMasterKeyId"), r.symbolic(n, "KMSMasterKeyArn"))
	enabled := r.isTrue(cmp.Or(r.optional(scalar, n, "SSEEnabled"), r.optional(scalar, n, "Enabled")))
	if status := r.optional(scalar, n, "Status"); status != nil {
		enabled = !strings.HasPrefix(status.text, "DISABL")
	}
	if !enabled {
		return ""
	}
	return cmp.Or(key, r.replicaKey(replica), schema.ManagedKey)
}

// symbolic returns an optional property's text, which in a comparison may hold symbols.
func (r *reader) symbolic(parent *node, name string) (text string) {
	r.withSymbols(func() { text = r.optional(scalar, parent, name).textOrEmpty() })
	return text
}

// warmth reads the WarmThroughput of a table or a global index.
func (r *reader) warmth(of *node, owner string) (warm schema.Throughput) {
	const name = "WarmThroughput"
	if stated := of.property(name); stated != nil {
		r.leniently(stated, owner, name, func() {
			n := r.as(object, stated)
			pass(n, "Status")
			warm.Read, warm.Write = r.mostUnits(n, "ReadUnitsPerSecond"), r.mostUnits(n, "WriteUnitsPerSecond")
			r.warnUnread(n)
		})
	}
	if warm != (schema.Throughput{}) {
		r.lose(name) // no writer has words for it
	}
	return warm
}

// maximum reads the on-demand maximum of an index or, if index is nil, of the table.
// A global table has that of reads in its replica, which is otherwise nil.
func (r *reader) maximum(of, replica *node, index *schema.Index) schema.Throughput {
	if replica != nil {
		writes := r.optional(object, of, "WriteOnDemandThroughputSettings")
		defer r.warnUnread(writes)
		reads := r.readMaximum(replica, index)
		return schema.Throughput{Read: reads, Write: r.mostUnits(writes, "MaxWriteRequestUnits")}
	}
	both := r.optional(object, of, "OnDemandThroughput")
	defer r.warnUnread(both)
	reads, writes := r.mostUnits(both, "MaxReadRequestUnits"), r.mostUnits(both, "MaxWriteRequestUnits")
	return schema.Throughput{Read: reads, Write: writes}
}

// mostUnits returns 0 for a maximum that is absent, or awsform.NoMaximum.
func (r *reader) mostUnits(n *node, name string) int64 {
	if r.optional(scalar, n, name) == nil {
		return 0
	}
	return max(0, r.units(n, name))
}

func (r *reader) isTrue(n *node) bool { return r.oneOf(n, "true", "false") == "true" }

func (r *reader) stream(n *node, owner string) schema.StreamView {
	// A template has no StreamEnabled.
	if enabled := r.optional(scalar, n, "StreamEnabled"); n == nil || enabled != nil && !r.isTrue(enabled) {
		pass(n, "StreamViewType")
		r.warnIgnored(n, owner)
		return ""
	}
	view := schema.StreamView(r.text(n, "StreamViewType"))
	r.warnIgnored(n, owner)
	return view
}

func (r *reader) ttl(n *node) string {
	pass(n, "AttributeName")
	defer r.warnUnread(n)
	if !r.isTrue(r.required(scalar, n, "Enabled")) {
		r.ttlOff = WithName
		if name := n.property("AttributeName"); name == nil || name.shape == scalar && name.text == "" {
			r.ttlOff = WithoutName
		}
		return ""
	}
	return r.text(n, "AttributeName")
}

func (r *reader) recovery(n *node, owner string) bool {
	enabled := r.isTrue(r.optional(scalar, n, "PointInTimeRecoveryEnabled"))
	if !enabled {
		pass(n, "RecoveryPeriodInDays")
	}
	r.warnIgnored(n, owner)
	return enabled
}

// tagEntries takes a list, or the object that a SimpleTable has in its place.
func (r *reader) tagEntries(n *node) []*node {
	want := list
	if r.template != nil {
		if found, err := r.template.evaluate(n); err == nil && found.shape == object {
			want = object
		}
	}
	return cmp.Or(r.as(want, n), &node{}).children
}

// tag returns none for an entry that a condition removes.
func (r *reader) tag(entry *node) []schema.Tag {
	if entry.parent.shape == object {
		if text := r.as(scalar, entry); text != nil {
			return []schema.Tag{{Key: entry.name, Value: text.text}}
		}
	} else if pair := r.as(object, entry); pair != nil {
		defer r.warnUnread(pair)
		return []schema.Tag{{Key: r.text(pair, "Key"), Value: r.text(pair, "Value")}}
	}
	return nil
}

// ownRegion is the parameter that stands for the Region of the stack.
const ownRegion = "AWS::Region"

// The kinds of consistency between replicas.
const (
	eventual = "EVENTUAL"
	strong   = "STRONG"
)

// isOwnRegion reports whether a node is a replica's Region that refers to the stack's.
func isOwnRegion(n *node) bool {
	return n != nil && n.name == "Region" && n.member("Ref").textOrEmpty() == ownRegion
}

// region returns the Region of a global table's replica, or "" if that cannot be resolved.
func (r *reader) region(replica *node) string {
	pass(replica, "Region")
	stated := replica.property("Region")
	if stated == nil {
		return ""
	}
	if isOwnRegion(stated) {
		return ownRegion
	}
	region, err := r.template.text(stated)
	if err != nil { // an expression is noted as unkept, whether or not it has a value
		r.failIfComparing(stated, "Region", err)
	}
	return region
}

// replicas reads those besides the table itself. The first is nil unless the table is a template's global one.
func (r *reader) replicas(table *schema.Table, n, first *node) (replicas []schema.Replica) {
	entries := r.objects(n, "Replicas")
	if len(entries) < 2 && first != nil {
		return nil
	}
	consistency := r.optional(scalar, n, "MultiRegionConsistency")
	for i, entry := range entries {
		var replica schema.Replica
		switch {
		case first == nil:
			replica = r.describedReplica(entry)
		case i == 0:
			continue
		default:
			replica = r.templateReplica(table, entry)
		}
		replica.DeletionProtection = r.isTrue(r.optional(scalar, entry, "DeletionProtectionEnabled"))
		stated := cmp.Or(r.optional(scalar, entry, "MultiRegionConsistency"), consistency)
		replica.StronglyConsistent = r.oneOf(stated, eventual, strong) == strong
		leave := r.enterScope(replica.Region)
		r.warnUnreadInReplica(entry)
		leave()
		// A description may list the table's own Region too.
		if !strings.Contains(n.property("TableArn").textOrEmpty(), ":"+replica.Region+":") {
			replicas = append(replicas, replica)
		}
	}
	return replicas
}

// describedReplica reads a replica of a description, or of Terraform.
func (r *reader) describedReplica(n *node) schema.Replica {
	return schema.Replica{
		Region:              r.text(n, "RegionName"),
		Encryption:          r.optional(scalar, n, "KMSMasterKeyId").textOrEmpty(),
		PointInTimeRecovery: r.isTrue(r.optional(scalar, n, "PointInTimeRecoveryEnabled")),
		SharesTags:          r.isTrue(r.optional(scalar, n, "PropagateTags")),
	}
}

// templateReplica reads a later replica of a global table. Its class, maximums and tags are kept only as the table's.
func (r *reader) templateReplica(table *schema.Table, n *node) schema.Replica {
	var tags []schema.Tag
	for _, entry := range r.objects(n, "Tags") {
		tags = schema.WithTags(tags, schema.Tag{Key: r.text(entry, "Key"), Value: r.symbolic(entry, "Value")})
	}
	region := r.region(n)
	defer r.enterScope(region)()
	replica := schema.Replica{
		Region:              region,
		Encryption:          r.replicaKey(n),
		PointInTimeRecovery: r.recovery(r.optional(object, n, "PointInTimeRecoverySpecification"), n.label()),
		SharesTags:          tags != nil,
	}
	if replica.Region == "" {
		r.fail(faultAt(n.line, "a replica has no known Region"))
	}
	otherMaximum := func(ix schema.Index) bool { return r.readMaximum(n, &ix) != ix.Limits.Maximum.Read }
	first := table.Options
	if r.class(n.property("TableClass")) != first.Class || tags != nil && !slices.Equal(tags, first.Tags) ||
		r.readMaximum(n, nil) != first.Limits.Maximum.Read || slices.ContainsFunc(table.GlobalIndexes(), otherMaximum) {
		r.lose("a replica's own class, tags or maximum")
		for _, name := range []string{"TableClass", "Tags", "ReadOnDemandThroughputSettings", "GlobalSecondaryIndexes"} {
			r.noteUnmodelled(n, n.property(name))
		}
		r.warn(n, "the replica in %s has its own class, tags or maximums, which are not kept", brief(replica.Region))
	}
	return replica
}

func (r *reader) replicaKey(replica *node) string {
	encryption := r.optional(object, replica, "SSESpecification")
	defer r.warnUnread(encryption)
	return r.symbolic(encryption, "KMSMasterKeyId")
}

// readMaximum returns a replica's on-demand maximum of reads for an index or, if index is nil, for the table.
func (r *reader) readMaximum(replica *node, index *schema.Index) int64 {
	reads := r.optional(object, r.inReplica(replica, index), "ReadOnDemandThroughputSettings")
	defer r.warnUnread(reads)
	return r.mostUnits(reads, "MaxReadRequestUnits")
}
