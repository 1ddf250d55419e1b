package dynamo_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/dynamo"
	"github.com/keyql/keyql/internal/text/quote"
	keyqlserver "github.com/keyql/keyql/server"
	"github.com/keyql/keyql/value"
)

// mishap is what stops a statement.
type mishap string

const (
	refused     mishap = "refused"
	interrupted mishap = "interrupted"
	lostAnswer  mishap = "lost answer"  // the write is made
	lostRequest mishap = "lost request" // it is not
)

// store is a DynamoDB that keeps items, counts the writes to each, and can spoil the requests for one.
type store struct {
	*testing.T
	url     string
	handler http.Handler
	direct  *executor.Session
	remote  *executor.Session

	mu        sync.Mutex
	writes    map[string]int // by the item's id
	victim    string
	mishap    mishap
	interrupt func()
}

func newStore(t *testing.T, setup ...string) *store {
	db, err := executor.Open(t.Context(), executor.Options{})
	if err != nil {
		t.Fatal(err)
	}
	s := &store{T: t, handler: keyqlserver.Handler(db), direct: db.Session(), writes: map[string]int{}}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.url = listener.URL
	s.reconnect()
	for _, statement := range setup {
		s.must(s.direct, statement)
	}
	return s
}

// reconnect starts another run.
func (s *store) reconnect() {
	db, err := executor.Open(s.Context(), executor.Options{Endpoint: s.url})
	if err != nil {
		s.Fatal(err)
	}
	s.remote = db.Session()
}

// idsWritten returns the ids of the items that a request writes.
func idsWritten(operation string, body []byte) (ids []string) {
	type item struct{ ID struct{ N string } }
	var asked struct {
		Key, Item    item
		RequestItems map[string][]struct{ PutRequest struct{ Item item } }
	}
	if strings.Contains(operation, "Get") || !strings.HasSuffix(operation, "Item") ||
		json.Unmarshal(body, &asked) != nil {
		return nil
	}
	for _, puts := range asked.RequestItems {
		for _, put := range puts {
			ids = append(ids, put.PutRequest.Item.ID.N)
		}
		return ids
	}
	return []string{asked.Key.ID.N + asked.Item.ID.N}
}

func (s *store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	ids := idsWritten(r.Header.Get("X-Amz-Target"), body)
	s.mu.Lock()
	defer s.mu.Unlock()
	var happens mishap
	for _, id := range ids {
		if id == s.victim {
			happens = s.mishap
		}
	}
	switch happens {
	case refused:
		http.Error(w, string(denied), http.StatusBadRequest)
		return
	case lostRequest:
		panic(http.ErrAbortHandler)
	case interrupted:
		s.interrupt()
	case lostAnswer:
	}
	answer := httptest.NewRecorder()
	s.handler.ServeHTTP(answer, r)
	if answer.Code == http.StatusOK {
		for _, id := range ids {
			s.writes[id]++
		}
	}
	if happens == lostAnswer {
		panic(http.ErrAbortHandler)
	}
	w.WriteHeader(answer.Code)
	_, _ = w.Write(answer.Body.Bytes())
}

func (s *store) must(session *executor.Session, statement string) executor.Result {
	s.Helper()
	result, err := session.Exec(s.Context(), statement)
	if err != nil {
		s.Fatalf("%.300s\n%v", statement, err)
	}
	return result
}

func (s *store) wantCount(want int, from string) {
	s.Helper()
	if got := s.must(s.direct, "SELECT * FROM "+from+" CONSISTENT ALLOW SCAN").Count; got != want {
		s.Errorf("%s has %d items, want %d", from, got, want)
	}
}

// stop runs a statement that meets a mishap at one item, and returns its error.
func (s *store) stop(how mishap, victim int, statement string, args ...value.Value) *diag.Error {
	s.Helper()
	ctx, cancel := context.WithCancel(s.Context())
	defer cancel()
	s.mu.Lock()
	s.victim, s.mishap, s.interrupt = fmt.Sprint(victim), how, cancel
	s.mu.Unlock()
	_, err := s.remote.Exec(ctx, statement, args...)
	s.mu.Lock()
	s.mishap = ""
	s.mu.Unlock()
	if err == nil {
		s.Fatal("the statement did not stop")
	}
	return diag.From(err, "uncoded")
}

