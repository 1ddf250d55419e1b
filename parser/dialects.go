package parser

import (
	"slices"
	"strings"
)

// dialectHints are the ways of other dialects, each with ours. Like foreignSQL, they are
// looked for only at a syntax error. An empty list of words matches any.
var dialectHints = []struct {
	verbs    string // in a statement that starts with one of these,
	previous string // after one of these,
	misfits  string // one of these did not fit
	hint     string
}{
	{"", "", "UPSERT MERGE PUT", "REPLACE INTO writes an item, whether or not its key is taken"},
	{"INSERT", "INSERT", "OR IGNORE", "INSERT never overwrites an item, and REPLACE INTO does"},
	{"INSERT REPLACE", "", "SELECT", "to copy items, EXPORT (SELECT ...) TO 'file', then IMPORT INTO table FROM 'file'"},
	{"INSERT REPLACE", "", "RETURNING", "only UPDATE and DELETE return items; these are stored just as they are given"},
	{"", "", "SLEEP", "WAIT 2s lets time pass"},
	{"SHOW", "SHOW", "COLUMNS FIELDS TABLE", "SHOW TABLES lists the tables, and DESCRIBE name shows one"},
	{"", "=", "=", "equality is a single ="},
	{"", "= < > <= >= <>", ":", "write the value itself; a statement has no named parameters"},
	{"", "ALLOW", "FILTERING", "write ALLOW SCAN"},
	{"SELECT UPDATE DELETE EXPLAIN", "", "USING USE FORCE", "USING INDEX name goes straight after the table's name"},
	{"SELECT EXPLAIN", "CONSISTENT SCAN", "WHERE ORDER LIMIT", "CONSISTENT and ALLOW SCAN go last"},
	{"UPDATE DELETE", "", "LIMIT ORDER", "every item that matches is changed; to pick some, SELECT their keys first"},
	{"UPDATE", "", "* / % | + (", "SET takes a value, a + b, a - b, if_not_exists(a, b) or list_append(a, b)"},
	{"SELECT DELETE", "", "+ / % |", "a read computes nothing: it selects attributes, and compares them with values or each other"},
	{"CREATE ALTER", "", "ASC DESC", "a key has no direction; ORDER BY ... DESC reads it backwards at no extra cost"},
	{"CREATE ALTER", "PARTITION SORT HASH RANGE", "KEY", "write that beside the attribute, after its type, or add PRIMARY KEY (partition, sort)"},
	{"CREATE ALTER", "INDEX", "(", "an index needs a name"},
	{"CREATE ALTER", "", "INCLUDE KEYS_ONLY", "put PROJECTION before it"},
	{"CREATE ALTER", "", "DATE DATETIME TIME TIMESTAMP", "DynamoDB has no type for time; use a STRING such as '2026-03-01T09:30:00Z', or a NUMBER of seconds"},
	{"ALTER", "", "RENAME", "DynamoDB cannot rename; EXPORT the items, and IMPORT them into a new table"},
	{"ALTER", "SET", "ON", "an index is billed as its table is: ALTER TABLE name SET ON DEMAND"},
}

// dialectHint returns the hint for a habit of another dialect, if the misfit is one.
func (s *Statement) dialectHint(misfit int) string {
	among := func(words string, i int) bool {
		return words == "" || slices.Contains(strings.Fields(words), strings.ToUpper(s.word(i)))
	}
	for _, h := range dialectHints {
		if among(h.verbs, 0) && among(h.previous, misfit-1) && among(h.misfits, misfit) {
			return h.hint
		}
	}
	return ""
}
