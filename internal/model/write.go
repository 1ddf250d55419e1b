package model

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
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
func Write(table *schema.Definition, format string) (string, error) {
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
func findName(table *schema.Definition, matches func(string) bool) (name string, found bool) {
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
		warnings = append(warnings,
			"the input of create-table cannot hold every option; once the table exists: ALTER TABLE "+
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

// checkNamesFit refuses a name that a format cannot hold as plain text.
func checkNamesFit(table *schema.Definition, format string) error {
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

// WriteIndex returns one index and the definitions of its key's attributes, to paste into
// a definition in one of Write's formats. As "json" it is the input of update-table.
func WriteIndex(table *schema.Definition, ix *schema.Index, format string) (string, error) {
	part := &schema.Definition{Name: table.Name, Key: ix.Key, Indexes: []schema.Index{*ix}}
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
		return writeUpdateTable(awsform.Of(part))
	case "cloudformation":
		return writeIndexProperties(awsform.Of(part), isGlobal(table))
	case "terraform":
		resource := new(block)
		resource.setAttributesAndIndexes(part)
		return strings.Join(resource.bodyLines()[1:], "\n"), nil // without the empty line before the first block
	}
	return "", unknownFormat(format)
}

// IndexWarnings tells what to know before WriteIndex's text is pasted.
func IndexWarnings(table *schema.Definition, ix *schema.Index, format string) (warnings []string) {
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
