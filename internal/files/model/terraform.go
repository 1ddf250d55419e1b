package model

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/files/itemjson"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
	"github.com/keyql/keyql/internal/text/quote"
)

func writeTerraform(table *schema.Table) (string, error) {
	if name, found := findName(table, func(name string) bool { return !norm.NFC.IsNormalString(name) }); found {
		return "", diag.New(diag.Unsupported, "Terraform would change the name %s, because it puts all text into Unicode's form NFC", quote.Name(name)).
			WithHint("choose another name, or: SHOW CREATE TABLE %s AS JSON;", quote.Name(table.Name))
	}
	resource := &block{header: `resource "aws_dynamodb_table" "` + resourceName(table.Name) + `"`}
	resource.setText("name", table.Name)
	resource.setText("billing_mode", awsform.BillingModeOf(table.Throughput))
	resource.setKey(table.Key)
	resource.setCapacity(table.Throughput)
	for _, a := range awsform.AttributesOf(table) {
		attribute := resource.nest("attribute")
		attribute.setText("name", a.AttributeName)
		attribute.setText("type", a.AttributeType)
	}
	for _, ix := range table.Indexes {
		resource.nest(ix.Kind() + "_secondary_index").setIndex(&ix)
	}
	resource.setOptions(table.Options)
	return strings.Join(resource.lines(), "\n"), nil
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

func (b *block) set(name, expression string) {
	b.arguments = append(b.arguments, argument{name, expression})
}

func (b *block) setText(name, text string) { b.set(name, terraformString(text)) }

func (b *block) nest(header string) *block {
	nested := &block{header: header}
	b.blocks = append(b.blocks, nested)
	return nested
}

func (b *block) setIndex(ix *schema.Index) {
	b.setText("name", ix.Name)
	if ix.Local {
		b.setText("range_key", ix.Key.Sort()[0].Name)
	} else {
		b.setKey(ix.Key)
	}
	b.setText("projection_type", ix.Projection.Type())
	if names := slices.Clone(ix.Projection.Include); len(names) > 0 {
		for i, name := range names {
			names[i] = terraformString(name)
		}
		b.set("non_key_attributes", "["+strings.Join(names, ", ")+"]")
	}
	b.setCapacity(ix.Throughput)
}

func (b *block) setOptions(options schema.Options) {
	if options.Stream != "" {
		b.set("stream_enabled", "true")
		b.setText("stream_view_type", string(options.Stream))
	}
	if options.DeletionProtection {
		b.set("deletion_protection_enabled", "true")
	}
	var tags []string
	for _, tag := range options.Tags {
		tags = append(tags, terraformString(tag.Key)+" = "+terraformString(tag.Value))
	}
	if tags != nil {
		b.set("tags", "{ "+strings.Join(tags, ", ")+" }")
	}
	if options.TTL != "" {
		ttl := b.nest("ttl")
		ttl.setText("attribute_name", options.TTL)
		ttl.set("enabled", "true")
	}
	if options.PointInTimeRecovery {
		b.nest("point_in_time_recovery").set("enabled", "true")
	}
}

// setKey uses key_schema only where it must: providers before 6.29 lack it.
func (b *block) setKey(key schema.Key) {
	simple := key.Partitions == 1 && len(key.Sort()) <= 1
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
	if !throughput.OnDemand() {
		b.set("read_capacity", strconv.FormatInt(throughput.Read, 10))
		b.set("write_capacity", strconv.FormatInt(throughput.Write, 10))
	}
}

// lines lays the block out as terraform fmt does.
func (b *block) lines() []string {
	width := 0
	for _, a := range b.arguments {
		width = max(width, len(a.name))
	}
	lines := []string{b.header + " {"}
	for _, a := range b.arguments {
		lines = append(lines, fmt.Sprintf("  %-*s = %s", width, a.name, a.expression))
	}
	for _, nested := range b.blocks {
		lines = append(lines, "")
		for _, line := range nested.lines() {
			lines = append(lines, strings.TrimRight("  "+line, " "))
		}
	}
	return append(lines, "}")
}

// terraformString returns a literal in which nothing is interpolated. The escapes
// that AppendString uses are all Terraform's too.
func terraformString(text string) string {
	return strings.NewReplacer("${", "$${", "%{", "%%{").Replace(string(itemjson.AppendString(nil, text)))
}
