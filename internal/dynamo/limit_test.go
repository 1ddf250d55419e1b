package dynamo_test

import (
	"context"
	"slices"
	"testing"

	"github.com/keyql/keyql/diag"
)

const provision = "ALTER TABLE songs SET THROUGHPUT (READ 5, WRITE 5)"

func overLimit(message string) reply { return refuse("LimitExceededException", message) }

func TestADefinitionWaitsForItsTurn(t *testing.T) {
	for _, c := range []struct{ statement, operation, message string }{
		{"CREATE TABLE songs (album STRING PARTITION KEY)", "CreateTable",
			"Too many operations for a given subscriber."},
		{"DROP TABLE songs", "DeleteTable", "Only 500 tables can be created, updated, or deleted simultaneously"},
		{"DROP INDEX by_singer ON songs", "UpdateTable",
			"Only 1 online index can be created or deleted simultaneously"},
		{"ALTER TABLE songs SET (ttl = 'ends')", "UpdateTimeToLive", "Too many concurrent control plane operations"},
	} {
		s := connected(t)
		s.answer(c.operation, append(slices.Repeat([]reply{overLimit(c.message)}, 40), done)...)
		s.must(c.statement)
		s.wantRequests(c.operation, 41)
	}
}

func TestALimitThatDoesNotPassIsReported(t *testing.T) {
	s := connected(t)
	for _, c := range []struct {
		message  string
		code     diag.Code
		requests int
	}{
		{"Provisioned throughput decreases are limited within a given UTC day", diag.Remote, 1},
		{"The number of global secondary indexes exceeds the limit", diag.GSIQuota, 1},
		{"Something new", diag.Remote, 10},
	} {
		s.answer("UpdateTable", overLimit(c.message))
		s.fails(provision, c.code, c.message)
		s.wantRequests("UpdateTable", c.requests)
	}
}

func TestTheWaitForATurnCanBeStopped(t *testing.T) {
	s := connected(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.handle("UpdateTable", func(n int, _ request) reply {
		if n == 20 {
			cancel()
		}
		return overLimit("Too many operations for a given subscriber.")
	})
	_, err := s.session.Exec(ctx, provision)
	wantError(t, err, diag.Cancelled, "")
}
