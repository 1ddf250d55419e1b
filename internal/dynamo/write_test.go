package dynamo_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/text/quote"
)

const (
	done     reply  = `{}`
	addAPlay string = "UPDATE songs ADD plays 1"
)

var conditionFails = refuse("ConditionalCheckFailedException", "The conditional request failed")

func TestAWriteInDoubtIsNotSentTwice(t *testing.T) {
	s := connected(t)
	for _, lost := range []reply{drop, refuse("InternalServerError", "oops")} {
		s.answer("UpdateItem", lost, done)
		s.fails(addAPlay+oneTrack, diag.Remote, "may or may not have taken effect")
		s.wantRequests("UpdateItem", 1)
	}
	s.answer("UpdateItem", throttle, refuse("TransactionConflictException", "busy"), done)
	if result := s.must(addAPlay + oneTrack); result.Count != 1 {
		t.Errorf("a write that was only refused gave %+v", result)
	}
}

func TestADoubtOutweighsAnotherWritesRefusal(t *testing.T) {
	s := connected(t)
	s.answer("Query", page(0, 1, 2))
	var both sync.WaitGroup
	both.Add(2)
	s.handle("UpdateItem", func(_ int, r request) reply {
		both.Done()
		both.Wait()
		if strings.Contains(string(r.Key), `"1"`) {
			return denied
		}
		return drop
	})
	s.fails(addAPlay+" WHERE album = 'a'", diag.Remote, "may or may not have taken effect")
}

func TestWritesThatAreSafeToRepeat(t *testing.T) {
	s := connected(t)
	s.answer("PutItem", drop, done)
	s.must("REPLACE INTO songs VALUES ('a', 1)")

	s.answer("TransactWriteItems", drop, done)
	s.must("BEGIN")
	s.must(addAPlay + oneTrack)
	s.must("COMMIT")
	if sent := s.got("TransactWriteItems"); sent[0].ClientRequestToken == "" ||
		sent[1].ClientRequestToken != sent[0].ClientRequestToken {
		t.Errorf("the two copies of a transaction do not share a token: %+v", sent)
	}
}

func TestACancelledTransactionNamesItsCause(t *testing.T) {
	s := connected(t)
	for reason, code := range map[string]diag.Code{
		"ConditionalCheckFailed": diag.TransactionCancelled, "ThrottlingError": diag.Throttled,
	} {
		s.answer("TransactWriteItems", reply(`{"__type": "TransactionCanceledException",
			"CancellationReasons": [{"Code": "None"}, {"Code": "`+reason+`", "Message": "the reason"}]}`))
		s.must("BEGIN")
		s.must("INSERT INTO songs VALUES ('a', 1), ('a', 2)")
		s.fails("COMMIT", code, "the reason")
	}
}

func TestAPartialWriteSaysHowFarItCame(t *testing.T) {
	s := connected(t)
	s.answer("PutItem", done, done, conditionFails)
	s.fails("INSERT INTO songs VALUES ('a', 1), ('a', 2), ('a', 3), ('a', 4)", diag.DuplicateKey,
		"request failed); 2 items had been inserted")
	s.wantRequests("PutItem", 3)

	s.answer("PutItem", done)
	s.fails("INSERT INTO songs VALUES ('a', 1), ('a', 'x')", diag.KeyType, "0 items had been inserted")
	s.fails("INSERT INTO songs VALUES ('a', 1), ('a', 1)", diag.DuplicateKey, "0 items had been inserted")
	s.wantRequests("PutItem", 0)

	s.answer("Query", page(0, 1, 2, 3, 4))
	s.handle("DeleteItem", func(n int, r request) reply {
		if r.ConditionExpression != "attribute_exists(#n0) AND #n1 > :v0" {
			t.Errorf("the condition is not tested again: %s", r.body)
		}
		return []reply{done, conditionFails, done, refuse("ValidationException", "no")}[n]
	})
	s.fails("DELETE FROM songs WHERE album = 'a' AND plays > 5", diag.Remote, "2 items had been deleted")
}

func TestCancellingLetsAWriteFinish(t *testing.T) {
	s := connected(t)
	ctx, cancel := context.WithCancel(t.Context())
	s.handle("PutItem", func(int, request) reply {
		cancel()
		return done
	})
	_, err := s.session.Exec(ctx, "INSERT INTO songs VALUES ('a', 1), ('a', 2)")
	wantError(t, err, diag.Cancelled, "1 item had been inserted")
	s.wantRequests("PutItem", 1)
}

