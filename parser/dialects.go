package parser

import (
	"cmp"
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/source"
)

// foreignSQL is SQL that keyql does not run. It is looked for only near a
// syntax error, so none of these words is reserved.
var foreignSQL = []struct {
	words   string // any of these,
	next    string // followed by this, if set,
	from    int    // this many tokens before the misfit,
	to      int    // or up to this many after it
	subject string // what is not supported; if empty, the word
	reason  string
	hint    string
}{
	{"JOIN", "", 0, 4, "", ", because a request to DynamoDB reads one table",
		"store related items under one partition key, and read them with one query"},
	{"ILIKE GLOB REGEXP RLIKE SIMILAR", "", 0, 0, "", "; the only patterns are those of LIKE",
		"write title LIKE 'R%', or lower(title) LIKE 'r%' to ignore case"},
	{"WITH", "RECURSIVE", 0, 0, "WITH RECURSIVE", ", because a statement makes one pass over one table",
		"to make rows, SELECT ... FROM generate_series(1, 100) AS n"},
	{"UNION INTERSECT EXCEPT", "", 0, 0, "", ", because a statement makes one pass over one table",
		"combine the conditions with OR or AND, or run two statements"},
	{"OFFSET", "", 0, 0, "", ", because DynamoDB would read and charge for every row skipped",
		"write PAGE n in place of LIMIT n; its status line gives the AFTER {...} that goes on"},
	{"OVER", "", 0, 0, "a window function", ", because keyql does not hold a group's rows",
		"GROUP BY gives totals, and SELECT DISTINCT ON (a) * ... ORDER BY a, b DESC the first row of each group"},
	{"FILTER", "(", 0, 0, "FILTER on an aggregate", "; CASE does the same",
		"write COUNT(CASE WHEN condition THEN 1 END)"},
	{"UNIQUE", "", 1, 0, "the constraint UNIQUE", onlyPrimaryKey, constraintHint},
	{"FOREIGN", "", 1, 0, "the constraint FOREIGN", onlyPrimaryKey, constraintHint},
	{"REFERENCES", "", 1, 0, "the constraint REFERENCES", onlyPrimaryKey, constraintHint},
	{"DEFAULT AUTOINCREMENT AUTO_INCREMENT", "", 1, 0, "", ", because DynamoDB stores only the values that it is given",
		"give the value in the INSERT; uuid() makes a key, and now() a time"},
	{"DO", "UPDATE", 1, 0, "ON CONFLICT DO UPDATE", ", because DynamoDB has no write that either puts or updates",
		upsertHint},
	{"DUPLICATE", "KEY", 0, 0, "ON DUPLICATE KEY", ", because DynamoDB has no write that either puts or updates",
		upsertHint},
	{"COLUMN", "", 1, 0, "changing columns", ", because DynamoDB keeps no list of them",
		"items are schemaless: write any attribute, or UPDATE ... REMOVE it"},
	{"VIEW", "", 0, 1, "a VIEW", ", because DynamoDB stores no queries",
		"a global index is the nearest thing: CREATE GLOBAL INDEX name ON table (key)"},
	{"TRIGGER", "", 0, 0, "a TRIGGER", ", because DynamoDB runs no code",
		"a table's stream reports each change to your own program, and SHOW CHANGES reads it"},
}

const (
	upsertHint = "UPSERT table SET ... WHERE its full key changes an item or makes it, " +
		"and REPLACE INTO overwrites it whole"
	onlyPrimaryKey = ", because DynamoDB enforces only the primary key"
	constraintHint = "leave it out; a transaction can INSERT a second item whose key is the unique value, " +
		"or test another item with EXISTS"
)

