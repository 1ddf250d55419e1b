package serve

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go"

	"github.com/keyql/keyql/diag"
)

// site is a server whose start-up script has run.
type site struct {
	*testing.T
	handler *Handler
	url     string
}

func startSite(t *testing.T, options Options, script string) site {
	h := newHandler(t, options)
	t.Cleanup(h.Close)
	if _, err := h.original.Session.ExecScript(t.Context(), strings.NewReader(script)); err != nil {
		t.Fatal(err)
	}
	if err := h.KeepStart(); err != nil {
		t.Fatal(err)
	}
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	return site{t, h, server.URL}
}

func (s site) client(key string) *dynamodb.Client {
	return dynamodb.New(dynamodb.Options{
		BaseEndpoint: &s.url, Region: "eu-west-1", Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider(key, "secret", ""),
	})
}

func sqlRequestTo(query, script string) *http.Request {
	r := sqlRequest(script)
	r.URL.RawQuery = query
	return r
}

// rows posts a script for a key.
func (s site) rows(key, script string) string {
	s.Helper()
	reply := answer(s.handler, sqlRequestTo("key="+url.QueryEscape(key), script))
	if reply.Code != http.StatusOK {
		s.Errorf("%s: got %d %s", script, reply.Code, reply.Body)
	}
	return strings.TrimSpace(reply.Body.String())
}

func (s site) wantRows(key, script, want string) {
	s.Helper()
	if got := s.rows(key, script); got != want {
		s.Errorf("%s, for %s: got %s, want %s", script, key, got, want)
	}
}

func (s site) wantException(err error, name, words string) {
	s.Helper()
	refusal, ok := errors.AsType[smithy.APIError](err)
	if !ok || refusal.ErrorCode() != name || !strings.Contains(refusal.ErrorMessage(), words) {
		s.Errorf("got %v, want %s with %q", err, name, words)
	}
}

func song(id int, owner string) map[string]types.AttributeValue {
	return map[string]types.AttributeValue{
		"id":    &types.AttributeValueMemberN{Value: fmt.Sprint(id)},
		"owner": &types.AttributeValueMemberS{Value: owner},
	}
}

// owners counts the items that a client finds in the table or an index, by their owner.
func (s site) owners(client *dynamodb.Client, index *string) string {
	found, err := client.Scan(s.Context(), &dynamodb.ScanInput{TableName: new("songs"), IndexName: index})
	if err != nil {
		return err.Error()
	}
	counts := map[string]int{}
	for _, item := range found.Items {
		counts[item["owner"].(*types.AttributeValueMemberS).Value]++
	}
	return fmt.Sprint(counts)
}

const seedSongs = `CREATE GLOBAL INDEX by_owner ON songs (owner STRING);
	INSERT INTO songs SELECT n AS id, 'seed' AS owner FROM generate_series(1, 20) AS n;`

func TestWorkersNeverSeeEachOthersItems(t *testing.T) {
	s := startSite(t, Options{Isolate: true}, seedSongs)
	var workers sync.WaitGroup
	for worker := range 32 {
		workers.Go(func() {
			key := fmt.Sprint("worker/", worker)
			client := s.client(key)
			for range 3 {
				// Each worker replaces five seeded items and adds five, under the same keys and the same token.
				var puts []types.TransactWriteItem
				for id := 16; id <= 25; id++ {
					put := &types.Put{TableName: new("songs"), Item: song(id, key)}
					puts = append(puts, types.TransactWriteItem{Put: put})
				}
				_, err := client.TransactWriteItems(t.Context(),
					&dynamodb.TransactWriteItemsInput{TransactItems: puts, ClientRequestToken: new("token")})
				if err != nil {
					t.Error(err)
				}
				for _, index := range []*string{nil, new("by_owner")} {
					if got, want := s.owners(client, index), "map[seed:15 "+key+":10]"; got != want {
						t.Errorf("got %s, want %s", got, want)
					}
				}

				s.wantRows(key, "SELECT COUNT(*) AS n FROM songs; RESET DATABASE", `{"n":25}`)
				if got := s.owners(client, nil); got != "map[seed:20]" {
					t.Errorf("after a reset, %s has %s", key, got)
				}
			}
		})
	}
	workers.Wait()
	wantRows(t, s.handler, "SELECT COUNT(*) AS n FROM songs", `{"n":20}`+"\n")
}

