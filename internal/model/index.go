package model

import (
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

// WriteIndex returns one index and the definitions of its key's attributes, to paste into
// a definition in one of Write's formats. As "json" it is the input of update-table.
func WriteIndex(table *schema.Table, ix *schema.Index, format string) (string, error) {
	part := &schema.Table{Definition: schema.Definition{Name: table.Name, Key: ix.Key, Indexes: []schema.Index{*ix}}}
	part.Options.Resource = table.Options.Resource
	if err := checkNamesFit(part, format); err != nil {
		return "", err
	}
	switch format {
	case "json":
		if ix.Local {
			return "", diag.New(diag.LSIAfterCreate,
				"update-table cannot add %s, as a local index can only be created with its table", table.Owner(ix)).
				WithHint("SHOW CREATE TABLE %s AS JSON;", quote.Name(table.Name))
		}
		return writeUpdateTable(newCreateTable(part))
	case "cloudformation":
		return writeIndexProperties(newCreateTable(part), isGlobal(table))
	case "terraform":
		resource := new(block)
		resource.setAttributesAndIndexes(part)
		return strings.Join(resource.bodyLines()[1:], "\n"), nil // without the empty line before the first block
	}
	return "", unknownFormat(format)
}

// IndexWarnings tells what to know before WriteIndex's text is pasted.
func IndexWarnings(table *schema.Table, ix *schema.Index, format string) (warnings []string) {
	if ix.Local {
		warnings = append(warnings,
			"a local index is made only with its table, so adding it to a deployed one fails or replaces the table")
	}
	if ix.KeysTogether {
		warnings = append(warnings, promiseWarning(schema.Promise{KeysTogether: ix.Name}))
	}
	if format == "cloudformation" && isGlobal(table) && (!ix.Throughput.OnDemand() || ix.Limits.Maximum.Read > 0) {
		warnings = append(warnings,
			"left out the index's capacity and maximum of reads, which a global table sets in its own way")
	}
	return warnings
}

func writeUpdateTable(part createTable) (string, error) {
	type update struct{ Create secondaryIndex }
	return encodeJSON(struct {
		TableName                   text
		AttributeDefinitions        []attributeDefinition
		GlobalSecondaryIndexUpdates []update
	}{part.TableName, part.AttributeDefinitions, []update{{part.GlobalSecondaryIndexes[0]}}})
}

func writeIndexProperties(part createTable, global bool) (string, error) {
	if global && part.GlobalSecondaryIndexes != nil {
		index := &part.GlobalSecondaryIndexes[0]
		index.takeReads()
		index.ProvisionedThroughput = nil
	}
	return encodeYAML(struct {
		Attributes []attributeDefinition `yaml:"AttributeDefinitions"`
		Locals     []secondaryIndex      `yaml:"LocalSecondaryIndexes,omitempty"`
		Globals    []secondaryIndex      `yaml:"GlobalSecondaryIndexes,omitempty"`
	}{part.AttributeDefinitions, part.LocalSecondaryIndexes, part.GlobalSecondaryIndexes})
}
