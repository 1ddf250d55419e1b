package dynamo_test

import (
	"context"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
)

var noSuchTable = refuse("ResourceNotFoundException", "Requested resource not found")

func tableIs(status string) reply {
	return reply(strings.Replace(string(songs("ACTIVE")), `"TableStatus": "ACTIVE"`, `"TableStatus": "`+status+`"`, 1))
}

func TestCreateTableWaitsAndRemembers(t *testing.T) {
	s := connected(t)
	s.answer("CreateTable", done)
	s.handle("DescribeTable", func(int, request) reply {
		if len(s.got("CreateTable")) == 0 {
			return noSuchTable
		}
		s.answer("DescribeTable", noSuchTable, tableIs("CREATING"), tableIs("ACTIVE"))
		return noSuchTable
	})
	s.must("CREATE TABLE songs (note STRING, album STRING PARTITION KEY, track NUMBER SORT KEY, GLOBAL INDEX by_singer (singer STRING, title STRING))")
	s.wantRequests("DescribeTable", 3)

	// DynamoDB's description has neither the declared attributes nor the index's age.
	s.must("SHOW TABLES")
	s.wantColumn("access", "EXPLAIN INSERT INTO songs VALUES ('live', 'a', 1)", "put")
	s.wantColumn("index", "EXPLAIN SELECT * FROM songs WHERE singer = 'Lan' AND title < 'b'", "by_singer")
}

func TestDropWaitsUntilItHasGone(t *testing.T) {
	s := connected(t)
	s.handle("DeleteTable", func(int, request) reply {
		s.answer("DescribeTable", tableIs("DELETING"), tableIs("DELETING"), noSuchTable)
		return done
	})
	s.must("DROP TABLE songs")
	s.wantRequests("DescribeTable", 3)
	s.fails(album, diag.TableNotFound, "there is no table songs")
}

func TestAFailedWaitIsNoFailedChange(t *testing.T) {
	s := connected(t)
	s.handle("DeleteTable", func(int, request) reply {
		s.answer("DescribeTable", refuse("InternalServerError", "oops"))
		return done
	})
	s.fails("DROP TABLE songs", diag.Remote, "oops; that ended only the waiting")
}

func TestWaitForIndexes(t *testing.T) {
	s := connected(t)
	const indexed = "EXPLAIN SELECT * FROM songs.by_singer"
	s.answer("DescribeTable", songs("CREATING"))
	s.fails(indexed, diag.IndexNotActive, "CREATING")

	ctx, cancel := context.WithCancel(t.Context())
	s.handle("DescribeTable", func(int, request) reply {
		cancel()
		return songs("CREATING")
	})
	_, err := s.session.Exec(ctx, "WAIT FOR INDEXES")
	wantError(t, err, diag.Cancelled, "DynamoDB goes on")

	s.answer("DescribeTable", songs("CREATING"), songs("CREATING"), songs("ACTIVE"))
	s.must("WAIT FOR INDEXES")
	s.must(indexed)
}

func TestARefusalRenewsTheDescription(t *testing.T) {
	s := connected(t)
	s.answer("Scan", refuse("ValidationException", "The table does not have the specified index: by_singer"))
	s.fails("SELECT * FROM songs.by_singer", diag.IndexNotFound, "specified index")
	s.answer("DescribeTable", reply(strings.ReplaceAll(string(songs("ACTIVE")), "by_singer", "by_artist")))
	s.wantColumn("index", "EXPLAIN SELECT * FROM songs.by_artist", "by_artist")
}

func TestMultiAttributeKeys(t *testing.T) {
	s := connected(t)
	s.answer("DescribeTable",
		reply(strings.Replace(string(songs("ACTIVE")), `{"AttributeName": "title", "KeyType": "RANGE"}`,
			`{"AttributeName": "album", "KeyType": "HASH"}, {"AttributeName": "title", "KeyType": "RANGE"}, {"AttributeName": "track", "KeyType": "RANGE"}`, 1)))
	request := s.column("request",
		"EXPLAIN SELECT * FROM songs.by_singer WHERE track > 1 AND title = 'x' AND album = 'a' AND singer = 'Lan'")
	for _, want := range []string{
		"#n0 = :v0 AND #n1 = :v1 AND #n2 = :v2 AND #n3 > :v3", "#n0 = singer, #n1 = album, #n2 = title, #n3 = track",
	} {
		if !strings.Contains(request, want) {
			t.Errorf("no %q in:\n%s", want, request)
		}
	}
}

func TestWhatHasNoMeaningThere(t *testing.T) {
	s := connected(t)
	s.fails("SET gsi_lag = '1s'", diag.Unsupported, "DynamoDB keeps its own time")
	s.must("SET throttle = FALSE") // as a provisioned table's exported script says
	s.fails("CREATE TABLE t (id STRING PARTITION KEY)", diag.InvalidSchema, "refuses the name of table t")
	s.must("ALTER TABLE songs SET ON DEMAND") // it is so already, and DynamoDB would refuse
}
