package dynamo_test

import (
	"regexp"
	"testing"

	"github.com/keyql/keyql/diag"
)

const createLoans = `CREATE TABLE IF NOT EXISTS loans (reader STRING PARTITION KEY, id NUMBER SORT KEY,
	LOCAL INDEX by_due (due NUMBER), GLOBAL INDEX by_book (book STRING) PROJECTION INCLUDE (a, b))
	WITH (ttl = 'ends', tags = {team: 'desk'})`

func TestIfNotExistsRefusesAnotherDefinition(t *testing.T) {
	const table = "CREATE TABLE IF NOT EXISTS loans "
	const keyed = table + "(reader STRING PARTITION KEY, id NUMBER SORT KEY, "
	const index = "CREATE INDEX IF NOT EXISTS "
	owner, remote := ownServer(t)
	owner.must(createLoans)
	for _, s := range []*server{owner, remote} {
		for statement, difference := range map[string]string{
			table + "(reader STRING PARTITION KEY)":                     "it has the key (reader, id), not (reader)",
			table + "(id NUMBER PARTITION KEY, reader STRING SORT KEY)": "not (id, reader)",
			table + "(reader STRING PARTITION KEY, id STRING SORT KEY)": "id NUMBER), not (reader STRING, id STRING)",
			keyed + "LOCAL INDEX by_fee (fee NUMBER))":                  "it has no local index by_fee",
			keyed + "LOCAL INDEX by_due (due STRING))":                  "by_due has the key (reader STRING, due NUMBER)",
			keyed + "GLOBAL INDEX by_due (reader, due NUMBER))":         "by_due is local, not global",
			keyed + "GLOBAL INDEX by_book (book STRING))":               "projection INCLUDE (a, b), not ALL",
		} {
			s.fails(statement, diag.TableExists, difference)
		}
		s.fails(index+"by_book ON loans (author)", diag.IndexExists, "has the key (book), not (author)")
		s.fails(index+"by_book ON loans (book NUMBER)", diag.IndexExists, "(book STRING), not (book NUMBER)")
		s.fails(index+"by_book ON loans (book) PROJECTION KEYS_ONLY", diag.IndexExists, "not KEYS_ONLY")

		s.must(createLoans)
		s.must(keyed + "GLOBAL INDEX since_dropped (fee NUMBER))")
		s.must(index + "by_book ON loans (book) PROJECTION INCLUDE (b, a)")
		s.must("CREATE LOCAL INDEX IF NOT EXISTS by_due ON loans (due)")
	}
}

func TestNoHintDropsALiveTable(t *testing.T) {
	owner, remote := ownServer(t)
	owner.must(createLoans)
	remote.wantHint("DROP INDEX by_due", diag.LSIDrop, "WITH (ttl = 'ends', tags = {'team': 'desk'})")
	dropping := regexp.MustCompile(`(?i)drop (\w+ )*table`)
	for statement, code := range map[string]diag.Code{
		"CREATE TABLE loans (id NUMBER PARTITION KEY)":               diag.TableExists,
		"CREATE TABLE IF NOT EXISTS loans (id NUMBER PARTITION KEY)": diag.TableExists,
		"DROP INDEX by_due ON loans":                                 diag.LSIDrop,
		"RESET DATABASE":                                             diag.Unsupported,
		"TRUNCATE loans":                                             diag.Unsupported,
	} {
		if hint := remote.hintOf(statement, code); dropping.MatchString(hint) {
			t.Errorf("%s: %s", statement, hint)
		}
	}
}
