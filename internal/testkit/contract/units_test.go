package contract

import (
	"testing"

	"github.com/keyql/keyql/diag"
)

// The figures here come from DynamoDB's documented rules, and from others'
// recordings of the service. None is keyql's own output.

func TestItemSize(t *testing.T) {
	s := open(t, "CREATE TABLE t (pk STRING PARTITION KEY)",
		"INSERT INTO t VALUES {pk: 'a', n: -42, b: TRUE, l: [1, 'ab'], m: {k: 'v'}, s: <<'x', 'yz'>>}")
	s.shows("SHOW TABLES", "bytes", "30")
}

// items returns an INSERT of n items of one size, in partition 'a' and with sort keys from '0001'.
func items(n, bytes int) string {
	const others = len("pk" + "a" + "sk" + "0001" + "pad")
	return "INSERT INTO t VALUES " + list(n, "{pk: 'a', sk: '%04d', pad: "+text(bytes-others)+"}")
}

const (
	plain     = "CREATE TABLE t (pk STRING PARTITION KEY, sk STRING SORT KEY)"
	partition = " FROM t WHERE pk = 'a'"
	first     = " WHERE pk = 'a' AND sk = '0001'"
)

func TestReadUnits(t *testing.T) {
	// An entry of l is its keys, 9 + 6 bytes, and any note, 4 + its length.
	const withLocal = "CREATE TABLE t (pk STRING PARTITION KEY, sk STRING SORT KEY, LOCAL INDEX l (lsiSk STRING) PROJECTION INCLUDE (note))"
	const throughLocal = " FROM t USING INDEX l WHERE pk = 'a'"
	fetched := []string{withLocal, items(4, 109), "UPDATE t SET lsiSk = 'k', note = " + text(181) + " WHERE pk = 'a'"}
	large := []string{withLocal, items(3, 8994), "UPDATE t SET lsiSk = 'k' WHERE pk = 'a'"}

	for name, c := range map[string]struct {
		setup            []string
		read             string
		eventual, strong string // of the table, then of its index; no strong for a global one
	}{
		"get of 4,096 bytes":  {[]string{plain, items(1, 4096)}, "SELECT * FROM t" + first, "0.5", "1"},
		"get of 4,097 bytes":  {[]string{plain, items(1, 4097)}, "SELECT * FROM t" + first, "1", "2"},
		"get of no item":      {[]string{plain}, "SELECT * FROM t" + first, "0.5", "1"},
		"query of no item":    {[]string{plain}, "SELECT *" + partition, "0.5", "1"},
		"query of 1,500 x 64": {[]string{plain, items(1500, 64)}, "SELECT *" + partition, "12", "24"},
		"the same, filtered":  {[]string{plain, items(1500, 64)}, "SELECT sk" + partition + " AND pad = 1", "12", "24"},
		"the same, counted":   {[]string{plain, items(1500, 64)}, "SELECT COUNT(*)" + partition, "12", "24"},
		"gets of 1,536 and 6,656 round apart": {
			[]string{plain, items(2, 1536), "UPDATE t SET pad = " + text(6644) + " WHERE pk = 'a' AND sk = '0002'"},
			"SELECT *" + partition + " AND sk IN ('0001', '0002')", "1.5", "3",
		},
		"global index, 8 x 2,000": {
			[]string{plain, items(8, 2000), "CREATE GLOBAL INDEX g ON t (pk)"},
			"SELECT * FROM t USING INDEX g WHERE pk = 'a'", "0 2", "",
		},
		"4 entries of 200 fetch items of 300": {fetched, "SELECT pad" + throughLocal, "2 0.5", "4 1"},
		"3 tiny entries of items of 9,000":    {large, "SELECT *" + throughLocal, "0 0.5", "0 1"},
		"the same, fetched":                   {large, "SELECT pad" + throughLocal, "4.5 0.5", "9 1"},
		"the same, fetched and filtered out":  {large, "SELECT pad" + throughLocal + " AND pad = 1", "4.5 0.5", "9 1"},
		"the same, from the table":            {large, "SELECT pad" + partition, "3.5 0", "7 0"},
		"a partition of 3 tiny items":         {[]string{plain, items(3, 20)}, "SELECT *" + partition, "0.5", "1"},
		"the same, by their keys":             {[]string{plain, items(3, 20)}, "SELECT *" + partition + " AND sk IN ('0001', '0002', '0003')", "1.5", "3"},
		// Pages of 263 and 37 items: 128.5 + 18.5. Rounded once, they would cost 146.5.
		"300 x 4,000 round by page": {[]string{plain, items(300, 4000)}, "SELECT *" + partition, "147", "294"},
		"the first of those pages":  {[]string{plain, items(300, 4000)}, "SELECT *" + partition + " LIMIT 263", "128.5", "257"},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, c.setup...)
			s.run("RESET CAPACITY", c.read)
			s.shows("SHOW CAPACITY", "rcu", c.eventual)
			if c.strong != "" {
				s.run("RESET CAPACITY", c.read+" CONSISTENT")
				s.shows("SHOW CAPACITY", "rcu", c.strong)
			}
		})
	}
}

