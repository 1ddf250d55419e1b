package model

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/keyql/keyql/internal/model/terraform"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
)

func writeTerraform(table *schema.Definition) string {
	from := table.Options.Resource
	label := cmp.Or(from.Label, resourceName(table.Name))
	resource := &block{header: "resource " + terraform.Quote(terraform.TableType) + " " + terraform.Quote(label)}
	resource.set("provider", from.Provider)
	resource.setText("name", table.Name)
	resource.setText("billing_mode", awsform.BillingModeOf(table.Throughput))
	resource.setKey(table.Key, false)
	resource.setCapacity(table.Throughput)
	resource.setAttributesAndIndexes(table)
	resource.setOptions(table.Options)
	for _, replica := range table.Options.Replicas {
		resource.nest("replica").setReplica(replica)
	}
	lifecycle := resource.nest("lifecycle")
	lifecycle.setFlag("create_before_destroy", from.CreateBeforeDestroy)
	lifecycle.setFlag("prevent_destroy", from.PreventDestroy)
	lifecycle.set("ignore_changes", from.IgnoreChanges)
	return strings.Join(resource.lines(), "\n")
}

// resourceName returns the identifier that is nearest to a table's name.
func resourceName(name string) string {
	name = strings.Join(strings.FieldsFunc(name, func(r rune) bool { return !inWord(r) }), "_")
	if !isWord(name) {
		return strings.TrimSuffix("table_"+name, "_")
	}
	return name
}

// block is a block of Terraform's language.
type block struct {
	header    string
	arguments []argument
	blocks    []*block
}

type argument struct{ name, expression string }

// set leaves out an argument that has no value, as the other setters do.
func (b *block) set(name, expression string) {
	if expression != "" {
		b.arguments = append(b.arguments, argument{name, expression})
	}
}

func (b *block) setText(name, text string) {
	if text != "" {
		b.set(name, terraform.Quote(text))
	}
}

func (b *block) setFlag(name string, on bool) {
	if on {
		b.set(name, "true")
	}
}

func (b *block) setUnits(name string, units int64) {
	if units > 0 {
		b.set(name, strconv.FormatInt(units, 10))
	}
}

// nest adds a block, which is written only if it is given an argument.
func (b *block) nest(header string) *block {
	nested := &block{header: header}
	b.blocks = append(b.blocks, nested)
	return nested
}

func (b *block) setAttributesAndIndexes(table *schema.Definition) {
	for _, a := range awsform.AttributesOf(table) {
		attribute := b.nest("attribute")
		attribute.setText("name", a.AttributeName)
		attribute.setText("type", a.AttributeType)
	}
	for _, ix := range table.Indexes {
		b.nest(ix.Kind()+"_secondary_index").setIndex(&ix, table.Options.Resource.KeySchemaBlocks)
	}
}

func (b *block) setIndex(ix *schema.Index, inBlocks bool) {
	b.setText("name", ix.Name)
	if ix.Local {
		b.setText("range_key", ix.Key.Sort()[0].Name)
	} else {
		b.setKey(ix.Key, inBlocks)
	}
	b.setText("projection_type", ix.Projection.Type())
	if names := slices.Clone(ix.Projection.Include); len(names) > 0 {
		for i, name := range names {
			names[i] = terraform.Quote(name)
		}
		b.set("non_key_attributes", "["+strings.Join(names, ", ")+"]")
	}
	b.setCapacity(ix.Throughput)
	b.setLimits(ix.Limits)
}

func (b *block) setOptions(options schema.Options) {
	if options.Stream != "" {
		b.set("stream_enabled", "true")
		b.setText("stream_view_type", string(options.Stream))
	}
	b.setFlag("deletion_protection_enabled", options.DeletionProtection)
	b.setText("table_class", options.Class)
	var tags []string
	for _, tag := range options.Tags {
		tags = append(tags, terraform.Quote(tag.Key)+" = "+terraform.Quote(tag.Value))
	}
	if tags != nil {
		b.set("tags", "{ "+strings.Join(tags, ", ")+" }")
	}
	if options.TTL != "" {
		ttl := b.nest("ttl")
		ttl.setText("attribute_name", options.TTL)
		ttl.set("enabled", "true")
	}
	b.nest("point_in_time_recovery").setFlag("enabled", options.PointInTimeRecovery)
	encryption := b.nest("server_side_encryption")
	encryption.setFlag("enabled", options.Encryption != "")
	encryption.setText("kms_key_arn", ownKey(options.Encryption))
	b.setLimits(options.Limits)
}

// setKey uses key_schema only where it is asked to, or must: providers before 6.29 lack it.
func (b *block) setKey(key schema.Key, inBlocks bool) {
	simple := !inBlocks && key.Partitions == 1 && len(key.Sort()) <= 1
	for _, element := range awsform.KeyOf(key) {
		if simple {
			b.setText(strings.ToLower(element.KeyType)+"_key", element.AttributeName)
			continue
		}
		nested := b.nest("key_schema")
		nested.setText("attribute_name", element.AttributeName)
		nested.setText("key_type", element.KeyType)
	}
}

func (b *block) setCapacity(throughput schema.Throughput) {
	b.setUnits("read_capacity", throughput.Read)
	b.setUnits("write_capacity", throughput.Write)
}

func (b *block) setLimits(limits schema.Limits) {
	maximum, warm := b.nest("on_demand_throughput"), b.nest("warm_throughput")
	maximum.setUnits("max_read_request_units", limits.Maximum.Read)
	maximum.setUnits("max_write_request_units", limits.Maximum.Write)
	warm.setUnits("read_units_per_second", limits.Warm.Read)
	warm.setUnits("write_units_per_second", limits.Warm.Write)
}

func (b *block) setReplica(replica schema.Replica) {
	b.setText("region_name", replica.Region)
	b.setText("kms_key_arn", ownKey(replica.Encryption))
	b.setFlag("deletion_protection_enabled", replica.DeletionProtection)
	b.setFlag("point_in_time_recovery", replica.PointInTimeRecovery)
	b.setFlag("propagate_tags", replica.SharesTags)
	if replica.StronglyConsistent {
		b.setText("consistency_mode", strong)
	}
}

// lines lays the block out as terraform fmt does.
func (b *block) lines() []string {
	lines := []string{b.header + " {"}
	for _, line := range b.bodyLines() {
		lines = append(lines, strings.TrimRight("  "+line, " "))
	}
	return append(lines, "}")
}

func (b *block) bodyLines() (lines []string) {
	width := 0
	for _, a := range b.arguments {
		width = max(width, len(a.name))
	}
	for _, a := range b.arguments {
		lines = append(lines, fmt.Sprintf("%-*s = %s", width, a.name, a.expression))
	}
	for _, nested := range b.blocks {
		if nested.arguments != nil {
			lines = append(append(lines, ""), nested.lines()...)
		}
	}
	return lines
}
