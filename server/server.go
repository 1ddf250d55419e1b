// Package server lets an AWS SDK use a keyql database as if it were DynamoDB:
//
//	endpoint := httptest.NewServer(server.Handler(db))
//	defer endpoint.Close()
//	client := dynamodb.NewFromConfig(config, func(o *dynamodb.Options) { o.BaseEndpoint = &endpoint.URL })
package server

import (
	"net/http"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/serve"
)

// Handler answers the requests of DynamoDB and DynamoDB Streams on db's tables, and runs
// the statements that are posted to /keyql. Unless the setting throttle has been set on db,
// it turns that off, as keyql serve does. If db is itself on DynamoDB, every request is refused.
// RESET DATABASE puts the tables of a db in memory back as they were at this call.
//
// It checks no signature, so it serves a database file only on loopback. It refuses a browser's
// request and, on a loopback connection, a Host that is not this machine. A panic fails one
// request, and is reported on standard error. Timeouts are left to the http.Server.
func Handler(db *executor.DB) http.Handler { return started(db, serve.Options{}) }

// HandlerWithSecret is like Handler, but on any connection it serves only those who know the secret.
// An SDK uses it as its secret access key, and a call of /keyql as its bearer token.
// It fails if the secret is empty, or could not stand in a header.
func HandlerWithSecret(db *executor.DB, secret string) (http.Handler, error) {
	if err := serve.CheckSecret(secret); err != nil {
		return nil, diag.From(err, diag.InvalidSetting)
	}
	return started(db, serve.Options{Secrets: []string{secret}}), nil
}

func started(db *executor.DB, options serve.Options) http.Handler {
	handler := serve.NewHandler(db, options)
	_ = handler.KeepStart() // it fails only if db is closed, which each request then reports
	return handler
}