var hintedStatement = regexp.MustCompile(`(?m)^[A-Z]{4,} .*;$`)

// follow runs the statements of an error's hint.
func (s *store) follow(err *diag.Error) {
	s.Helper()
	for _, statement := range hintedStatement.FindAllString(err.Hint, -1) {
		s.must(s.remote, statement)
	}
}

func TestTheHintDoesExactlyTheRest(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	const total, victim = 260, 40
	var rows, ids []string
	var lines strings.Builder
	for id := 1; id <= total; id++ {
		rows, ids = append(rows, fmt.Sprintf("{part: 'p0', id: %d, n: 6}", id)), append(ids, fmt.Sprint(id))
		fmt.Fprintf(&lines, `{"part": "p0", "id": %d, "n": 6}`+"\n", id)
	}
	file, values, keys := fileOf(t, lines.String()), strings.Join(rows, ", "), "("+strings.Join(ids, ", ")+")"
	const series = " part, n AS id, 6 AS n FROM generate_series(1, 260) AS n"
	for name, c := range map[string]struct {
		statement, changed string
		want               int
	}{
		"computed": {"UPDATE old SET n = n * 2 WHERE n > 0 OR n IS MISSING ALLOW SCAN", "old WHERE n = 6", total},
		"by an index": {
			"UPDATE old USING INDEX by_tag ADD n 3 WHERE tag = 'it''s' RETURNING *", "old WHERE n = 6", total,
		},
		"few": {
			"UPDATE old SET n = n * 2 WHERE part = 'p0' AND id % 2 = 0 AND id <= 150", "old WHERE n = 6", 75,
		},
		"upsert":         {"UPSERT new ADD n 6 WHERE part = 'p0' AND id IN " + keys, "new WHERE n = 6", total},
		"delete":         {"DELETE FROM old ALLOW SCAN", "old", 0},
		"insert":         {"INSERT INTO new VALUES " + values, "new", total},
		"replace":        {"REPLACE INTO new VALUES " + values, "new", total},
		"copy":           {"INSERT INTO new SELECT * FROM old", "new", total},
		"random keys":    {"INSERT INTO new SELECT uuid() AS" + series, "new", total},
		"through a file": {"INSERT INTO new SELECT repeat('x', 400) AS" + series, "new", total},
		"onto itself":    {"REPLACE INTO old SELECT part, id, n * 2 AS n FROM old", "old WHERE n = 6", total},
		"import":         {"IMPORT INTO new FROM " + file, "new", total},
		"import over":    {"IMPORT INTO new FROM " + file + " AFTER ITEM 2 REPLACE;", "new", total - 2},
	} {
		for _, how := range []mishap{refused, interrupted, lostAnswer, lostRequest} {
			t.Run(name+"/"+string(how), func(t *testing.T) {
				s := newStore(t,
					"CREATE TABLE old (part STRING PARTITION KEY, id NUMBER SORT KEY, GLOBAL INDEX by_tag (tag STRING))",
					"CREATE TABLE new LIKE old",
					"INSERT INTO old SELECT 'p' || floor(n / 170) AS part, n AS id, 3 AS n, 'it''s' AS tag "+
						"FROM generate_series(1, 260) AS n")
				err := s.stop(how, victim, c.statement)
				wantCode, lost := diag.Remote, how == lostAnswer || how == lostRequest
				if how == interrupted {
					wantCode = diag.Cancelled
				}
				if err.Code != wantCode || strings.Contains(err.Message, "is unknown") != lost {
					t.Errorf("got %v", err)
				}
				s.reconnect()
				s.follow(err)
				want, updates := c.want, strings.HasPrefix(c.statement, "UP")
				if updates && lost &&
					!strings.Contains(err.Message, "the fate of {'id': 40, 'part': 'p0'} is unknown") {
					t.Errorf("the item is not named: %v", err)
				}
				if updates && how == lostRequest {
					want-- // which is left to the user
				}
				s.wantCount(want, c.changed)
				for id, times := range s.writes {
					if resent := how == lostAnswer && strings.Contains(c.statement, "REPLACE"); times > 1 && !resent {
						t.Fatalf("item %s was written %d times; the hint was %s", id, times, err.Hint)
					}
				}
			})
		}
	}
}