func (s *Statement) unsupportedSQL(misfit int) error {
	for _, sql := range foreignSQL {
		for i := misfit - sql.from; i <= misfit+sql.to; i++ {
			if s.isAmong(sql.words, i) && s.isAmong(sql.next, i+1) {
				subject := cmp.Or(sql.subject, strings.ToUpper(s.word(i)))
				return unsupportedAt(i, subject+" is not supported"+sql.reason, sql.hint)
			}
		}
	}
	if misfit == 0 && s.isAmong("WITH", 0) {
		return unsupportedAt(0, "WITH is not supported, because a statement makes one pass over one table",
			"put the inner statement in FROM: SELECT ... FROM (SELECT ...)")
	}
	for i := misfit - 1; i <= misfit; i++ {
		if s.word(i) == "(" && s.isAmong("SELECT", i+1) && !s.isAmong("AS", i-1) {
			return unsupportedAt(i, "a subquery is not supported here, because it would hide a second read",
				"run the inner SELECT first, and write its results here, as in IN (...)")
		}
	}
	return nil
}

func unsupportedAt(token int, message, hint string) error {
	err := diag.New(diag.Unsupported, "%s", message).WithHint("%s", hint)
	return source.At(source.Span{First: token, End: token + 1}, err)
}

// isAmong reports whether a token is one of some words. An empty list has them all.
func (s *Statement) isAmong(words string, token int) bool {
	return words == "" || slices.Contains(strings.Fields(words), strings.ToUpper(s.word(token)))
}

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
	{"INSERT", "INSERT", "OR IGNORE",
		"REPLACE INTO overwrites an item, and INSERT ... ON CONFLICT DO NOTHING keeps it"},
	{"", "", "BEGINS STARTS BEGINS_WITH", "write begins_with(attribute, 'prefix'), or attribute LIKE 'prefix%'"},
	{"", "", "CONTAINS", "write contains(attribute, value)"},
	{"CREATE", "", "AS",
		"CREATE TABLE new LIKE old copies a definition, and INSERT INTO new SELECT * FROM old the items"},
	{"SELECT EXPLAIN", "", "NULLS", "to move the rows that lack a value, ORDER BY coalesce(attribute, a stand-in)"},
	{"SELECT EXPLAIN", "", "AFTER", "AFTER goes with PAGE: PAGE n AFTER {...}"},
	{"INSERT REPLACE", "", "RETURNING", "only UPDATE and DELETE return items; these are stored just as they are given"},
	{"TRUNCATE", "", "WHERE", "TRUNCATE removes every item; DELETE FROM table WHERE ... removes some"},
	{"TRUNCATE", "", ",", "TRUNCATE takes one table; write a statement for each"},
	{"", "", "SLEEP", "WAIT 2s lets time pass"},
	{"SHOW", "SHOW", "COLUMNS FIELDS TABLE", "SHOW TABLES lists the tables, and DESCRIBE name shows one"},
	{"", "=", "=", "equality is a single ="},
	{"", "= < > <= >= <>", ":", "write the value itself; a statement has no named parameters"},
	{"", "ALLOW", "FILTERING", "write ALLOW SCAN"},
	{"SELECT UPDATE DELETE EXPLAIN", "", "USING USE FORCE", "USING INDEX name goes straight after the table's name"},
	{"SELECT EXPLAIN", "CONSISTENT SCAN", "WHERE ORDER LIMIT", "CONSISTENT and ALLOW SCAN go last"},
	{"UPDATE DELETE", "", "LIMIT ORDER", "every item that matches is changed; to pick some, SELECT their keys first"},
	{"CREATE ALTER", "", "ASC DESC", "a key has no direction; ORDER BY ... DESC reads it backwards at no extra cost"},
	{"CREATE ALTER", "PARTITION SORT HASH RANGE", "KEY",
		"write that beside the attribute, after its type, or add PRIMARY KEY (partition, sort)"},
	{"CREATE ALTER", "INDEX", "(", "an index needs a name"},
	{"CREATE ALTER", "", "INCLUDE KEYS_ONLY", "put PROJECTION before it"},
	{"CREATE ALTER", "", "DATE DATETIME TIME TIMESTAMP",
		"DynamoDB has no type for time; use a STRING such as '2026-03-01T09:30:00Z', or a NUMBER of seconds"},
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
