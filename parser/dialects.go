package parser

// dialectHints are the ways of other dialects, each with ours. Like foreignSQL, they are
// looked for only at a syntax error. An empty list of words matches any.
var dialectHints = []struct {
	verbs    string // in a statement that starts with one of these,
	previous string // after one of these,
	misfits  string // one of these did not fit
	hint     string
}{
	{"", "", "MERGE PUT", upsertHint},
	{"UPSERT", "INTO", "", upsertHint},
	{"INSERT", "INSERT", "OR IGNORE", "REPLACE INTO overwrites an item, and INSERT ... ON CONFLICT DO NOTHING keeps it"},
	{"", "", "BEGINS STARTS BEGINS_WITH", "write begins_with(attribute, 'prefix'), or attribute LIKE 'prefix%'"},
	{"", "", "CONTAINS", "write contains(attribute, value)"},
	{"CREATE", "", "AS", "CREATE TABLE new LIKE old copies a definition, and INSERT INTO new SELECT * FROM old the items"},
	{"SELECT EXPLAIN", "", "NULLS", "to move the rows that lack a value, ORDER BY coalesce(attribute, a stand-in)"},
	{"SELECT EXPLAIN", "", "AFTER", "AFTER goes with PAGE: PAGE n AFTER {...}"},
	{"INSERT REPLACE", "", "RETURNING", "only UPDATE and DELETE return items; these are stored just as they are given"},
	{"", "", "SLEEP", "WAIT 2s lets time pass"},
	{"SHOW", "SHOW", "COLUMNS FIELDS TABLE", "SHOW TABLES lists the tables, and DESCRIBE name shows one"},
	{"", "=", "=", "equality is a single ="},
	{"", "= < > <= >= <>", ":", "write the value itself; a statement has no named parameters"},
	{"", "ALLOW", "FILTERING", "write ALLOW SCAN"},
	{"SELECT UPDATE DELETE EXPLAIN", "", "USING USE FORCE", "USING INDEX name goes straight after the table's name"},
	{"SELECT EXPLAIN", "CONSISTENT SCAN", "WHERE ORDER LIMIT", "CONSISTENT and ALLOW SCAN go last"},
	{"UPDATE DELETE", "", "LIMIT ORDER", "every item that matches is changed; to pick some, SELECT their keys first"},
	{"CREATE ALTER", "", "ASC DESC", "a key has no direction; ORDER BY ... DESC reads it backwards at no extra cost"},
	{"CREATE ALTER", "PARTITION SORT HASH RANGE", "KEY", "write that beside the attribute, after its type, or add PRIMARY KEY (partition, sort)"},
	{"CREATE ALTER", "INDEX", "(", "an index needs a name"},
	{"CREATE ALTER", "", "INCLUDE KEYS_ONLY", "put PROJECTION before it"},
	{"CREATE ALTER", "", "DATE DATETIME TIME TIMESTAMP", "DynamoDB has no type for time; use a STRING such as '2026-03-01T09:30:00Z', or a NUMBER of seconds"},
	{"ALTER", "", "RENAME", "DynamoDB cannot rename; create a new table, then INSERT INTO new SELECT * FROM old"},
	{"ALTER", "SET", "ON", "an index is billed as its table is: ALTER TABLE name SET ON DEMAND"},
}

// dialectHint returns the hint for a habit of another dialect, if the misfit is one.
func (s *Statement) dialectHint(misfit int) string {
	if s.isWord(0, "CREATE") && (s.isWord(1, "PATTERN") || s.isWord(3, "PATTERN")) && s.isWord(misfit, "AS") {
		return "before AS comes a rate with its unit: RATE 100/s, or per min, h or day"
	}
	for _, h := range dialectHints {
		if s.isAmong(h.verbs, 0) && s.isAmong(h.previous, misfit-1) && s.isAmong(h.misfits, misfit) {
			return h.hint
		}
	}
	return ""
}
