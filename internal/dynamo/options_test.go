package dynamo_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/value"
)

// withOptions serves a protected table that has every option, and a tag of AWS's own.
func withOptions(t *testing.T) *server {
	s := connected(t)
	s.answer("DescribeTable", reply(strings.Replace(string(songs("ACTIVE")), `"TableStatus"`, `"TableArn": "arn:songs", "LatestStreamArn": "arn:stream",
		"DeletionProtectionEnabled": true, "StreamSpecification": {"StreamEnabled": true, "StreamViewType": "KEYS_ONLY"}, "TableStatus"`, 1)))
	s.answer("DescribeTimeToLive",
		`{"TimeToLiveDescription": {"TimeToLiveStatus": "ENABLING", "AttributeName": "expires"}}`)
	s.handle("ListTagsOfResource", func(_ int, r request) reply {
		if strings.Contains(r.body, "NextToken") {
			return `{"Tags": [{"Key": "a", "Value": "1"}]}`
		}
		return `{"Tags": [{"Key": "b", "Value": "2"}, {"Key": "aws:cloudformation:stack-name", "Value": "x"}], "NextToken": "more"}`
	})
	s.answer("DescribeContinuousBackups",
		`{"ContinuousBackupsDescription": {"PointInTimeRecoveryDescription": {"PointInTimeRecoveryStatus": "ENABLED"}}}`)
	return s
}

func (s *server) wantOptions(want string, warnings int) {
	s.Helper()
	const statement = "SHOW CREATE TABLE songs"
	if _, got, _ := strings.Cut(s.column("definition", statement), "WITH "); strings.TrimSpace(got) != want {
		s.Errorf("got %s, want %s", got, want)
	}
	summary, err := s.session.Run(s.Context(), &source.Text{Text: statement}, quietClient{})
	if err != nil || len(summary.Warnings) != warnings {
		s.Errorf("got the warnings %q and %v, want %d", summary.Warnings, err, warnings)
	}
}

type quietClient struct{}

func (quietClient) Begin(report.Header) error { return nil }
func (quietClient) Row(value.Item) error      { return nil }
func (quietClient) Progress(report.Progress)  {}
func (quietClient) Confirm(string) bool       { return true }

func TestOptionsAreReadAsFarAsTheServerAllows(t *testing.T) {
	s := withOptions(t)
	s.wantOptions("(ttl = 'expires', stream = 'KEYS_ONLY', tags = {'a': '1', 'b': '2'}, deletion_protection = TRUE, point_in_time_recovery = TRUE);", 0)
	s.answer("DescribeContinuousBackups", refuse("UnknownOperationException", ""))
	s.wantOptions("(ttl = 'expires', stream = 'KEYS_ONLY', tags = {'a': '1', 'b': '2'}, deletion_protection = TRUE);",
		0)
	s.answer("DescribeTimeToLive", refuse("AccessDeniedException", "not yours"))
	s.wantOptions("(stream = 'KEYS_ONLY', tags = {'a': '1', 'b': '2'}, deletion_protection = TRUE);", 1)
	s.answer("ListTagsOfResource", refuse("InternalServerError", "broken"))
	s.fails("DESCRIBE songs", diag.Remote, "broken")
}

func TestOnlyTheOptionsThatChangeAreSent(t *testing.T) {
	s := withOptions(t) // any request that has no answer here fails the test
	s.must("ALTER TABLE songs SET (ttl = 'expires', stream = 'KEYS_ONLY', tags = {a: '1', b: '2'}, deletion_protection = TRUE, point_in_time_recovery = TRUE)")
	s.answer("DescribeTimeToLive", refuse("AccessDeniedException", "not yours"))
	s.answer("TagResource", "{}")
	s.answer("UntagResource", "{}")
	s.must("ALTER TABLE songs SET (tags = {a: '1', c: '3'})")
	sent := s.got("UntagResource")[0].body + s.got("TagResource")[0].body
	if !strings.Contains(sent, `"TagKeys":["b"]`) || !strings.Contains(sent, `"Tags":[{"Key":"c","Value":"3"}]`) {
		t.Errorf("sent %s", sent)
	}
	s.fails("ALTER TABLE songs SET (ttl = NULL)", diag.Remote, "not yours")
}

