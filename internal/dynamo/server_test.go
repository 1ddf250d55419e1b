package dynamo_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/dynamo"
)

func TestMain(m *testing.M) {
	for name, setting := range map[string]string{
		"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
	} {
		os.Setenv(name, setting)
	}
	dynamo.Hurry()
	m.Run()
}

// request has the fields of DynamoDB's requests that the tests look at.
type request struct {
	body                                       string
	Limit, Segment, TotalSegments              int
	ExclusiveStartKey, Key, Item, RequestItems json.RawMessage
	ConditionExpression, ClientRequestToken    string
}

// reply is an answer's body. One made by refuse has status 400.
type reply string

// drop closes the connection instead of answering.
const drop reply = "drop"

func refuse(exception, message string) reply {
	return reply(fmt.Sprintf(`{"__type": "com.amazonaws.dynamodb.v20120810#%s", "message": %q}`, exception, message))
}

var throttle = refuse("ProvisionedThroughputExceededException", "slow down")

// songs describes the one table, with its global index in some status.
func songs(status string) reply {
	return reply(`{"Table": {"TableName": "songs", "TableStatus": "ACTIVE", "TableSizeBytes": 9000000,
		"AttributeDefinitions": [{"AttributeName": "album", "AttributeType": "S"}, {"AttributeName": "track", "AttributeType": "N"},
			{"AttributeName": "singer", "AttributeType": "S"}, {"AttributeName": "title", "AttributeType": "S"}],
		"KeySchema": [{"AttributeName": "album", "KeyType": "HASH"}, {"AttributeName": "track", "KeyType": "RANGE"}],
		"GlobalSecondaryIndexes": [{"IndexName": "by_singer", "IndexStatus": "` + status + `", "Projection": {"ProjectionType": "ALL"},
			"KeySchema": [{"AttributeName": "singer", "KeyType": "HASH"}, {"AttributeName": "title", "KeyType": "RANGE"}]}]}}`)
}

func song(track int) string { return fmt.Sprintf(`{"album": {"S": "a"}, "track": {"N": "%d"}}`, track) }

// server is a DynamoDB that says what a test tells it to.
type server struct {
	*testing.T
	url     string
	session *executor.Session

	mu       sync.Mutex
	handlers map[string]func(n int, r request) reply // by operation; n counts its requests from 0
	requests map[string][]request
}

func newServer(t *testing.T) *server {
	s := &server{T: t, handlers: map[string]func(int, request) reply{}, requests: map[string][]request{}}
	s.answer("ListTables", `{"TableNames": ["songs"]}`)
	s.answer("DescribeTable", songs("ACTIVE"))
	s.answer("DescribeTimeToLive", "{}")
	s.answer("DescribeContinuousBackups", "{}")
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

func connected(t *testing.T) *server {
	s := newServer(t)
	db, err := executor.Open(t.Context(), executor.Options{Endpoint: s.url})
	if err != nil {
		t.Fatal(err)
	}
	s.session = db.Session()
	return s
}

func (s *server) handle(operation string, handler func(n int, r request) reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[operation], s.requests[operation] = handler, nil
}

// answer gives the replies in turn, and then the last one for ever.
func (s *server) answer(operation string, replies ...reply) {
	s.handle(operation, func(n int, _ request) reply { return replies[min(n, len(replies)-1)] })
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	_, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	asked := request{body: string(body)}
	if err := json.Unmarshal(body, &asked); err != nil {
		s.Errorf("%s: %v", operation, err)
	}
	s.mu.Lock()
	handler, n := s.handlers[operation], len(s.requests[operation])
	s.requests[operation] = append(s.requests[operation], asked)
	s.mu.Unlock()
	if handler == nil {
		s.Errorf("unexpected %s %s", operation, body)
		handler = func(int, request) reply { return refuse("UnknownOperationException", "") }
	}
	answer := handler(n, asked)
	switch {
	case answer == drop:
		panic(http.ErrAbortHandler)
	case strings.Contains(string(answer), "InternalServerError"):
		w.WriteHeader(http.StatusInternalServerError)
	case strings.HasPrefix(string(answer), `{"__type"`):
		w.WriteHeader(http.StatusBadRequest)
	}
	_, _ = io.WriteString(w, string(answer))
}

func (s *server) got(operation string) []request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[operation]
}

func (s *server) wantRequests(operation string, want int) {
	s.Helper()
	if got := len(s.got(operation)); got != want {
		s.Errorf("got %d %s requests, want %d", got, operation, want)
	}
}

func (s *server) must(statement string) executor.Result {
	s.Helper()
	result, err := s.session.Exec(s.Context(), statement)
	if err != nil {
		s.Fatal(err)
	}
	return result
}

// column returns one column of a statement's rows, as text.
func (s *server) column(name, statement string) string {
	s.Helper()
	var cells []string
	for row, err := range s.session.Query(s.Context(), statement) {
		if err != nil {
			s.Fatal(err)
		}
		cells = append(cells, row.Get(name).Text())
	}
	return strings.Join(cells, " ")
}

func (s *server) wantColumn(name, statement, want string) {
	s.Helper()
	if got := s.column(name, statement); got != want {
		s.Errorf("%s\ngot:  %s\nwant: %s", statement, got, want)
	}
}

func (s *server) fails(statement string, code diag.Code, words string) {
	s.Helper()
	_, err := s.session.Exec(s.Context(), statement)
	wantError(s.T, err, code, words)
}

func wantError(t *testing.T, err error, code diag.Code, words string) {
	t.Helper()
	if !errors.Is(err, code) || !strings.Contains(err.Error(), words) || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line with the code %s and %q", err, code, words)
	}
}
