package wire_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

func TestAResetEndsStreamIterators(t *testing.T) {
	c := newClient(t, "CREATE TABLE orders (p STRING PARTITION KEY) WITH (stream = 'KEYS_ONLY')",
		"INSERT INTO orders VALUES ('seed')")
	if err := c.session.KeepStart(); err != nil {
		t.Fatal(err)
	}
	const stream = `"StreamArn":"arn:aws:dynamodb:us-east-1:123456789012:table/orders/stream/2026-01-01T00:00:00.000"`
	fromTheStart := func() string {
		var described struct {
			StreamDescription struct{ Shards []struct{ ShardID string } }
		}
		reply := c.send(signed("Streams.DescribeStream", "{"+stream+"}"))
		if err := json.Unmarshal(reply.Body.Bytes(), &described); err != nil {
			t.Fatal(err)
		}
		return c.send(signed("Streams.GetShardIterator", fmt.Sprintf(`{%s,"ShardId":%q,"ShardIteratorType":"TRIM_HORIZON"}`,
			stream, described.StreamDescription.Shards[0].ShardID))).Body.String()
	}
	records := func(iterator string) string { return c.send(signed("Streams.GetRecords", iterator)).Body.String() }

	before := fromTheStart()
	if _, err := c.session.ExecScript(t.Context(),
		strings.NewReader("INSERT INTO orders VALUES ('later'); RESET DATABASE")); err != nil {
		t.Fatal(err)
	}
	if got := records(before); !strings.Contains(got, "ExpiredIteratorException") {
		t.Errorf("got %s", got)
	}
	if got := records(fromTheStart()); !strings.Contains(got, `"seed"`) || strings.Contains(got, `"later"`) {
		t.Errorf("got %s", got)
	}
}