func TestTheRestHasTheValuesOfPlaceholders(t *testing.T) {
	s := newStore(t, "CREATE TABLE old (id NUMBER PARTITION KEY)",
		"INSERT INTO old SELECT n AS id, 3 AS n FROM generate_series(1, 300) AS n")
	err := s.stop(refused, 20, "UPDATE old SET n = n * ? /* ? */, s = ? WHERE id > ? ALLOW SCAN",
		value.Int(2), value.String("';\n?"), value.Int(10))
	s.follow(err)
	s.wantCount(290, `old WHERE n = 6 AND s = E''';\n?'`)
	s.wantCount(10, "old WHERE n = 3")
}

func TestACopyTooLargeToHoldIsFinishedByItsSelect(t *testing.T) {
	s := newStore(t, "CREATE TABLE old (id NUMBER PARTITION KEY)")
	err := s.stop(refused, 20,
		"INSERT INTO old SELECT n AS id, repeat('x', 340000) AS text FROM generate_series(1, 100) AS n;")
	if !strings.HasSuffix(err.Hint, "AS n ON CONFLICT DO NOTHING;") {
		t.Fatalf("the hint is %.300s", err.Hint)
	}
}

func TestTheRestOfAModelIsItsItems(t *testing.T) {
	var items []string
	for id := range 50 {
		items = append(items, fmt.Sprintf(`{"id": {"N": "%d"}}`, id))
	}
	file := fileOf(t, `{"ModelName": "m", "DataModel": [{"TableName": "old", "TableData": [`+strings.Join(items, ", ")+`],
		"KeyAttributes": {"PartitionKey": {"AttributeName": "id", "AttributeType": "N"}}}]}`)
	s := newStore(t)
	s.follow(s.stop(refused, 20, "IMPORT MODEL FROM "+file))
	s.wantCount(50, "old")
}

func TestUnprocessedItemsAreTheRest(t *testing.T) {
	s := connected(t)
	stored := s.processOnly(func(n int) int { return max(0, 3-n) })
	_, err := s.session.Exec(t.Context(), importOf(t, upTo(20)...)+" REPLACE")
	wantError(t, err, diag.Throttled, "6 items had been imported")
	rest := s.processOnly(func(int) int { return 25 })
	s.must(hintedStatement.FindString(diag.From(err, diag.Remote).Hint))
	for _, track := range upTo(20) {
		if times := stored[fmt.Sprint(track)] + rest[fmt.Sprint(track)]; times != 1 {
			t.Errorf("track %d was written %d times", track, times)
		}
	}
}

// lagging returns a store whose eventual reads never see a write.
func lagging(t *testing.T) *store {
	return newStore(t, "SET clock = 'manual'",
		"CREATE TABLE jobs (id NUMBER PARTITION KEY, GLOBAL INDEX by_state (state STRING))",
		"CREATE TABLE kept LIKE jobs",
		"INSERT INTO jobs VALUES {id: 1, state: 'new', n: 1}, {id: 2, state: 'done', n: 1}, {id: 9}",
		"SET gsi_lag = '1h'", "SET read_lag = '1h'")
}

