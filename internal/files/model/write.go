package model

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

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

// findName returns the first name in a written definition that matches.
func findName(table *schema.Table, matches func(string) bool) (name string, found bool) {
	names := append(schema.Names(table.KeyAttributes()), table.Name, table.Options.TTL)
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
			warnings = append(warnings, "left out the promise "+promise.String()+", which DynamoDB does not keep")
		}
	}
	if format != "" && !table.Options.Limits.Maximum.OnDemand() {
		warnings = append(warnings, "left out the table's on-demand maximum")
	}
	if names := table.Unwritten(); names != nil {
		warnings = append(warnings, "left out the table's "+strings.Join(names, ", "))
	}
	return append(warnings, resourceWarnings(table.Options.Resource, format)...)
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
		Type                string      `yaml:"Type"`
		DeletionPolicy      string      `yaml:"DeletionPolicy,omitempty"`
		UpdateReplacePolicy string      `yaml:"UpdateReplacePolicy,omitempty"`
		Properties          createTable `yaml:"Properties"`
	}
	from := table.Options.Resource
	id := cmp.Or(from.ID, logicalID(table.Name))
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := encoder.Encode(struct {
		Version   text                `yaml:"AWSTemplateFormatVersion"`
		Resources map[string]resource `yaml:"Resources"`
	}{"2010-09-09", map[string]resource{id: {plainTable, from.DeletionPolicy, from.UpdateReplacePolicy, newCreateTable(table)}}})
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
