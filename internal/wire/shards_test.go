package wire_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
)

const (
	streamedTable = "CREATE TABLE events (id NUMBER PARTITION KEY) WITH (stream = 'NEW_IMAGE')"
	streamMember  = `"StreamArn":"arn:aws:dynamodb:us-east-1:123456789012:table/events/stream/2026-01-01T00:00:00.000"`
)

type streamsReply struct {
	StreamDescription struct {
		Shards []struct {
			ID                  string `json:"ShardId"`
			Parent              string `json:"ParentShardId"`
			SequenceNumberRange struct{ EndingSequenceNumber string }
		}
		Last string `json:"LastEvaluatedShardId"`
	}
	ShardIterator, NextShardIterator string
	Records                          []struct {
		Change struct{ SequenceNumber string } `json:"dynamodb"`
	}
}

func callStreams(t *testing.T, c *client, operation, members string, args ...any) (reply streamsReply) {
	t.Helper()
	sent := c.send(signed("Streams."+operation, "{"+fmt.Sprintf(members, args...)+"}"))
	if err := json.Unmarshal(sent.Body.Bytes(), &reply); err != nil || sent.Code != http.StatusOK {
		t.Fatalf("%s: %d %s", operation, sent.Code, sent.Body)
	}
	return reply
}

func fromHorizon(t *testing.T, c *client, shard string) string {
	t.Helper()
	return callStreams(t, c, "GetShardIterator", streamMember+`,"ShardId":%q,"ShardIteratorType":"TRIM_HORIZON"`, shard).ShardIterator
}

// insertEvents returns a statement that inserts so many items, each with the same text.
func insertEvents(count int, text string) string {
	rows := make([]string, count)
	for i := range rows {
		rows[i] = fmt.Sprintf("(%d, '%s')", i, text)
	}
	return "INSERT INTO events (id, note) VALUES " + strings.Join(rows, ", ")
}

func TestAFullShardClosesAndItsChildGoesOn(t *testing.T) {
	c := newClient(t, "SET throttle = off", streamedTable, insertEvents(10_005, "a"))
	page := callStreams(t, c, "DescribeStream", streamMember+`,"Limit":1`).StreamDescription
	parent := page.Shards[0]
	if len(page.Shards) != 1 || page.Last != parent.ID || parent.SequenceNumberRange.EndingSequenceNumber != "000000000000000010000" {
		t.Fatalf("the first page is %+v", page)
	}
	for _, members := range []string{`,"ExclusiveStartShardId":%q`, `,"ShardFilter":{"Type":"CHILD_SHARDS","ShardId":%q}`} {
		page = callStreams(t, c, "DescribeStream", streamMember+members, parent.ID).StreamDescription
		if len(page.Shards) != 1 || page.Last != "" || page.Shards[0].Parent != parent.ID || page.Shards[0].SequenceNumberRange.EndingSequenceNumber != "" {
			t.Fatalf("with %s, the page is %+v", members, page)
		}
	}

	read := 0
	for iterator := fromHorizon(t, c, parent.ID); iterator != ""; {
		reply := callStreams(t, c, "GetRecords", `"ShardIterator":%q,"Limit":999`, iterator)
		for _, record := range reply.Records {
			read++
			if want := fmt.Sprintf("%021d", read); record.Change.SequenceNumber != want {
				t.Fatalf("got record %s, want %s", record.Change.SequenceNumber, want)
			}
		}
		if len(reply.Records) == 0 {
			t.Fatal("a closed shard gave an iterator past its end")
		}
		iterator = reply.NextShardIterator
	}
	child := callStreams(t, c, "GetRecords", `"ShardIterator":%q`, fromHorizon(t, c, page.Shards[0].ID))
	if read != 10_000 || len(child.Records) != 5 || child.NextShardIterator == "" {
		t.Errorf("the parent gave %d records, and the child %+v", read, child)
	}
}

func TestRecordsComeAtMostAMegabyteAtATime(t *testing.T) {
	c := newClient(t, "SET throttle = off", streamedTable, insertEvents(4, strings.Repeat("x", 300<<10)))
	shard := callStreams(t, c, "DescribeStream", streamMember).StreamDescription.Shards[0].ID
	first := callStreams(t, c, "GetRecords", `"ShardIterator":%q`, fromHorizon(t, c, shard))
	second := callStreams(t, c, "GetRecords", `"ShardIterator":%q`, first.NextShardIterator)
	if len(first.Records) != 3 || len(second.Records) != 1 {
		t.Errorf("got %d records and then %d, want 3 and 1", len(first.Records), len(second.Records))
	}
}
