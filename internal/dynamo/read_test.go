package dynamo_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
)

const (
	album    = "SELECT * FROM songs WHERE album = 'a'"
	oneTrack = " WHERE album = 'a' AND track = 1"
)

// page is an answer to a query or a scan, with a key to go on after unless last is 0.
func page(last int, tracks ...int) reply {
	items := make([]string, len(tracks))
	for i, track := range tracks {
		items[i] = song(track)
	}
	text := fmt.Sprintf(`{"Items": [%s], "ScannedCount": 9, "ConsumedCapacity": {"TableName": "songs", "CapacityUnits": 0.5}`, strings.Join(items, ","))
	if last > 0 {
		text += `, "LastEvaluatedKey": ` + song(last)
	}
	return reply(text + "}")
}

func TestEmptyPagesAreFollowed(t *testing.T) {
	s := connected(t)
	s.answer("Query", page(10), page(20, 15), page(30), page(40), page(0, 45))
	if result := s.must(album); result.Count != 2 || result.ReadUnits != 2.5 {
		t.Errorf("got %+v, want 2 rows for 2.5 units", result)
	}
	for i, r := range s.got("Query")[1:] {
		if want := fmt.Sprintf(`"%d"`, 10*(i+1)); !strings.Contains(string(r.ExclusiveStartKey), want) {
			t.Errorf("request %d starts after %s, want %s", i+1, r.ExclusiveStartKey, want)
		}
	}
}

func TestLimitWithAFilterAsksForMoreEachTime(t *testing.T) {
	s := connected(t)
	s.answer("Query", page(1), page(2), page(3, 3))
	s.wantColumn("track", album+" AND plays > 5 LIMIT 1", "3")
	var limits []int
	for _, r := range s.got("Query") {
		limits = append(limits, r.Limit)
	}
	if want := []int{100, 800, 6400}; !slices.Equal(limits, want) {
		t.Errorf("got the limits %v, want %v", limits, want)
	}
}

func TestWhatIsNotSentIsDoneHere(t *testing.T) {
	s := connected(t)
	s.answer("Query", page(0, 1, 2, 3, 4, 5))
	s.wantColumn("track", album+" AND track > 1 AND track < 5 AND track <> 3", "2 4")
}

func TestAReadIsTriedAgain(t *testing.T) {
	s := connected(t)
	s.answer("Query", throttle, drop, refuse("InternalServerError", "oops"), throttle, page(0, 1))
	s.wantColumn("track", album, "1")
	s.wantColumn("throttled", "SHOW CAPACITY", "2 0")

	s.answer("Query", throttle)
	s.fails(album, diag.Throttled, "ProvisionedThroughputExceededException: slow down")
	s.wantRequests("Query", 10)

	s.answer("Query", drop)
	s.fails(album, diag.Remote, "no answer from DynamoDB at 127.0.0.1")
	s.wantRequests("Query", 4)
}

func TestUnprocessedKeys(t *testing.T) {
	s := connected(t)
	batch := func(found, left string) reply {
		return reply(`{"Responses": {"songs": [` + found + `]}, "UnprocessedKeys": {"songs": {"Keys": [` + left +
			`]}}}`)
	}
	s.answer("BatchGetItem", batch(song(4), song(1)+","+song(2)), batch("", song(1)+","+song(2)),
		batch(song(2)+","+song(1), ""))
	s.wantColumn("track", album+" AND track IN (1, 2, 3, 4)", "1 2 4")
	if again := s.got("BatchGetItem")[1].body; strings.Count(again, `"track"`) != 2 {
		t.Errorf("asked again for other keys than those left: %s", again)
	}

	s.answer("BatchGetItem", batch("", song(1)+","+song(2)))
	s.fails(album+" AND track IN (1, 2)", diag.Throttled, "unprocessed")
}

func TestExportScansSegments(t *testing.T) {
	s := connected(t)
	s.handle("Scan", func(_ int, r request) reply {
		if r.Segment == 2 && r.ExclusiveStartKey == nil {
			return page(50)
		}
		return page(0, 10*r.TotalSegments+r.Segment)
	})
	file := filepath.Join(t.TempDir(), "songs.csv")
	s.must("EXPORT songs TO " + quote.String(file))
	if got, err := os.ReadFile(file); err != nil || !slices.Equal(strings.Fields(string(got)), []string{
		"album,track", "a,40", "a,41", "a,43", "a,42",
	}) {
		t.Errorf("got %q, %v", got, err)
	}
	s.wantRequests("Scan", 5)
}

