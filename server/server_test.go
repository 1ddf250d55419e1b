package server_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/aws/smithy-go"

	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/server"
)

const createSongs = "CREATE TABLE songs (id NUMBER PARTITION KEY) THROUGHPUT (READ 1, WRITE 1)"

func open(t *testing.T, options executor.Options, statements ...string) *executor.DB {
	t.Helper()
	db, err := executor.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	for _, statement := range statements {
		if _, err := db.Session().Exec(t.Context(), statement); err != nil {
			t.Fatal(err)
		}
	}
	return db
}

func serve(t *testing.T, db *executor.DB) string {
	endpoint := httptest.NewServer(server.Handler(db))
	t.Cleanup(endpoint.Close)
	return endpoint.URL
}

func clientOf(url string) *dynamodb.Client {
	return dynamodb.New(dynamodb.Options{
		BaseEndpoint: &url, Region: "eu-west-1", Retryer: aws.NopRetryer{},
		Credentials: credentials.NewStaticCredentialsProvider("dummy", "dummy", ""),
	})
}

func song(id int) map[string]types.AttributeValue {
	return map[string]types.AttributeValue{"id": &types.AttributeValueMemberN{Value: strconv.Itoa(id)}}
}

func TestTheSDKAndSQLShareTheTables(t *testing.T) {
	db := open(t, executor.Options{}, createSongs, "INSERT INTO songs VALUES {id: 1, title: 'Rain'}")
	client := clientOf(serve(t, db))
	got, err := client.GetItem(t.Context(), &dynamodb.GetItemInput{TableName: new("songs"), Key: song(1)})
	if err != nil || got.Item["title"].(*types.AttributeValueMemberS).Value != "Rain" {
		t.Fatalf("got %v, %v", got, err)
	}
	put := &dynamodb.PutItemInput{
		TableName:           new("songs"),
		Item:                song(2),
		ConditionExpression: new("attribute_not_exists(id)"),
	}
	if _, err := client.PutItem(t.Context(), put); err != nil {
		t.Fatal(err)
	}
	_, err = client.PutItem(t.Context(), put)
	if _, ok := errors.AsType[*types.ConditionalCheckFailedException](err); !ok {
		t.Errorf("the second put gave %v", err)
	}
	if result, err := db.Session().Exec(t.Context(), "SELECT * FROM songs"); err != nil || result.Count != 2 {
		t.Errorf("SQL sees %d items, %v", result.Count, err)
	}
}

func TestThrottlingIsOffUnlessAskedFor(t *testing.T) {
	for setting, want := range map[string]bool{"SET seed = 1": false, "SET throttle = TRUE": true} {
		client := clientOf(serve(t, open(t, executor.Options{}, "SET clock = 'manual'", createSongs, setting)))
		item := song(1)
		item["words"] = &types.AttributeValueMemberS{Value: strings.Repeat("x", 200_000)}
		var err error
		for range 4 {
			_, err = client.PutItem(t.Context(), &dynamodb.PutItemInput{TableName: new("songs"), Item: item})
		}
		if _, throttled := errors.AsType[*types.ProvisionedThroughputExceededException](err); throttled != want ||
			!want && err != nil {
			t.Errorf("after %s: got %v", setting, err)
		}
	}
}

func TestALostReplyDropsTheConnectionAfterTheWrite(t *testing.T) {
	db := open(t, executor.Options{}, createSongs, "SET fault = 'lost_reply'")
	_, err := clientOf(serve(t, db)).
		PutItem(t.Context(), &dynamodb.PutItemInput{TableName: new("songs"), Item: song(1)})
	if _, answered := errors.AsType[smithy.APIError](err); err == nil || answered {
		t.Errorf("got %v, want a broken connection", err)
	}
	if result, err := db.Session().Exec(t.Context(), "SELECT * FROM songs"); err != nil || result.Count != 1 {
		t.Errorf("there are %d items, %v", result.Count, err)
	}
}

func TestAForeignHostIsRefused(t *testing.T) {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, serve(t, open(t, executor.Options{})), nil)
	request.Host = "rebound.example"
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusForbidden {
		t.Errorf("got %s", reply.Status)
	}
}

func TestADatabaseOnDynamoDBIsRefused(t *testing.T) {
	for name, text := range map[string]string{"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_EC2_METADATA_DISABLED": "true"} {
		t.Setenv(name, text)
	}
	remote := open(t, executor.Options{Endpoint: serve(t, open(t, executor.Options{}, createSongs)), Region: "test"})
	_, err := clientOf(serve(t, remote)).
		GetItem(t.Context(), &dynamodb.GetItemInput{TableName: new("songs"), Key: song(1)})
	if refusal, ok := errors.AsType[smithy.APIError](err); !ok || refusal.ErrorCode() != "unsupported" ||
		!strings.Contains(refusal.ErrorMessage(), "is on DynamoDB") {
		t.Errorf("got %v", err)
	}
}

func TestAdviceNamesTheRequestToSendInstead(t *testing.T) {
	db := open(t, executor.Options{}, "CREATE TABLE songs (id NUMBER PARTITION KEY)",
		"INSERT INTO songs SELECT n AS id, 'singer ' || n % 50 AS singer FROM generate_series(1, 500) AS n")
	client := clientOf(serve(t, db))
	for _, test := range []struct {
		filter string
		value  types.AttributeValue
	}{{"singer = :v", &types.AttributeValueMemberS{Value: "singer 7"}}, {"id = :v", song(7)["id"]}} {
		scan := &dynamodb.ScanInput{
			TableName:                 new("songs"),
			FilterExpression:          &test.filter,
			ExpressionAttributeValues: map[string]types.AttributeValue{":v": test.value},
		}
		if _, err := client.Scan(t.Context(), scan); err != nil {
			t.Fatal(err)
		}
	}
	var advice string
	for finding, err := range db.Session().Query(t.Context(), "ADVISE") {
		if err != nil {
			t.Fatal(err)
		}
		advice += finding.Get("finding").Text() + "\n"
	}
	for _, want := range []string{"instead:\n  Query\n  TableName: songs\n  IndexName: by_singer\n  KeyConditionExpression:", "instead:\n  Query\n  TableName: songs\n  KeyConditionExpression:"} {
		if !strings.Contains(advice, want) || strings.Contains(advice, "USING clause") {
			t.Errorf("want %q, and no word of SQL's USING, in:\n%s", want, advice)
		}
	}
}
