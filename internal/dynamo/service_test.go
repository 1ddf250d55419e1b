package dynamo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
)

func fileOf(t *testing.T, text string) string {
	file := filepath.Join(t.TempDir(), "items.jsonl")
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return quote.String(file)
}

func TestATableBeingDeletedHasNoKey(t *testing.T) {
	const going reply = `{"Table": {"TableName": "songs", "TableStatus": "DELETING"}}`
	s := connected(t)
	s.handle("DeleteTable", func(int, request) reply {
		s.answer("DescribeTable", going, going, noSuchTable)
		return done
	})
	s.must("DROP TABLE songs")
	s.wantRequests("DescribeTable", 3)

	s.answer("DescribeTable", going)
	s.wantColumn("table", "SHOW TABLES", "")
	s.fails(album, diag.TableNotFound, "being deleted")

	s.handle("CreateTable", func(n int, _ request) reply {
		if n == 0 {
			s.answer("DescribeTable", going, going, noSuchTable)
			return refuse("ResourceInUseException", "Table already exists: songs")
		}
		s.answer("DescribeTable", songs("ACTIVE"))
		return done
	})
	s.must("CREATE TABLE songs (album STRING PARTITION KEY, track NUMBER SORT KEY)")
}

func TestANameDoesNotDecideAnErrorsCode(t *testing.T) {
	s := connected(t)
	for _, name := range []string{
		"search_index", "index", "expression", "transactions", "backfilling", "secondary", "simultaneously",
	} {
		for _, exception := range []string{"ValidationException", "LimitExceededException"} {
			s.answer("DescribeTable", refuse(exception, "Something new about Table: "+name+" today"))
			s.fails("DESCRIBE "+quote.Name(name), diag.Remote, "Something new")
		}
		s.answer("DescribeTable",
			refuse("ResourceNotFoundException", "Requested resource not found: Table: "+name+" not found"))
		s.must("DROP TABLE IF EXISTS " + quote.Name(name))
	}
}

func TestABatchIsMeasuredAsJSON(t *testing.T) {
	s := connected(t)
	var text strings.Builder
	for track := range 8 {
		fmt.Fprintf(&text, `{"album": "a", "track": %d, "noise": "%s"}`+"\n", track, strings.Repeat(`\u0001`, 390_000))
	}
	s.answer("BatchWriteItem", done)
	s.must("IMPORT INTO songs FROM " + fileOf(t, text.String()) + " REPLACE")
	items := 0
	for _, r := range s.got("BatchWriteItem") {
		items += strings.Count(r.body, "PutRequest")
		if len(r.body) > 16_000_000 {
			t.Errorf("a batch has %d bytes", len(r.body))
		}
	}
	if items != 8 {
		t.Errorf("sent %d items, want 8", items)
	}
}

func TestCreateIndexWaitsToSeeIt(t *testing.T) {
	const create = "CREATE GLOBAL INDEX by_singer ON songs (singer STRING, title STRING)"
	without := reply(strings.Replace(string(songs("ACTIVE")), "GlobalSecondaryIndexes", "Unknown", 1))
	s := connected(t)
	s.answer("DescribeTable", without)
	s.answer("UpdateTable", done)
	s.fails(create, diag.Remote, "does not describe it")

	s.handle("UpdateTable", func(int, request) reply {
		s.answer("DescribeTable", without, without, without, songs("CREATING"), without, songs("CREATING"),
			songs("ACTIVE"))
		return done
	})
	s.must(create)
	s.wantColumn("index", "EXPLAIN SELECT * FROM songs.by_singer", "by_singer")
}

func TestAClashWithAnotherRegionIsTriedAgain(t *testing.T) {
	s := connected(t)
	s.answer("UpdateItem", refuse("ReplicatedWriteConflictException", "busy"), done)
	s.must(addAPlay + oneTrack)
	s.wantRequests("UpdateItem", 2)
}

func TestTheReasonsForThrottlingAreTold(t *testing.T) {
	s := connected(t)
	for exception, field := range map[string]string{
		"ThrottlingException": "throttlingReasons", "RequestLimitExceeded": "ThrottlingReasons",
	} {
		s.answer("UpdateItem", reply(`{"__type": "`+exception+`", "`+field+`": [
			{"reason": "IndexWriteKeyRangeThroughputExceeded", "resource": "table/songs/index/by_singer"}]}`))
		s.fails(addAPlay+oneTrack, diag.Throttled,
			"IndexWriteKeyRangeThroughputExceeded on table/songs/index/by_singer")
	}
}

func TestAnARNNamesATable(t *testing.T) {
	const arn = `"arn:aws:dynamodb:us-east-1:111122223333:table/songs"`
	s := connected(t)
	for _, name := range []string{arn, `"songs"`} {
		s.answer("BatchGetItem", reply(`{"Responses": {`+name+`: [`+song(1)+`]}}`))
		s.wantColumn("track", "SELECT * FROM "+arn+" WHERE album = 'a' AND track IN (1, 2)", "1")
		if sent := s.got("BatchGetItem")[0].body; !strings.Contains(sent, arn) {
			t.Errorf("the request could reach our own table of that name: %s", sent)
		}
	}
}