func TestAWriteThroughAnIndexFindsThisRunsWrites(t *testing.T) {
	for _, target := range []string{"jobs", "jobs USING INDEX by_state", "jobs USING INDEX by_state FETCH"} {
		for _, embedded := range []bool{false, true} {
			s := lagging(t)
			session := s.remote
			if embedded {
				session = s.direct
			}
			for _, statement := range []string{
				"UPDATE jobs SET n = 5 WHERE id = 1", "UPDATE jobs SET state = 'new', n = 5 WHERE id = 2",
				"INSERT INTO jobs VALUES {id: 3, state: 'new', n: 5}, {id: 4, state: 'done', n: 5}",
				"REPLACE INTO jobs SELECT 5 AS id, 'new' AS state, 5 AS n",
				"BEGIN", "INSERT INTO jobs VALUES {id: 6, state: 'new', n: 5}", "COMMIT",
				"UPDATE " + target + " SET n = n * 2 WHERE state = 'new' AND n = 5",
			} {
				s.must(session, statement)
			}
			s.wantCount(5, "jobs WHERE n = 10")
			s.must(session, "DELETE FROM "+target+" WHERE state = 'new'")
			s.wantCount(2, "jobs")
			s.must(session, "UPDATE jobs SET n = 1 WHERE id = 9")
			s.must(session, "DELETE FROM jobs USING INDEX by_state ALLOW SCAN")
			s.wantCount(1, "jobs WHERE id = 9") // which is not in the index
			s.wantCount(1, "jobs")
		}
	}
}

func TestTooManyOwnWritesRefuseAnIndex(t *testing.T) {
	defer func(was int) { *dynamo.MaxWrittenBytes = was }(*dynamo.MaxWrittenBytes)
	*dynamo.MaxWrittenBytes = 1000
	s := lagging(t)
	s.must(s.remote, "INSERT INTO jobs SELECT n AS id, 'new' AS state FROM generate_series(10, 29) AS n")
	_, err := s.remote.Exec(t.Context(), "DELETE FROM jobs WHERE state = 'new'")
	wantError(t, err, diag.GSIConsistentRead, "too many items")
	s.wantCount(23, "jobs")
}

func TestACopyHoldsEveryFinishedWrite(t *testing.T) {
	to := " TO " + quote.String(filepath.Join(t.TempDir(), "jobs.jsonl"))
	for statement, c := range map[string]struct {
		want    int
		refusal diag.Code // on DynamoDB
	}{
		"EXPORT jobs" + to:                                                               {4, ""},
		"EXPORT jobs.by_state" + to:                                                      {3, diag.GSIConsistentRead},
		"EXPORT (SELECT * FROM jobs WHERE id = 3)" + to:                                  {1, ""},
		"EXPORT (SELECT * FROM jobs WHERE state = 'new')" + to:                           {2, diag.ScanRequired},
		"INSERT INTO kept SELECT * FROM (SELECT * FROM jobs)":                            {4, ""},
		"INSERT INTO kept SELECT * FROM jobs WHERE state = 'new' ALLOW SCAN":             {2, ""},
		"INSERT INTO kept SELECT * FROM jobs WHERE state = 'new' ON CONFLICT DO NOTHING": {2, diag.ScanRequired},
		"INSERT INTO kept SELECT * FROM jobs.by_state FETCH WHERE state = 'new' LIMIT 9": {2, diag.GSIConsistentRead},
	} {
		s := lagging(t)
		s.must(s.direct, "INSERT INTO jobs VALUES {id: 3, state: 'new'}")
		if got := s.must(s.direct, statement).Count; got != c.want {
			t.Errorf("%s gave %d rows on the embedded store, want %d", statement, got, c.want)
		}
		s.must(s.direct, "DELETE FROM kept ALLOW SCAN")
		if c.refusal != "" {
			_, err := s.remote.Exec(t.Context(), statement)
			wantError(t, err, c.refusal, "")
			statement = hintedStatement.FindString(diag.From(err, diag.Remote).Hint)
		}
		if got := s.must(s.remote, statement).Count; got != c.want {
			t.Errorf("%s gave %d rows on DynamoDB, want %d", statement, got, c.want)
		}
	}
}