func TestCancellingARead(t *testing.T) {
	s := connected(t)
	ctx, cancel := context.WithCancel(t.Context())
	s.handle("Query", func(int, request) reply {
		cancel()
		<-t.Context().Done()
		return drop
	})
	_, err := s.session.Exec(ctx, album)
	wantError(t, err, diag.Cancelled, "stopped")
}

func TestALargeTableIsNotScannedToCheckAnIndex(t *testing.T) {
	s := connected(t)
	s.answer("Query", page(0, 1))
	s.fails("SELECT * FROM songs WHERE singer = 'Lan'  AND title < 'b'", diag.ScanRequired, "no key serves")
	s.wantColumn("track", "SELECT * FROM songs WHERE singer = 'Lan' AND title = 'b'", "1")
	s.wantColumn("track", "SELECT * FROM songs USING INDEX by_singer WHERE singer = 'Lan' AND title < 'b'", "1")

	s.answer("Scan", page(0, 1))
	s.must("CHECK TABLE songs")
	s.wantColumn("track", "SELECT * FROM songs WHERE singer = 'Lan' AND title < 'b'", "1")
}

func TestRequests(t *testing.T) {
	s := connected(t)
	for statement, want := range map[string]string{
		"SELECT name FROM songs CONSISTENT" + oneTrack: `GetItem
			TableName: songs
			Key: {'album': 'a', 'track': 1}
			ProjectionExpression: #n0, #n1, #n2
			ExpressionAttributeNames: #n0 = album, #n1 = name, #n2 = track
			ConsistentRead: true`,
		album + ` AND track > 1 AND track <= 9 AND track <> 5 AND NOT ((("a b".c[0] = ') OR (' OR size IS NULL))) ORDER BY track DESC`: `Query
			TableName: songs
			KeyConditionExpression: #n3 = :v2 AND #n4 BETWEEN :v3 AND :v4
			FilterExpression: NOT (#n0.#n1[0] = :v0 OR #n2 = :v1)
			ExpressionAttributeNames: #n0 = "a b", #n1 = c, #n2 = size, #n3 = album, #n4 = track
			ExpressionAttributeValues: :v0 = ') OR (', :v1 = NULL, :v2 = 'a', :v3 = 1, :v4 = 9
			ScanIndexForward: false
			then keyql drops the items on an excluded bound of track
			then keyql tests track <> 5`,
		"SELECT * FROM songs.by_singer WHERE singer = 'Lan' AND begins_with(title, 'R') AND title >= 'Ri' LIMIT 2": `Query
			TableName: songs
			IndexName: by_singer
			KeyConditionExpression: #n0 = :v0 AND #n1 BETWEEN :v1 AND :v2
			ExpressionAttributeNames: #n0 = singer, #n1 = title
			ExpressionAttributeValues: :v0 = 'Lan', :v1 = 'Ri', :v2 = 'S'
			Limit: 3
			then keyql drops the items on an excluded bound of title`,
		"INSERT INTO songs VALUES ('a', 1)": `PutItem
			TableName: songs
			Item: {'album': 'a', 'track': 1}
			ConditionExpression: NOT attribute_exists(#n0) AND NOT attribute_exists(#n1)
			ExpressionAttributeNames: #n0 = album, #n1 = track`,
		"UPDATE songs REMOVE old SET plays = plays + 1" + oneTrack + " AND plays < 9 RETURNING NEW": `UpdateItem
			TableName: songs
			Key: {'album': 'a', 'track': 1}
			UpdateExpression: SET #n1 = #n1 + :v1 REMOVE #n2
			ConditionExpression: attribute_exists(#n0) AND #n1 < :v0
			ExpressionAttributeNames: #n0 = album, #n1 = plays, #n2 = old
			ExpressionAttributeValues: :v0 = 9, :v1 = 1
			ReturnValues: ALL_NEW`,
	} {
		s.wantColumn("request", "EXPLAIN "+statement, strings.ReplaceAll(want, "\t", ""))
	}
	s.wantRequests("DescribeTable", 1)
}
