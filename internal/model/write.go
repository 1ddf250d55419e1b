package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/text/quote"
)

func isLetter(r rune) bool       { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
func isAlphanumeric(r rune) bool { return isLetter(r) || '0' <= r && r <= '9' }
func inWord(r rune) bool         { return isAlphanumeric(r) || r == '_' || r == '-' }

// isWord reports whether s is a letter followed by letters, digits, underscores and dashes.
func isWord(s string) bool {
	return s != "" && isLetter(rune(s[0])) && strings.TrimFunc(s, inWord) == ""
}

// Write returns a definition as "json" (the input of create-table), "cloudformation" or "terraform", without
// a final line break. It refuses, with diag.Unsupported, a name that the format cannot hold as plain text,
// and a table that was read from that format and would not be the same resource.
func Write(table *schema.Table, format string) (string, error) {
	if err := cmp.Or(checkWriteBack(table, format), checkNamesFit(table, format)); err != nil {
		return "", err
	}
	switch format {
	case "json":
		return encodeJSON(newCreateTable(table))
	case "cloudformation":
		return writeCloudFormation(table)
	case "terraform":
		return writeTerraform(table), nil
	}
	return "", unknownFormat(format)
}

func unknownFormat(format string) error {
	return diag.New(diag.Unsupported, "a definition cannot be written as %s", brief(format)).
		WithHint("the formats are JSON, CLOUDFORMATION and TERRAFORM")
}

// findName returns the first name in a written definition that matches.
func findName(table *schema.Table, matches func(string) bool) (name string, found bool) {
	names := append(schema.Names(table.KeyAttributes()), table.Name, table.Options.TTL, table.Options.Encryption)
	for _, replica := range table.Options.Replicas {
		names = append(names, replica.Region, replica.Encryption)
	}
	for _, tag := range table.Options.Tags {
		names = append(names, tag.Key, tag.Value)
	}
	for _, ix := range table.Indexes {
		names = append(append(names, ix.Name), ix.Projection.Include...)
	}
	if i := slices.IndexFunc(names, matches); i >= 0 {
		return names[i], true
	}
	return "", false
}

// LeftOut returns warnings of what a table's definition lacks in one of Write's formats or, if that is empty, in SQL.
func LeftOut(table *schema.Table, format string) (warnings []string) {
	later := schema.Options{TTL: table.Options.TTL, PointInTimeRecovery: table.Options.PointInTimeRecovery}
	if format == "json" && !later.IsZero() {
		warnings = append(warnings, "the input of create-table cannot hold every option; once the table exists: ALTER TABLE "+
			quote.Name(table.Name)+" SET ("+strings.Join(later.SQL(), ", ")+");")
	}
	for _, promise := range table.Promises() {
		if format != "" {
			warnings = append(warnings, promiseWarning(promise))
		}
	}
	names := table.Options.Unexported()
	if format == "" {
		names = table.Unwritten()
	} else if format == "json" && len(table.Options.Replicas) > 0 {
		names = append(names, "replicas")
	}
	if names != nil {
		warnings = append(warnings, "left out the table's "+strings.Join(names, ", "))
	}
	if table.Live && len(table.Options.Replicas) > 0 && format != "" && format != "json" {
		warnings = append(warnings,
			"left out the replicas' own tags, protection and recovery, which only their Regions tell")
	}
	return append(warnings, resourceWarnings(table.Options.Resource, format)...)
}

func promiseWarning(promise schema.Promise) string {
	return "left out the promise " + promise.String() + ", which DynamoDB does not keep"
}

func encodeJSON(document any) (string, error) {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(document)
	return strings.TrimSuffix(out.String(), "\n"), err
}

func encodeYAML(document any) (string, error) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(document)
	if err == nil {
		err = encoder.Close()
	}
	return strings.TrimSuffix(out.String(), "\n"), err
}

// checkNamesFit refuses a name that a format cannot hold as plain text.
func checkNamesFit(table *schema.Table, format string) error {
	var unfit func(string) bool
	var message string
	switch format {
	case "cloudformation": // references are resolved last, even in text that Fn::Join has built
		unfit = func(name string) bool { return strings.Contains(name, dynamicReference) }
		message = "CloudFormation would take the name %s for a dynamic reference, and has no way to escape one"
	case "terraform":
		unfit = func(name string) bool { return !norm.NFC.IsNormalString(name) }
		message = "Terraform would change the name %s, because it puts all text into Unicode's form NFC"
	default:
		return nil
	}
	if name, found := findName(table, unfit); found {
		return diag.New(diag.Unsupported, message, quote.Name(name)).
			WithHint("choose another name, or: SHOW CREATE TABLE %s AS JSON;", quote.Name(table.Name))
	}
	return nil
}

func writeCloudFormation(table *schema.Table) (string, error) {
	type resource struct {
		Type                string      `yaml:"Type"`
		DeletionPolicy      string      `yaml:"DeletionPolicy,omitempty"`
		UpdateReplacePolicy string      `yaml:"UpdateReplacePolicy,omitempty"`
		Properties          createTable `yaml:"Properties"`
	}
	from := table.Options.Resource
	written := resource{plainTable, from.DeletionPolicy, from.UpdateReplacePolicy, newCreateTable(table)}
	if from.GeneratedName { // to give it a name would replace the table
		written.Properties.TableName = ""
	}
	if isGlobal(table) {
		if !table.Throughput.OnDemand() {
			return "", notTheSame(table, "cloudformation", "a provisioned "+globalTable+" needs auto scaling")
		}
		written.Type = globalTable
		written.Properties.makeGlobal(table)
	}
	return encodeYAML(struct {
		Version   text              `yaml:"AWSTemplateFormatVersion"`
		Resources map[text]resource `yaml:"Resources"`
	}{"2010-09-09", map[text]resource{text(cmp.Or(from.ID, logicalID(table.Name))): written}})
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
