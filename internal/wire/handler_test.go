package wire_test

import (
	"hash/crc32"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/keyql/keyql/internal/wire"
)

func TestEnvelope(t *testing.T) {
	const (
		get     = `{"TableName":"things","Key":{"id":{"N":"1"}}}`
		service = `{"__type":"com.amazon.coral.service#`
	)
	header := func(name, text string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, text) }
	}
	tests := []struct {
		name, body string
		change     func(*http.Request)
		status     int
		want       string // the reply's start
	}{
		{"sound", get, nil, 200, `{}`},
		{"unknown and null members", `{"TableName":"things","Key":{"id":{"N":"1"}},"New":1,"ConsistentRead":null}`, nil, 200, `{}`},
		{"member in another case", `{"tablename":"things"}`, nil, 400, `{"__type":"com.amazon.coral.validate#ValidationException","message":"1 validation error detected: Value null at 'tableName'`},
		{"plain JSON", get, header("Content-Type", "application/json; charset=utf-8"), 200, `{}`},
		{"other content type", get, header("Content-Type", "text/plain"), 404, "<UnknownOperationException/>\n"},
		{"other method", get, func(r *http.Request) { r.Method = http.MethodPut }, 404, "<UnknownOperationException/>\n"},
		{"health", "", func(r *http.Request) { r.Method = http.MethodGet }, 200, "healthy: dynamodb.us-east-1.amazonaws.com "},
		{"not JSON, before the target", `{"TableName"`, header("X-Amz-Target", ""), 400, service + `SerializationException"}`},
		{"text after the JSON", get + "x", nil, 400, service + `SerializationException"}`},
		{"wrong JSON type", `{"TableName":1}`, nil, 400, service + `SerializationException","Message":"NUMBER_VALUE cannot be converted to String"}`},
		{"unknown target", get, header("X-Amz-Target", "DynamoDB_20120810.Get"), 400, service + `UnknownOperationException"}`},
		{"no signature", get, header("Authorization", ""), 400, service + `MissingAuthenticationTokenException","message":"Request is missing`},
		{"part of a signature", get, header("Authorization", "AWS4-HMAC-SHA256 Credential=k"), 400, service + `IncompleteSignatureException"`},
		{"deep JSON", `{"Key":` + strings.Repeat("[", 1<<20), nil, 400, `{"__type":"com.amazon.coral.validate#ValidationException","message":"Nesting Levels`},
		{"too large", get, func(r *http.Request) { r.ContentLength = wire.MaxBody + 1 }, 413, "a request is at most 16 MB"},
		{"too large, of unknown length", get + strings.Repeat(" ", wire.MaxBody), func(r *http.Request) { r.ContentLength = -1 }, 413, "a request is at most 16 MB"},
	}
	c := newClient(t, "CREATE TABLE things (id NUMBER PRIMARY KEY)")
	requestID := regexp.MustCompile(`^[0-9A-Z]{52}$`)
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			request := signed("GetItem", test.body)
			if test.change != nil {
				test.change(request)
			}
			reply := c.send(request)
			if reply.Code != test.status || !strings.HasPrefix(reply.Body.String(), test.want) {
				t.Errorf("got %d %s\nwant %d %s", reply.Code, reply.Body, test.status, test.want)
			}
			if got, want := reply.Header().Get("x-amz-crc32"), strconv.Itoa(int(crc32.ChecksumIEEE(reply.Body.Bytes()))); got != want {
				t.Errorf("the checksum is %s, want %s", got, want)
			}
			if id := reply.Header().Get("x-amzn-RequestId"); !requestID.MatchString(id) {
				t.Errorf("the request's id is %q", id)
			}
			sent, _, _ := strings.Cut(request.Header.Get("Content-Type"), ";")
			if got := reply.Header().Get("Content-Type"); strings.HasPrefix(test.want, "{") && got != sent {
				t.Errorf("the content type is %s, want %s", got, sent)
			}
		})
	}
}