func TestACopyHasTheStartAndNothingLater(t *testing.T) {
	s := startSite(t, Options{Isolate: true}, `SET clock = 'manual'; SET now = '2026-03-01T00:00:00Z';
		SET gsi_lag = '2s'; SET allow_scan = TRUE; SET fault = 'server_error'; SET fault_on = 'writes';
		ALTER TABLE songs SET (stream = 'KEYS_ONLY'); INSERT INTO songs VALUES (1); ASSUME songs HAS 1000 ITEMS;
		CREATE PATTERN one RATE 1/s AS SELECT * FROM songs WHERE id = 1;`)
	const state = "SHOW TRAFFIC; SHOW CAPACITY; SHOW SETTINGS; SHOW TABLES; SHOW CHANGES ON songs; SHOW WORKLOAD BY INDEX"
	start := s.rows("first", state)
	for _, want := range []string{`"2s"`, `"name":"allow_scan","value":true`, "2026-03-01", "INSERT", `"items":1000`} {
		if !strings.Contains(start, want) {
			t.Errorf("there is no %s in %s", want, start)
		}
	}

	for _, key := range []string{DefaultKey, "first"} {
		put := &dynamodb.PutItemInput{TableName: new("songs"), Item: song(2, key)}
		_, err := s.client(key).PutItem(t.Context(), put)
		s.wantException(err, "InternalServerError", "")
		s.rows(key, `SET fault = 'none'; SET allow_scan = FALSE; WAIT 1h; DROP PATTERN one; ASSUME songs HAS 5 ITEMS;
			CREATE TABLE more LIKE songs`)
		if _, err := s.client(key).PutItem(t.Context(), put); err != nil {
			t.Error(err)
		}
	}
	s.wantRows("second", state, start)
}

func TestACopyDoesNotDrawTheStartsRandomValuesAgain(t *testing.T) {
	const insert = "INSERT INTO tickets VALUES (uuid());"
	s := startSite(t, Options{Isolate: true}, "SET seed = 1; CREATE TABLE tickets (id STRING PARTITION KEY);"+insert)
	s.wantRows("first", insert+"SELECT COUNT(*) AS n FROM tickets", `{"n":2}`)
}

func TestAResetPutsBackTheTablesAndTheDateAndNoMore(t *testing.T) {
	s := startSite(t, Options{}, `SET clock = 'manual'; SET now = '2026-03-01T00:00:00Z';
		ALTER TABLE songs SET (ttl = 'ends', deletion_protection = TRUE); CREATE TABLE plays (n NUMBER PARTITION KEY);
		INSERT INTO songs VALUES {id: 1, ends: 1772326800};`)
	const tables = "SHOW TABLES; SHOW CREATE TABLE songs; SHOW CREATE TABLE plays; SELECT * FROM songs WHERE id = 1"
	start := s.rows("any", tables)

	for range 2 {
		s.wantRows("other", `WAIT 2h; SET gsi_lag = '3s'; DROP TABLE plays; CREATE TABLE plays (s STRING PARTITION KEY);
			CREATE TABLE more LIKE songs; CREATE GLOBAL INDEX by_ends ON songs (ends NUMBER);
			SELECT * FROM songs WHERE id = 1`, "")
		s.wantRows("any", "RESET DATABASE;"+tables, start)
	}
	if got := s.rows("any", "SHOW SETTINGS; SHOW TRAFFIC"); !strings.Contains(got, `"3s"`) ||
		!strings.Contains(got, `"calls":5`) {
		t.Errorf("got %s", got)
	}
	wantError(t, s.handler, sqlRequest("BEGIN; RESET DATABASE"), diag.TransactionInvalid)
}

func TestAKeyPastTheLimitIsRefused(t *testing.T) {
	s := startSite(t, Options{Isolate: true}, seedSongs)
	for key := range maxCopies {
		s.rows(fmt.Sprint(key), "")
	}

	_, err := s.client("late").ListTables(t.Context(), &dynamodb.ListTablesInput{})
	s.wantException(err, "ValidationException", `at most 1000 copies, and has none for the access key ID "late"`)
	if got := answer(s.handler, sqlRequestTo("key=late", "SHOW TABLES")).Body.String(); !strings.Contains(got,
		`"code":"too_complex"`) {
		t.Errorf("got %s", got)
	}
	for _, key := range []string{"0", DefaultKey} {
		if got := s.owners(s.client(key), nil); got != "map[seed:20]" {
			t.Errorf("%s has %s", key, got)
		}
	}
}

func TestOnlyAProperCallMakesACopy(t *testing.T) {
	s := startSite(t, Options{Isolate: true}, "")
	for _, query := range []string{"key=", "id=a", "key=a&key=b", "key=a&id=b", "key=%"} {
		wantError(t, s.handler, sqlRequestTo(query, "TRUNCATE songs"), diag.InvalidValue)
	}

	guarded := startSite(t, Options{Isolate: true, Secrets: []string{"another"}}, "")
	_, err := guarded.client("a").ListTables(t.Context(), &dynamodb.ListTablesInput{})
	s.wantException(err, "InvalidSignatureException", "")
	if got := answer(guarded.handler, sqlRequestTo("key=a", "SHOW TABLES")).Code; got != http.StatusUnauthorized {
		t.Errorf("got %d", got)
	}
	if made := len(s.handler.Isolated()) + len(guarded.handler.Isolated()); made > 0 {
		t.Errorf("there are %d copies", made)
	}
}
