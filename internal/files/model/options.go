package model

import (
	"cmp"

	"github.com/keyql/keyql/internal/schema"
)

// withOptions reads a table's options. A global table keeps some of them in its replica, which is otherwise nil.
func (r *reader) withOptions(table *schema.Table, n, replica *node) *schema.Table {
	owner, local := table.Owner(nil).String(), cmp.Or(replica, n)
	// An option that cannot be read is left out, since the table is of use without it.
	read := func(at *node, set func(*schema.Options)) {
		if at == nil || r.fault != nil {
			return
		}
		options := table.Options
		set(&options)
		changed, err := table.WithOptions(options)
		r.check(at, owner, err)
		if bad := r.fault; bad != nil {
			r.fault = nil
			r.warn(at, "%s: left out %s: %s", owner, at.label(), bad.cause.Message+advice(bad.cause))
			return
		}
		table = changed
	}
	stream, ttl := n.property("StreamSpecification"), n.property("TimeToLiveSpecification")
	protection, recovery := local.property("DeletionProtectionEnabled"), local.property("PointInTimeRecoverySpecification")
	read(stream, func(o *schema.Options) { o.Stream = r.stream(r.as(object, stream), owner) })
	read(ttl, func(o *schema.Options) { o.TTL = r.ttl(r.as(object, ttl)) })
	read(protection, func(o *schema.Options) { o.DeletionProtection = r.isTrue(r.as(scalar, protection)) })
	read(recovery, func(o *schema.Options) { o.PointInTimeRecovery = r.recovery(r.as(object, recovery), owner) })
	var tags []*node
	read(local.property("Tags"), func(*schema.Options) { tags = r.tagEntries(local.property("Tags")) })
	for _, entry := range tags {
		read(entry, func(o *schema.Options) { o.Tags = schema.WithTags(o.Tags, r.tag(entry)...) })
	}
	return table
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