func TestAConditionTestedHereIsTestedAgainAfterARace(t *testing.T) {
	s := connected(t)
	plays := func(n int) reply {
		return reply(fmt.Sprintf(`{"Item": {"album": {"S": "a"}, "track": {"N": "1"}, "plays": {"N": "%d"}}}`, n))
	}
	s.answer("GetItem", plays(3), plays(30))
	s.answer("UpdateItem", conditionFails)
	if result := s.must(addAPlay + oneTrack + " AND 5 BETWEEN plays AND 9"); result.Count != 0 {
		t.Errorf("got %+v, want no item changed", result)
	}
	if sent := s.got("UpdateItem"); len(sent) != 1 || !strings.Contains(sent[0].body, `{"N":"3"}`) {
		t.Errorf("want one write, on condition that plays is still 3: %+v", sent)
	}
}

func TestServiceErrorsKeepTheirWords(t *testing.T) {
	s := connected(t)
	for _, c := range []struct {
		exception, message string
		code               diag.Code
	}{
		{"ValidationException", "Item size to update has exceeded the maximum allowed size", diag.ItemSize},
		{"ValidationException", "Type mismatch for Index Key a Expected: S Actual: N IndexName: X", diag.KeyType},
		{"ValidationException", "An operand in the update expression has an incorrect data type",
			diag.InvalidExpression},
		{"ValidationException", "Something new", diag.Remote},
		{"ItemCollectionSizeLimitExceededException", "Collection size exceeded.", diag.CollectionLimit},
		{"ResourceNotFoundException", "Requested resource not found", diag.TableNotFound},
		{"AccessDeniedException", "User is not authorized", diag.Remote},
	} {
		s.answer("UpdateItem", refuse(c.exception, c.message))
		s.fails(addAPlay+oneTrack, c.code, c.message)
	}
}

// importOf returns the statement that imports a file of these tracks.
func importOf(t *testing.T, tracks ...int) string {
	var text strings.Builder
	for _, track := range tracks {
		fmt.Fprintf(&text, `{"album": "a", "track": %d}`+"\n", track)
	}
	file := filepath.Join(t.TempDir(), "songs.jsonl")
	if err := os.WriteFile(file, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	return "IMPORT INTO songs FROM " + quote.String(file)
}

func upTo(n int) []int {
	tracks := make([]int, n)
	for i := range tracks {
		tracks[i] = i
	}
	return tracks
}

// processOnly has the server store so many items of each batch, and returns how often it stored each.
func (s *server) processOnly(count func(n int) int) map[string]int {
	var mu sync.Mutex
	stored := map[string]int{}
	s.handle("BatchWriteItem", func(n int, r request) reply {
		var batch struct {
			Songs []map[string]map[string]map[string]map[string]string `json:"songs"`
		}
		if err := json.Unmarshal(r.RequestItems, &batch); err != nil || len(batch.Songs) > 25 {
			s.Errorf("a batch of %d: %v", len(batch.Songs), err)
		}
		mu.Lock()
		defer mu.Unlock()
		for range min(count(n), len(batch.Songs)) {
			stored[batch.Songs[0]["PutRequest"]["Item"]["track"]["N"]]++
			batch.Songs = batch.Songs[1:]
		}
		left, _ := json.Marshal(batch)
		return reply(`{"UnprocessedItems": ` + string(left) + `}`)
	})
	return stored
}

func TestUnprocessedItems(t *testing.T) {
	s := connected(t)
	stored := s.processOnly(func(int) int { return 2 })
	if result := s.must(importOf(t, upTo(230)...) + " REPLACE"); result.Count != 230 || len(stored) != 230 {
		t.Errorf("reported %d items and stored %d, want 230", result.Count, len(stored))
	}

	s.processOnly(func(n int) int { return max(0, 3-n) })
	s.fails(importOf(t, upTo(20)...)+" REPLACE", diag.Throttled,
		"leaving 14 of a batch's items unprocessed; 6 items had been imported")
}

func TestImportOverwritesOnlyWhenTold(t *testing.T) {
	s := connected(t)
	s.handle("PutItem", func(_ int, r request) reply {
		if r.ConditionExpression != "" && strings.Contains(string(r.Item), `"2"`) {
			return conditionFails
		}
		return done
	})
	s.fails(importOf(t, 1, 2), diag.DuplicateKey, "songs.jsonl:2: table songs already has")
	s.fails(importOf(t, 5, 6, 5), diag.DuplicateKey, "songs.jsonl:3: line 1 has the same key")

	stored := s.processOnly(func(int) int { return 25 })
	if result := s.must(importOf(t, 1, 2, 1) + " REPLACE"); result.Count != 2 || stored["1"] != 1 || stored["2"] != 1 {
		t.Errorf("got %+v, and stored %v; a batch may not hold one key twice", result, stored)
	}
	if result := s.must(importOf(t, append(upTo(1000), 1, 2, 1)...) + " REPLACE"); result.Count != 1000 {
		t.Errorf("reported %d items, want 1000, however far apart the rows of one key are", result.Count)
	}
}
