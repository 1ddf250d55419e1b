package model

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keyql/keyql/internal/schema"
)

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
	region, _ := r.template.text(stated) // an expression is noted as unkept, whether or not it has a value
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
		r.warnUnreadInReplica(entry)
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
		tags = schema.WithTags(tags, schema.Tag{Key: r.text(entry, "Key"), Value: r.text(entry, "Value")})
	}
	replica := schema.Replica{
		Region:              r.region(n),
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
		r.warn(n, "the replica in %s is taken to have the class, tags and maximums of the first", brief(replica.Region))
	}
	return replica
}

func (r *reader) replicaKey(replica *node) string {
	encryption := r.optional(object, replica, "SSESpecification")
	defer r.warnUnread(encryption)
	return r.optional(scalar, encryption, "KMSMasterKeyId").textOrEmpty()
}

// readMaximum returns a replica's on-demand maximum of reads for an index or, if index is nil, for the table.
func (r *reader) readMaximum(replica *node, index *schema.Index) int64 {
	reads := r.optional(object, r.inReplica(replica, index), "ReadOnDemandThroughputSettings")
	defer r.warnUnread(reads)
	return r.mostUnits(reads, "MaxReadRequestUnits")
}
