package serve

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

const songsTable = `{"TableName":"songs"}`

// signing is how a client signs a DescribeTable, and what happens to the request before and after.
type signing struct {
	secret, hash  string
	age           time.Duration
	before, after func(*http.Request)
}

func (s signing) request(t *testing.T) *http.Request {
	t.Helper()
	r := httptest.NewRequest(http.MethodPost, "http://localhost:8000/", strings.NewReader(songsTable))
	r.Header.Set("Content-Type", "application/x-amz-json-1.0")
	r.Header.Set("X-Amz-Target", "DynamoDB_20120810.DescribeTable")
	if s.before != nil {
		s.before(r)
	}
	if s.hash == "" {
		s.hash = fmt.Sprintf("%x", sha256.Sum256([]byte(songsTable)))
	}
	key := aws.Credentials{AccessKeyID: "anyone", SecretAccessKey: s.secret}
	if err := v4.NewSigner().SignHTTP(t.Context(), key, r, s.hash, "dynamodb", "x", time.Now().Add(-s.age)); err != nil {
		t.Fatal(err)
	}
	if s.after != nil {
		s.after(r)
	}
	return r
}

func withHeader(name, text string) func(*http.Request) {
	return func(r *http.Request) { r.Header.Set(name, text) }
}

func TestSignatures(t *testing.T) {
	const (
		served     = `{"Table":`
		mismatch   = `#InvalidSignatureException","message":"The signature does not match`
		incomplete = "#IncompleteSignatureException"
		unsigned   = "UNSIGNED-PAYLOAD"
	)
	drop := withHeader("X-Amz-Target", "DynamoDB_20120810.DeleteTable")
	otherBody := func(r *http.Request) { r.Body = io.NopCloser(strings.NewReader(`{"TableName":"tunes"}`)) }
	noTarget := func(r *http.Request) { r.Header.Del("X-Amz-Target") }
	noLength := func(r *http.Request) { r.ContentLength = -1 }
	otherHost := func(r *http.Request) { r.Host = "localhost:9" }
	unsign := withHeader("Authorization", "")
	claimUnsigned := withHeader("X-Amz-Content-Sha256", unsigned)
	agent := withHeader("User-Agent", "java")
	signedAgent := func(r *http.Request) {
		name := strings.ToLower("User-Agent") // or the signer would skip it
		r.Header[name] = []string{"java"}
	}

	for name, c := range map[string]struct {
		signing
		want string
	}{
		"the first secret":     {signing{secret: "one"}, served},
		"the second secret":    {signing{secret: "two"}, served},
		"another secret":       {signing{secret: "three", before: drop}, mismatch},
		"an empty secret":      {signing{before: drop}, mismatch},
		"no signature":         {signing{before: drop, after: unsign}, "#MissingAuthenticationToken"},
		"a bearer token":       {signing{before: drop, after: withHeader("Authorization", "Bearer one")}, incomplete},
		"a proxy's header":     {signing{secret: "one", after: withHeader("Via", "1.1 proxy")}, served},
		"no length":            {signing{secret: "one", before: noLength}, served},
		"a signed User-Agent":  {signing{secret: "one", before: signedAgent, after: agent}, served},
		"another operation":    {signing{secret: "one", after: drop}, mismatch},
		"operation not signed": {signing{secret: "one", before: noTarget, after: drop}, incomplete},
		"another body":         {signing{secret: "one", after: otherBody}, mismatch},
		"body not signed":      {signing{secret: "one", hash: unsigned, before: claimUnsigned}, mismatch},
		"another host":         {signing{secret: "one", after: otherHost}, mismatch},
		"a slow clock":         {signing{secret: "one", age: 10 * time.Minute}, served},
		"a fast clock":         {signing{secret: "one", age: -10 * time.Minute}, served},
		"too old":              {signing{secret: "one", age: 20 * time.Minute, before: drop}, "Signature expired"},
		"too new":              {signing{secret: "one", age: -20 * time.Minute, before: drop}, "not yet current"},
		"no date":              {signing{secret: "one", after: withHeader("X-Amz-Date", "")}, incomplete},
	} {
		h := newHandler(t, Options{Secrets: []string{"one", "two"}})
		if reply := answer(h, c.request(t)); !strings.Contains(reply.Body.String(), c.want) {
			t.Errorf("%s: got %d %.200s", name, reply.Code, reply.Body)
		}
		if reply := answer(h, signing{secret: "one"}.request(t)); reply.Code != http.StatusOK {
			t.Errorf("%s: afterwards got %d %s", name, reply.Code, reply.Body)
		}
	}
}

func TestBearerTokens(t *testing.T) {
	h := newHandler(t, Options{Secrets: []string{"one", "two"}})
	call := func(authorization, script string) *httptest.ResponseRecorder {
		r := sqlRequest(script)
		r.Header.Set("Authorization", authorization)
		return answer(h, r)
	}
	for _, wrong := range []string{"", "Bearer ", "Bearer on", "Bearer ones", "Bearer ONE", "one", "Basic one"} {
		reply := call(wrong, "DROP TABLE songs")
		if reply.Code != http.StatusUnauthorized || !strings.Contains(reply.Body.String(), `"code":"unsupported"`) {
			t.Errorf("%q: got %d %s", wrong, reply.Code, reply.Body)
		}
	}
	for _, right := range []string{"Bearer one", "bearer two"} {
		if reply := call(right, "SELECT * FROM songs"); reply.Code != http.StatusOK {
			t.Errorf("%q: got %d %s", right, reply.Code, reply.Body)
		}
	}
}

func TestTheHealthCheckNeedsNoSecret(t *testing.T) {
	h := newHandler(t, Options{Secrets: []string{"one"}})
	if reply := answer(h, httptest.NewRequest(http.MethodGet, "/", nil)); reply.Code != http.StatusOK {
		t.Errorf("got %d %s", reply.Code, reply.Body)
	}
}