const indexed = `CREATE TABLE t (pk STRING PARTITION KEY, sk STRING SORT KEY,
	LOCAL INDEX l (lsiSk STRING), GLOBAL INDEX g (gsiPk STRING) PROJECTION INCLUDE (proj))`

// projected returns an item that is only in g, where its entry is the whole item.
func projected(bytes int) string {
	const others = len("pk" + "a" + "sk" + "0001" + "gsiPk" + "g" + "proj")
	return "INSERT INTO t VALUES {pk: 'a', sk: '0001', gsiPk: 'g', proj: " + text(bytes-others) + "}"
}

func TestWriteUnits(t *testing.T) {
	const (
		small   = "REPLACE INTO t VALUES {pk: 'a', sk: '0001', gsiPk: 'g', lsiSk: 'l', proj: 'p', other: 'o'}"
		nothing = "SHOW TABLES"
	)
	update := func(change string) string { return "UPDATE t " + change + first }

	for name, c := range map[string]struct {
		before string
		writes []string
		want   string // the table, l and g
	}{
		"put 1,024 bytes":   {nothing, []string{items(1, 1024)}, "1 0 0"},
		"put 1,025 bytes":   {nothing, []string{items(1, 1025)}, "2 0 0"},
		"delete of no item": {nothing, []string{"DELETE FROM t" + first}, "1 0 0"},
		"put 500 and 3,584": {nothing, []string{items(1, 500) + ", {pk: 'a', sk: '0002', pad: " + text(3572) + "}"}, "5 0 0"},
		"put a small item":  {nothing, []string{small}, "1 1 1"},
		"put it again":      {small, []string{small}, "1 0 0"},
		"change other":      {small, []string{update("SET other = 'x'")}, "1 1 0"},
		"change proj":       {small, []string{update("SET proj = 'x'")}, "1 1 1"},
		"remove gsiPk":      {small, []string{update("REMOVE gsiPk")}, "1 1 1"},
		"delete it":         {small, []string{"DELETE FROM t" + first}, "1 1 1"},
		"change gsiPk":      {small, []string{update("SET gsiPk = 'x'")}, "1 1 2"},
		"change lsiSk":      {small, []string{update("SET lsiSk = 'x'")}, "1 2 0"},
		"3,023 with a small entry": {
			nothing, []string{"INSERT INTO t VALUES {pk: 'a', sk: '0001', gsiPk: 'g', other: " + text(3003) + "}"}, "3 0 1",
		},
		"shrink 3,017":                {projected(3017), []string{update("SET proj = 'x'")}, "3 0 3"},
		"move 1,517":                  {projected(1517), []string{update("SET gsiPk = 'x'")}, "2 0 4"},
		"move and shrink 3,017":       {projected(3017), []string{update("SET gsiPk = 'x', proj = 'x'")}, "3 0 4"},
		"put in a transaction":        {nothing, []string{"BEGIN", small, "COMMIT"}, "2 1 1"},
		"move 1,517 in a transaction": {projected(1517), []string{"BEGIN", update("SET gsiPk = 'x'"), "COMMIT"}, "4 0 4"},
		// An UPDATE that changes nothing is the language's nearest thing to a ConditionCheck.
		"check 3,017 in a transaction": {projected(3017), []string{"BEGIN", update("REMOVE absent") + " AND gsiPk = 'g'", "COMMIT"}, "6 0 0"},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, indexed, c.before, "RESET CAPACITY")
			s.run(c.writes...)
			s.shows("SHOW CAPACITY", "wcu", c.want)
			s.shows("SHOW CAPACITY", "rcu", "0 0 0")
		})
	}
}

func TestARefusedInsertCostsTheStoredItem(t *testing.T) {
	s := open(t, indexed, projected(3017), "RESET CAPACITY")
	s.refuses(items(1, 20), diag.DuplicateKey)
	s.shows("SHOW CAPACITY", "wcu", "3 0 0")
}
