package awsform_test

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/keyql/keyql/internal/schema"
	"github.com/keyql/keyql/internal/schema/awsform"
	"github.com/keyql/keyql/value"
)

var (
	album  = schema.Attribute{Name: "album", Kind: value.KindString}
	track  = schema.Attribute{Name: "track", Kind: value.KindNumber}
	digest = schema.Attribute{Name: "digest", Kind: value.KindBinary}
)

func key(partitions int, attributes ...schema.Attribute) schema.Key {
	return schema.Key{Attributes: attributes, Partitions: partitions}
}

func definitionOf(t *testing.T, request string) schema.Definition {
	t.Helper()
	var form awsform.Table
	if err := json.Unmarshal([]byte(request), &form); err != nil {
		t.Fatal(err)
	}
	return form.Definition()
}

func TestRequestAndDefinitionAgree(t *testing.T) {
	const request = `{
		"TableName": "songs",
		"AttributeDefinitions": [
			{"AttributeName": "track", "AttributeType": "N"},
			{"AttributeName": "album", "AttributeType": "S"},
			{"AttributeName": "digest", "AttributeType": "B"}],
		"KeySchema": [{"AttributeName": "album", "KeyType": "HASH"}, {"AttributeName": "track", "KeyType": "RANGE"}],
		"BillingMode": "PROVISIONED",
		"ProvisionedThroughput": {"ReadCapacityUnits": 1, "WriteCapacityUnits": 2},
		"LocalSecondaryIndexes": [{
			"IndexName": "near",
			"KeySchema": [{"AttributeName": "album", "KeyType": "HASH"}, {"AttributeName": "digest", "KeyType": "RANGE"}],
			"Projection": {"ProjectionType": "ALL"}}],
		"GlobalSecondaryIndexes": [{
			"IndexName": "far",
			"KeySchema": [{"AttributeName": "digest", "KeyType": "HASH"}, {"AttributeName": "track", "KeyType": "HASH"}],
			"Projection": {"ProjectionType": "INCLUDE", "NonKeyAttributes": ["title"]},
			"ProvisionedThroughput": {"ReadCapacityUnits": 3, "WriteCapacityUnits": 4}}]}`
	table := schema.Definition{
		Name:       "songs",
		Attributes: []schema.Attribute{track, album, digest},
		Key:        key(1, album, track),
		Throughput: schema.Throughput{Read: 1, Write: 2},
		Indexes: []schema.Index{
			{Name: "near", Local: true, Key: key(1, album, digest), Projection: schema.Projection{All: true}},
			{Name: "far", Key: key(2, digest, track), Projection: schema.Projection{Include: []string{"title"}},
				Throughput: schema.Throughput{Read: 3, Write: 4}},
		},
	}
	if got := definitionOf(t, request); !reflect.DeepEqual(got, table) {
		t.Errorf("decoded %+v\nwant %+v", got, table)
	}

	// Neither an attribute outside the keys nor an undeclared key changes the request.
	table.Attributes = []schema.Attribute{track, {Name: "title", Kind: value.KindString}, album}
	var want bytes.Buffer
	if err := json.Compact(&want, []byte(request)); err != nil {
		t.Fatal(err)
	}
	if got, err := json.Marshal(awsform.Of(&table)); err != nil || string(got) != want.String() {
		t.Errorf("encoded %s, %v\nwant %s", got, err, &want)
	}
}

func TestDefinitionChecksNoRules(t *testing.T) {
	got := definitionOf(t, `{
		"KeySchema": [{"AttributeName": "b", "KeyType": "RANGE"}, {"AttributeName": "a", "KeyType": "HASH"}],
		"BillingMode": "PAY_PER_REQUEST",
		"ProvisionedThroughput": {"ReadCapacityUnits": 1},
		"GlobalSecondaryIndexes": [{"IndexName": "y", "ProvisionedThroughput": {"ReadCapacityUnits": 1}}, {"IndexName": "x"}]}`)
	want := schema.Definition{
		Key:     key(1, schema.Attribute{Name: "a"}, schema.Attribute{Name: "b"}),
		Indexes: []schema.Index{{Name: "x"}, {Name: "y"}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}
