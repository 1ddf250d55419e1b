package model

import (
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/files/itemjson"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// createTable is both the input of create-table and the properties of a table in a template.
type createTable struct {
	TableName              text                  `yaml:"TableName"`
	AttributeDefinitions   []attributeDefinition `yaml:"AttributeDefinitions"`
	KeySchema              []keyElement          `yaml:"KeySchema"`
	BillingMode            string                `yaml:"BillingMode"`
	ProvisionedThroughput  capacity              `yaml:"ProvisionedThroughput,omitempty" json:",omitzero"`
	LocalSecondaryIndexes  []secondaryIndex      `yaml:"LocalSecondaryIndexes,omitempty" json:",omitempty"`
	GlobalSecondaryIndexes []secondaryIndex      `yaml:"GlobalSecondaryIndexes,omitempty" json:",omitempty"`
}

type attributeDefinition struct {
	AttributeName text `yaml:"AttributeName"`
	AttributeType text `yaml:"AttributeType"`
}

type keyElement struct {
	AttributeName text   `yaml:"AttributeName"`
	KeyType       string `yaml:"KeyType"`
}

type capacity struct {
	Read  int64 `yaml:"ReadCapacityUnits" json:"ReadCapacityUnits"`
	Write int64 `yaml:"WriteCapacityUnits" json:"WriteCapacityUnits"`
}

type secondaryIndex struct {
	IndexName             text         `yaml:"IndexName"`
	KeySchema             []keyElement `yaml:"KeySchema"`
	Projection            projection   `yaml:"Projection"`
	ProvisionedThroughput capacity     `yaml:"ProvisionedThroughput,omitempty" json:",omitzero"`
}

type projection struct {
	ProjectionType   string `yaml:"ProjectionType"`
	NonKeyAttributes []text `yaml:"NonKeyAttributes,omitempty" json:",omitempty"`
}

// text is a string that no reader of JSON or YAML can take for anything else.
type text string

func (t text) MarshalJSON() ([]byte, error) { return itemjson.AppendString(nil, string(t)), nil }

// MarshalYAML quotes all but plain words, since YAML's versions disagree on what else is a string.
func (t text) MarshalYAML() (any, error) {
	n := &yaml.Node{Kind: yaml.ScalarNode, Value: string(t), Style: yaml.DoubleQuotedStyle}
	special := []string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}
	if isWord(n.Value) && !slices.Contains(special, strings.ToLower(n.Value)) {
		n.Style = 0
	}
	return n, nil
}

func isLetter(r rune) bool       { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
func isAlphanumeric(r rune) bool { return isLetter(r) || '0' <= r && r <= '9' }
func inWord(r rune) bool         { return isAlphanumeric(r) || r == '_' || r == '-' }

// isWord reports whether s is a letter followed by letters, digits, underscores and dashes.
func isWord(s string) bool {
	return s != "" && isLetter(rune(s[0])) && strings.TrimFunc(s, inWord) == ""
}

func newCreateTable(table *schema.Table) createTable {
	input := createTable{
		TableName:             text(table.Name),
		KeySchema:             keyElements(table.Key),
		BillingMode:           billingMode(table),
		ProvisionedThroughput: capacity(table.Throughput),
	}
	for _, a := range keyAttributes(table) {
		input.AttributeDefinitions = append(input.AttributeDefinitions, attributeDefinition{text(a.Name), text(a.Kind.Code())})
	}
	for _, ix := range table.Indexes {
		index := secondaryIndex{text(ix.Name), keyElements(ix.Key), projection{ProjectionType: ix.Projection.Type()}, capacity(ix.Throughput)}
		for _, name := range ix.Projection.Include {
			index.Projection.NonKeyAttributes = append(index.Projection.NonKeyAttributes, text(name))
		}
		if ix.Local {
			input.LocalSecondaryIndexes = append(input.LocalSecondaryIndexes, index)
		} else {
			input.GlobalSecondaryIndexes = append(input.GlobalSecondaryIndexes, index)
		}
	}
	return input
}

func billingMode(table *schema.Table) string {
	if table.Throughput.OnDemand() {
		return payPerRequest
	}
	return provisioned
}

// keyAttributes returns the only attributes that DynamoDB lets a table define,
// the declared ones first and in their order.
func keyAttributes(table *schema.Table) []schema.Attribute {
	keys := table.KeyAttributes()
	declared := slices.DeleteFunc(slices.Clone(table.Attributes), func(a schema.Attribute) bool { return !slices.Contains(keys, a) })
	return append(declared, slices.DeleteFunc(keys, func(a schema.Attribute) bool { return slices.Contains(declared, a) })...)
}

func keyElements(key schema.Key) []keyElement {
	elements := make([]keyElement, len(key.Attributes))
	for i, a := range key.Attributes {
		if elements[i] = (keyElement{text(a.Name), rangeKey}); i < key.Partitions {
			elements[i].KeyType = hashKey
		}
	}
	return elements
}

// findName returns the first name in a written definition that matches.
func findName(table *schema.Table, matches func(string) bool) (name string, found bool) {
	names := append(schema.Names(table.KeyAttributes()), table.Name)
	for _, ix := range table.Indexes {
		names = append(append(names, ix.Name), ix.Projection.Include...)
	}
	if i := slices.IndexFunc(names, matches); i >= 0 {
		return names[i], true
	}
	return "", false
}

func writeJSON(table *schema.Table) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(newCreateTable(table))
	return strings.TrimSuffix(out.String(), "\n"), err
}

func writeCloudFormation(table *schema.Table) (string, error) {
	// There is no escape: references are resolved last, even in text that Fn::Join has built.
	if name, found := findName(table, func(name string) bool { return strings.Contains(name, dynamicReference) }); found {
		return "", diag.New(diag.Unsupported, "CloudFormation would take the name %s for a dynamic reference, and has no way to escape one", quote.Name(name)).
			WithHint("choose another name, or: SHOW CREATE TABLE %s AS JSON;", quote.Name(table.Name))
	}
	type resource struct {
		Type       string      `yaml:"Type"`
		Properties createTable `yaml:"Properties"`
	}
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(struct {
		Version   text                `yaml:"AWSTemplateFormatVersion"`
		Resources map[string]resource `yaml:"Resources"`
	}{"2010-09-09", map[string]resource{logicalID(table.Name): {plainTable, newCreateTable(table)}}})
	if err == nil {
		err = encoder.Close()
	}
	return strings.TrimSuffix(out.String(), "\n"), err
}

// logicalID turns order_lines into OrderLinesTable: an id has only ASCII letters and digits.
func logicalID(name string) string {
	const longest = 100
	var id string
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return !isAlphanumeric(r) }) {
		id += strings.ToUpper(word[:1]) + word[1:]
	}
	return strings.TrimSuffix(id[:min(len(id), longest)], "Table") + "Table"
}
