package dynamo_test

import (
	"fmt"
	"testing"
	"time"
)

const emptyPage reply = `{"Records": [], "NextShardIterator": "next"}`

func pageOf(sequence int, at time.Time) reply {
	return reply(fmt.Sprintf(`{"NextShardIterator": "next", "Records": [{"eventName": "INSERT",
		"dynamodb": {"SequenceNumber": "%d", "ApproximateCreationDateTime": %d, "Keys": %s}}]}`,
		sequence, at.Unix(), song(1)))
}

func withShard(t *testing.T, sequenceRange string) *server {
	s := withOptions(t)
	s.answer("DescribeStream",
		reply(`{"StreamDescription": {"Shards": [{"ShardId": "only", "SequenceNumberRange": `+sequenceRange+`}]}}`))
	s.answer("GetShardIterator", `{"ShardIterator": "first"}`)
	return s
}

func TestAnOpenShardIsReadPastItsQuietStretches(t *testing.T) {
	s := withShard(t, `{"StartingSequenceNumber": "1"}`)
	s.handle("GetRecords", func(n int, _ request) reply {
		switch n {
		case 5:
			return refuse("LimitExceededException", "Rate exceeded for shard")
		case 11, 250, 500:
			return pageOf(n, time.Now().Add(-time.Hour))
		}
		return emptyPage
	})
	s.wantColumn("sequence", "SHOW CHANGES ON songs", "11 250 500")
}

func TestAClosedShardIsReadToItsEnd(t *testing.T) {
	s := withShard(t, `{"StartingSequenceNumber": "1", "EndingSequenceNumber": "400"}`)
	s.handle("GetRecords", func(n int, _ request) reply {
		switch n {
		case 400:
			return pageOf(n, time.Now())
		case 401:
			return `{"Records": []}`
		}
		return emptyPage
	})
	s.wantColumn("sequence", "SHOW CHANGES ON songs", "400")
}

func TestABusyShardIsReadUpToTheStatement(t *testing.T) {
	s := withShard(t, `{"StartingSequenceNumber": "1"}`)
	s.handle("GetRecords", func(n int, _ request) reply {
		if n < 2 { // by a simulated clock
			return pageOf(n, time.Now().Add(time.Hour))
		}
		return pageOf(n, time.Now())
	})
	s.wantColumn("sequence", "SELECT sequence FROM (SHOW CHANGES ON songs) LIMIT 3", "0 1 2")
}
