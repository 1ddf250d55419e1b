//go:build unix

package main

import (
	"fmt"
	"strings"
)

// served is the fixed set of items that the requests are about.
const served orders = 10_000

const (
	plainSchema = "CREATE TABLE orders (customer STRING, id NUMBER, PRIMARY KEY (customer, id));"
	createTable = `{"TableName":"orders","BillingMode":"PAY_PER_REQUEST",
		"AttributeDefinitions":[{"AttributeName":"customer","AttributeType":"S"},
			{"AttributeName":"id","AttributeType":"N"}],
		"KeySchema":[{"AttributeName":"customer","KeyType":"HASH"},{"AttributeName":"id","KeyType":"RANGE"}]}`
	batchSize = 25
)

// An operation is one of the API's, with a way to ask it about an order.
type operation struct {
	name string
	body func(order) string
}

var (
	getItem = operation{"GetItem", func(o order) string { return `{"TableName":"orders","Key":{` + o.wireKey() + `}}` }}
	putItem = operation{"PutItem", func(o order) string { return `{"TableName":"orders","Item":` + o.wireItem() + `}` }}

	operations = []operation{
		getItem, putItem, {"UpdateItem", updateBody}, {"Query", queryBody}, {"BatchWriteItem", batchBody},
	}
)

func updateBody(o order) string {
	return `{"TableName":"orders","Key":{` + o.wireKey() + `},"UpdateExpression":"SET #t = #t + :n",` +
		`"ExpressionAttributeNames":{"#t":"total"},"ExpressionAttributeValues":{":n":{"N":"1"}}}`
}

func queryBody(o order) string {
	return `{"TableName":"orders","KeyConditionExpression":"customer = :c",` +
		`"ExpressionAttributeValues":{":c":{"S":"` + o.customer + `"}}}`
}

func batchBody(first order) string {
	puts := make([]string, batchSize)
	for i := range puts {
		puts[i] = `{"PutRequest":{"Item":` + served.at((first.id+i)%int(served)).wireItem() + `}}`
	}
	return `{"RequestItems":{"orders":[` + strings.Join(puts, ",") + `]}}`
}

func (o order) wireKey() string {
	return fmt.Sprintf(`"customer":{"S":%q},"id":{"N":"%d"}`, o.customer, o.id)
}

func (o order) wireItem() string {
	return fmt.Sprintf(`{%s,"day":{"N":"%d"},"product":{"S":%q},"total":{"N":"%d"}}`,
		o.wireKey(), o.day, o.product, o.total)
}

// requests returns one for each item.
func (op operation) requests() [][]byte {
	all := make([][]byte, served)
	for id := range all {
		all[id] = request(op.name, op.body(served.at(id)))
	}
	return all
}

// request is written out beforehand, so that the client takes little of the machine.
func request(operation, body string) []byte {
	return fmt.Appendf(nil, "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/x-amz-json-1.0\r\n"+
		"X-Amz-Target: DynamoDB_20120810.%s\r\nX-Amz-Date: 20260101T000000Z\r\n"+
		"Authorization: AWS4-HMAC-SHA256 Credential=key/20260101/us-east-1/dynamodb/aws4_request, "+
		"SignedHeaders=host, Signature=0\r\n"+
		"Content-Length: %d\r\n\r\n%s", operation, len(body), body)
}
