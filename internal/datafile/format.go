package datafile

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
)

// The formats, as a FORMAT clause and a file's extension spell them.
const (
	formatCSV   = "csv"
	formatTSV   = "tsv"
	formatJSON  = "json"
	formatLines = "jsonl"
	formatTyped = "ddbjson"
	formatSQL   = "sql"
)

// formatNamed returns the format that a word stands for, or "".
func formatNamed(word string) string {
	if word == "ndjson" {
		return formatLines
	}
	if slices.Contains([]string{formatCSV, formatTSV, formatJSON, formatLines, formatTyped, formatSQL}, word) {
		return word
	}
	return ""
}

// extension returns a path's extension in lower case, looking past ".gz".
func extension(path string) (word string, zipped bool) {
	name, zipped := strings.CutSuffix(strings.ToLower(path), ".gz")
	return strings.TrimPrefix(filepath.Ext(name), "."), zipped
}

func importFormat(path string, options Options, head string) (string, error) {
	word, _ := extension(path)
	named, implied := formatNamed(options.Format), formatNamed(word)
	csvClause := options.Delimiter != "" || options.Decimal != "" || len(options.Columns) > 0
	switch format := cmp.Or(named, implied); {
	case isIon(head) || cmp.Or(options.Format, word) == "ion":
		return "", errIon(filepath.Base(path))
	case named == "" && options.Format != "":
		return "", diag.New(diag.Unsupported, "IMPORT does not read the format %s", quote.Name(options.Format)).
			WithHint("say FORMAT csv, tsv, json, jsonl or ddbjson")
	case format == formatSQL:
		return "", diag.New(diag.Unsupported, "IMPORT does not read a script").
			WithHint("run it: keyql %s", filepath.Base(path))
	case format == formatCSV || format == formatTSV:
		return format, nil
	case format != "" && csvClause:
		return "", diag.New(diag.Import, "COLUMNS, DELIMITER and DECIMAL are for CSV, but the format is %s", format).
			WithHint("leave them out, or say FORMAT csv")
	case format != "":
		return format, nil
	case looksLikeJSON(head) && !csvClause:
		return formatJSON, nil
	default:
		return formatCSV, nil
	}
}

func looksLikeJSON(head string) bool {
	head = strings.TrimSpace(head)
	return strings.HasPrefix(head, "{") || strings.HasPrefix(head, "[")
}

func exportFormat(path, clause string) (string, error) {
	const hint = "say FORMAT csv, tsv, json, jsonl, ddbjson or sql"
	word, _ := extension(path)
	switch named, implied := formatNamed(clause), formatNamed(word); {
	case named == formatCSV && implied == formatTSV:
		return formatTSV, nil
	case named != "":
		return named, nil
	case clause != "":
		return "", diag.New(diag.Unsupported, "EXPORT does not write the format %s", quote.Name(clause)).WithHint(hint)
	case implied == "":
		return "", diag.New(diag.Unsupported, "the name %s does not say which format to write",
			quote.String(filepath.Base(path))).WithHint(hint)
	default:
		return implied, nil
	}
}
