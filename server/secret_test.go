package server_test

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/smithy-go"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/server"
)

func TestTheSDKSignsWithTheSecret(t *testing.T) {
	// The simulation's date has no bearing on a signature's age.
	db := open(t, executor.Options{}, createSongs, "SET clock = 'manual'", "SET now = '2001-01-01T00:00:00Z'")
	if _, err := server.HandlerWithSecret(db, ""); !errors.Is(err, diag.InvalidSetting) {
		t.Errorf("an empty secret: got %v", err)
	}
	handler, err := server.HandlerWithSecret(db, "sesame")
	if err != nil {
		t.Fatal(err)
	}
	endpoint := httptest.NewServer(handler)
	defer endpoint.Close()
	client := clientOf(endpoint.URL)

	_, err = client.DeleteTable(t.Context(), &dynamodb.DeleteTableInput{TableName: new("songs")})
	if refusal, ok := errors.AsType[smithy.APIError](err); !ok || refusal.ErrorCode() != "InvalidSignatureException" {
		t.Errorf("another secret: got %v", err)
	}
	withSecret := func(o *dynamodb.Options) {
		o.Credentials = credentials.NewStaticCredentialsProvider("anyone", "sesame", "any token")
	}
	_, err = client.PutItem(t.Context(), &dynamodb.PutItemInput{TableName: new("songs"), Item: song(1)}, withSecret)
	if err != nil {
		t.Errorf("the secret: got %v", err)
	}
}

func TestAFileIsServedBeyondLoopbackOnlyWithASecret(t *testing.T) {
	file := open(t, executor.Options{Path: filepath.Join(t.TempDir(), "songs.db")})
	guarded, err := server.HandlerWithSecret(file, "sesame")
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		handler http.Handler
		local   string // the address on which the request seems to have arrived
		want    int
	}{
		"a file on loopback":   {server.Handler(file), "127.0.0.1", http.StatusOK},
		"a file beyond it":     {server.Handler(file), "192.0.2.1", http.StatusForbidden},
		"a file with a secret": {guarded, "192.0.2.1", http.StatusOK},
		"memory":               {server.Handler(open(t, executor.Options{})), "192.0.2.1", http.StatusOK},
	} {
		ctx := context.WithValue(t.Context(), http.LocalAddrContextKey, &net.TCPAddr{IP: net.ParseIP(c.local)})
		r := httptest.NewRequest(http.MethodPost, "http://localhost/keyql", strings.NewReader("SHOW TABLES"))
		r.Header.Set("Content-Type", "application/sql")
		r.Header.Set("Authorization", "Bearer sesame")
		reply := httptest.NewRecorder()
		c.handler.ServeHTTP(reply, r.WithContext(ctx))
		if reply.Code != c.want {
			t.Errorf("%s: got %d %s", name, reply.Code, reply.Body)
		}
	}
}