func TestAChangeOfOptionsThatFailsMidwaySaysWhatWasDone(t *testing.T) {
	s := withOptions(t)
	s.answer("UpdateTable", "{}")
	s.answer("UpdateTimeToLive", refuse("ValidationException", "too soon"))
	s.fails("ALTER TABLE songs SET (ttl = NULL, stream = 'NEW_IMAGE')", diag.InvalidSchema,
		"too soon; before that, keyql turned the stream off and turned the stream on")
}

func TestAChangeOfTheTTLAttributeSendsNothing(t *testing.T) {
	s := withOptions(t) // which fails the test at any request that changes something
	s.fails("ALTER TABLE songs SET (stream = NULL, tags = NULL, ttl = 'ends')", diag.InvalidSchema,
		"has its TTL on expires, and DynamoDB cannot move it to ends")

	s.answer("UpdateTimeToLive", done)
	s.must("ALTER TABLE songs SET (ttl = NULL)")
	s.answer("DescribeTimeToLive", `{"TimeToLiveDescription": {"TimeToLiveStatus": "DISABLED"}}`)
	s.must("ALTER TABLE songs SET (ttl = 'ends')")
	s.wantRequests("UpdateTimeToLive", 2)
}

func TestAProtectedTableIsNotDropped(t *testing.T) {
	withOptions(t).fails("DROP TABLE songs", diag.InvalidSchema, "protected against deletion")
}

func TestChangesComeFromEveryShard(t *testing.T) {
	s := withOptions(t)
	record := func(sequence string) string {
		return `{"eventName": "INSERT", "dynamodb": {"SequenceNumber": "` + sequence + `", "Keys": ` + song(1) + `}}`
	}
	s.answer("DescribeStream",
		`{"StreamDescription": {"Shards": [{"ShardId": "child"}], "LastEvaluatedShardId": "child"}}`,
		`{"StreamDescription": {"Shards": [{"ShardId": "parent", "SequenceNumberRange": {"EndingSequenceNumber": "9"}}]}}`)
	s.handle("GetShardIterator", func(_ int, r request) reply {
		if strings.Contains(r.body, "parent") {
			return `{"ShardIterator": "parent"}`
		}
		return `{"ShardIterator": "child"}`
	})
	childPages := 0
	s.handle("GetRecords", func(_ int, r request) reply {
		if strings.Contains(r.body, "parent") {
			return reply(`{"Records": [` + record("8") + ", " + record("9") + `]}`)
		}
		if childPages++; childPages == 3 {
			return reply(`{"Records": [` + record("10") + `], "NextShardIterator": "child"}`)
		}
		return `{"Records": [], "NextShardIterator": "child"}`
	})
	s.wantColumn("sequence", "SHOW CHANGES ON songs LIMIT 2", "9 10")
	s.answer("DescribeStream", refuse("ResourceNotFoundException", "gone"))
	s.fails("SHOW CHANGES ON songs", diag.InvalidSchema, "has no stream")
}

func TestTheOnDemandMaximumIsKept(t *testing.T) {
	owner, remote := ownServer(t)
	want := func(options string) {
		t.Helper()
		for _, s := range []*server{owner, remote} {
			for row, err := range s.session.Query(t.Context(), "SHOW CREATE TABLE things") {
				if err != nil || !strings.Contains(fmt.Sprint(row), "WITH ("+options+")") {
					t.Errorf("got %v and %v, want %s", row, err, options)
				}
			}
		}
	}
	remote.must("CREATE TABLE things (id STRING PARTITION KEY) WITH (max_read_units = 50)")
	want("max_read_units = 50")
	remote.must("ALTER TABLE things SET (max_read_units = NULL, max_write_units = 7)")
	want("max_write_units = 7")
	remote.fails("ALTER TABLE things SET (max_read_units = 1.5)", diag.InvalidSchema, "whole number")
	remote.fails("CREATE TABLE others (id STRING PARTITION KEY) THROUGHPUT (READ 1, WRITE 1) WITH (max_read_units = 5)",
		diag.InvalidSchema, "ON DEMAND")
}
