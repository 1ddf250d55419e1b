package hunts

import (
	"context"
	"errors"
	"log"
	"net/http"
	"os"
	"reflect"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// runShop is the application's test suite, which stops at its first failure. Each argument names a test, or changes
// how the later ones run.
func runShop(arguments ...string) {
	log.SetFlags(0)
	if os.Getenv("AWS_ENDPOINT_URL") == "" {
		log.Fatal("this is to be run by keyql")
	}
	settings := must(config.LoadDefaultConfig(context.Background()))
	s := &shop{ctx: context.Background(), db: dynamodb.NewFromConfig(settings)}
	for i, word := range arguments {
		switch word {
		case "--mended":
			s.mended = true
		case "--no-retry-headers":
			s.db = dynamodb.New(s.db.Options(), func(o *dynamodb.Options) { o.HTTPClient = withoutRetryHeaders{} })
		case "--new-worker":
			settings.Credentials = credentials.NewStaticCredentialsProvider("worker"+strconv.Itoa(i), "secret", "")
			s.db = dynamodb.NewFromConfig(settings)
		case "--reset":
			reset := strings.NewReader("RESET DATABASE")
			reply, err := http.Post(os.Getenv("AWS_ENDPOINT_URL")+"/keyql", "application/sql", reset)
			check(err)
			reply.Body.Close()
			expect(reply.StatusCode, http.StatusOK)
		case "--no-retries":
			settings.Retryer = func() aws.Retryer { return aws.NopRetryer{} }
			s.db = dynamodb.NewFromConfig(settings)
		default:
			log.Println("testing", word)
			s.run(word)
		}
	}
}

type shop struct {
	ctx    context.Context
	db     *dynamodb.Client
	mended bool
}

func (s *shop) run(name string) {
	if bug, ok := bugs[name]; ok {
		bug.test(s)
	} else if test, ok := soundTests[name]; ok {
		test(s)
	} else {
		mishaps[name](s)
	}
}

type withoutRetryHeaders struct{}

func (withoutRetryHeaders) Do(r *http.Request) (*http.Response, error) {
	for name := range r.Header {
		if strings.HasPrefix(name, "Amz-Sdk-") {
			r.Header.Del(name)
		}
	}
	return http.DefaultClient.Do(r)
}

type item = map[string]types.AttributeValue

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }
func number(n int) types.AttributeValue  { return &types.AttributeValueMemberN{Value: strconv.Itoa(n)} }
func key(id string) item                 { return item{"id": text(id)} }

func textOf(v types.AttributeValue) string {
	if s, ok := v.(*types.AttributeValueMemberS); ok {
		return s.Value
	}
	return ""
}

func numberOf(v types.AttributeValue) int {
	if n, ok := v.(*types.AttributeValueMemberN); ok {
		return must(strconv.Atoi(n.Value))
	}
	return 0
}

func must[T any](result T, err error) T {
	check(err)
	return result
}

func check(err error) {
	if err != nil {
		log.Fatal("FAIL: ", err)
	}
}

func expect[T any](got, want T) {
	if !reflect.DeepEqual(got, want) {
		log.Fatalf("FAIL: got %v, want %v", got, want)
	}
}

func conditionFailed(err error) bool {
	_, failed := errors.AsType[*types.ConditionalCheckFailedException](err)
	return failed
}

func (s *shop) put(table string, it item) {
	must(s.db.PutItem(s.ctx, &dynamodb.PutItemInput{TableName: &table, Item: it}))
}

// get is consistent, and getEventually is not.
func (s *shop) get(table, id string) item {
	input := &dynamodb.GetItemInput{TableName: &table, Key: key(id), ConsistentRead: new(true)}
	return must(s.db.GetItem(s.ctx, input)).Item
}

func (s *shop) getEventually(table, id string) item {
	return must(s.db.GetItem(s.ctx, &dynamodb.GetItemInput{TableName: &table, Key: key(id)})).Item
}

func (s *shop) update(table, id, change, condition string, values item) error {
	input := &dynamodb.UpdateItemInput{
		TableName: &table, Key: key(id), UpdateExpression: &change, ExpressionAttributeValues: values,
	}
	if condition != "" {
		input.ConditionExpression = &condition
	}
	_, err := s.db.UpdateItem(s.ctx, input)
	return err
}

// queryAll reads every page.
func (s *shop) queryAll(input *dynamodb.QueryInput) (items []item) {
	for pages := dynamodb.NewQueryPaginator(s.db, input); pages.HasMorePages(); {
		items = append(items, must(pages.NextPage(s.ctx)).Items...)
	}
	return items
}

func ordersOf(customer string) *dynamodb.QueryInput {
	return &dynamodb.QueryInput{
		TableName: new("orders"), KeyConditionExpression: new("customer = :c"),
		ExpressionAttributeValues: item{":c": text(customer)}, ConsistentRead: new(true),
	}
}

// transact makes a transaction, and tries three times if it meets another.
func (s *shop) transact(input dynamodb.TransactWriteItemsInput) (err error) {
	for range 3 {
		_, err = s.db.TransactWriteItems(s.ctx, new(input))
		cancelled, ok := errors.AsType[*types.TransactionCanceledException](err)
		if !ok || aws.ToString(cancelled.CancellationReasons[0].Code) != "TransactionConflict" {
			break
		}
	}
	return err
}

func credit(id string, amount int) types.TransactWriteItem {
	return types.TransactWriteItem{Update: &types.Update{
		TableName: new("accounts"), Key: key(id), UpdateExpression: new("ADD balance :amount"),
		ExpressionAttributeValues: item{":amount": number(amount)},
	}}
}
