package parser

import (
	"slices"
	"strings"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/source"
)

// foreignSQL is SQL that DynamoDB has no means for. It is looked for only near a
// syntax error, so none of these words is reserved.
var foreignSQL = []struct {
	words []string // any of these,
	next  string   // followed by this, if set,
	from  int      // this many tokens before the misfit,
	to    int      // or up to this many after it
	what  string
	hint  string
}{
	{[]string{"JOIN"}, "", 0, 4, "JOIN", "store related items under one partition key, and read them with one query"},
	{[]string{"GROUP"}, "BY", 0, 30, "GROUP BY", "use COUNT(*) with a WHERE for each group; SHOW PARTITIONS counts the items of each partition key"},
	{[]string{"HAVING"}, "", 0, 0, "HAVING", "put the condition in WHERE"},
	{[]string{"LIKE", "ILIKE", "GLOB", "REGEXP"}, "", 0, 0, "matching a pattern with %s", "use begins_with(attribute, 'prefix'), which a sort key can serve, or contains(attribute, 'part')"},
	{[]string{"("}, "SELECT", 1, 0, "a subquery", "run the inner SELECT first, and list its results in IN (...)"},
	{[]string{"UNION", "INTERSECT", "EXCEPT"}, "", 0, 0, "%s", "combine the conditions with OR or AND, or run two statements"},
	{[]string{"DISTINCT"}, "", 1, 0, "DISTINCT", "SHOW PARTITIONS lists the distinct partition keys of a table or an index"},
	{[]string{"OFFSET"}, "", 0, 0, "OFFSET", "continue after the last key you saw: WHERE ... AND sort_key > last LIMIT n"},
	{[]string{"SUM", "AVG", "MIN", "MAX"}, "(", 1, 0, "%s()", "COUNT(*) is the only aggregate; for the least or greatest, use ORDER BY ... LIMIT 1"},
	{[]string{"TRUNCATE"}, "", 0, 0, "TRUNCATE", "use DELETE FROM table ALLOW SCAN, or drop the table and create it again"},
	{[]string{"UNIQUE", "FOREIGN", "REFERENCES", "DEFAULT", "AUTOINCREMENT", "AUTO_INCREMENT"}, "", 1, 0, "the constraint %s", "DynamoDB enforces only the primary key; leave it out"},
	{[]string{"NOT"}, "NULL", 0, 0, "NOT NULL", "keys are always required, and other attributes never; leave it out"},
	{[]string{"ON"}, "CONFLICT", 0, 0, "ON CONFLICT", "REPLACE INTO overwrites an item"},
	{[]string{"COLUMN"}, "", 0, 0, "changing columns", "items are schemaless: write any attribute, or UPDATE ... REMOVE it"},
	{[]string{"VIEW", "TRIGGER"}, "", 0, 0, "a %s", "a global index is the nearest thing: CREATE GLOBAL INDEX name ON table (key)"},
	{[]string{"WITH"}, "", 0, 0, "WITH", ""},
}

func (s *Statement) unsupportedSQL(misfit int) error {
	for _, sql := range foreignSQL {
		for i := misfit - sql.from; i <= misfit+sql.to; i++ {
			word := strings.ToUpper(s.word(i))
			if !slices.Contains(sql.words, word) || sql.next != "" && !strings.EqualFold(s.word(i+1), sql.next) {
				continue
			}
			err := diag.New(diag.Unsupported, "%s is not supported, because DynamoDB cannot do it", strings.ReplaceAll(sql.what, "%s", word))
			err.Hint = sql.hint
			return source.At(source.Span{First: i, End: i + 1}, err)
		}
	}
	return nil
}
