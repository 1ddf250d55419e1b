package terraform

import (
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/gocty"
)

// leniently reads what a table is of use without, so that what cannot be read is only a warning.
// A comparison cannot do without it.
func (b *block) leniently(read func()) {
	if b.options.Comparing {
		read()
	} else {
		b.tolerantly(read)
	}
}

// tolerantly makes a warning of what cannot be read, even in a comparison, which can still compare the expressions.
func (b *block) tolerantly(read func()) {
	strict := b.report
	defer func() { b.report = strict }()
	b.report = func(bad *Remark) {
		warning := *bad
		warning.Message = b.path + ": left out an option: " + bad.Message
		b.warn(&warning)
		b.lose("an option that could not be read")
	}
	read()
}

func (b *block) tableOptions() []*Node {
	var tags *Node
	b.tolerantly(func() { tags = b.tags() })
	return []*Node{
		b.stream(),
		b.text("deletion_protection_enabled", "DeletionProtectionEnabled"),
		b.single("ttl", (*block).ttl),
		b.single("point_in_time_recovery", (*block).recovery),
		tags,
		b.text("table_class", "TableClass"),
		b.single("server_side_encryption", (*block).encryption),
		b.single("on_demand_throughput", (*block).maximum),
		b.node(List, "Replicas", b.nested("replica", (*block).replica)...),
	}
}

func (b *block) single(kind string, read func(*block) *Node) *Node {
	nodes := b.nested(kind, read)
	if len(nodes) == 0 {
		return nil
	}
	if len(nodes) > 1 {
		b.fail(remarkAt(b.at, "%s has more than one %s block", b.path, kind))
	}
	return nodes[0]
}

// switchedOn reads the argument that turns an option on, and warns of a setting that has none.
func (b *block) switchedOn(name, setting string) bool {
	if b.body.Attributes[name] == nil && b.text(setting, "") != nil {
		b.warn(remarkAt(b.at, "%s: ignored %s, as %s is not set", b.path, setting, name))
	}
	b.askedArguments = append(b.askedArguments, setting)
	return b.isTrue(name)
}

func (b *block) stream() *Node {
	if !b.switchedOn("stream_enabled", "stream_view_type") {
		return nil
	}
	view := b.required("stream_view_type", "StreamViewType")
	if view == nil {
		return nil
	}
	return b.node(Object, "StreamSpecification", view)
}

func (b *block) ttl() *Node {
	if !b.switchedOn("enabled", "attribute_name") {
		// Terraform turns TTL off only for a block that says so, and DynamoDB only if it names the attribute.
		return b.node(Object, "TimeToLiveSpecification", b.text("attribute_name", "AttributeName"),
			b.scalar("Enabled", "false"))
	}
	name := b.required("attribute_name", "AttributeName")
	if name == nil {
		return nil
	}
	return b.node(Object, "TimeToLiveSpecification", name, b.scalar("Enabled", "true"))
}

func (b *block) recovery() *Node {
	const period, usual = "recovery_period_in_days", `"35"`
	if a := b.body.Attributes[period]; a != nil && b.evaluate(a.Expr, b.scope).canonical() == usual {
		b.askedArguments = append(b.askedArguments, period) // a state has it unasked
	}
	return b.node(Object, "PointInTimeRecoverySpecification", b.text("enabled", "PointInTimeRecoveryEnabled"))
}

// tags keeps those that are known, even if others are not.
func (b *block) tags() *Node {
	r, at := b.argument("tags")
	if kind := r.value.Type(); !r.value.IsKnown() || r.value.IsNull() || !kind.IsObjectType() && !kind.IsMapType() {
		b.convert("tags", r, at, cty.Map(cty.String)) // to report why
		return nil
	}
	tags := b.node(List, "Tags")
	for key, v := range r.value.Elements() {
		tag := result{value: v, lacks: r.lacks, origin: func() string { return strings.Join(r.lacks, ", ") }}
		if text, ok := b.convert("the tag "+key.AsString(), tag, at, cty.String); ok {
			tags.Children = append(tags.Children,
				b.node(Object, "", b.scalar("Key", key.AsString()), b.scalar("Value", text.AsString())))
		}
	}
	return tags
}

func (b *block) encryption() *Node {
	if !b.switchedOn("enabled", "kms_key_arn") {
		return nil
	}
	return b.node(Object, "SSESpecification", b.scalar("SSEEnabled", "true"), b.encryptionKey())
}

// encryptionKey is most often the ARN of another resource, which only a deployment knows.
func (b *block) encryptionKey() (key *Node) {
	b.tolerantly(func() { key = b.text("kms_key_arn", "KMSMasterKeyId") })
	return key
}

func (b *block) maximum() *Node {
	return b.node(Object, "OnDemandThroughput",
		b.text("max_read_request_units", "MaxReadRequestUnits"),
		b.text("max_write_request_units", "MaxWriteRequestUnits"))
}

// warm notes the warm throughput of a global index or, if index is empty, of the table.
func (b *block) warm(index string) {
	b.single("warm_throughput", func(w *block) *Node {
		b.table.Warm[index] = Units{w.units("read_units_per_second"), w.units("write_units_per_second")}
		return w.node(Object, "")
	})
}

// units returns 0 for an argument that is absent.
func (b *block) units(name string) (units int64) {
	r, at := b.argument(name)
	if v, ok := b.convert(name, r, at, cty.Number); ok && (gocty.FromCtyValue(v, &units) != nil || units < 0) {
		b.report(remarkAt(at, "%s must be a whole number that is not negative", name))
		return 0
	}
	return units
}

// replica has the names that describe-table gives, and more, since a plain table's template has no replicas.
func (b *block) replica() *Node {
	region := b.identify(b.required("region_name", "RegionName"))
	if region == nil {
		return nil
	}
	return b.node(Object, "", region,
		b.encryptionKey(),
		b.text("deletion_protection_enabled", "DeletionProtectionEnabled"),
		b.text("point_in_time_recovery", "PointInTimeRecoveryEnabled"),
		b.text("propagate_tags", "PropagateTags"),
		b.text("consistency_mode", "MultiRegionConsistency"))
}
