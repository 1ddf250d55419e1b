package wire_test

import (
	"net/http"
	"testing"
)

func BenchmarkCalls(b *testing.B) {
	const (
		key    = `{"id":{"N":"1"}}`
		item   = `{"id":{"N":"1"},"name":{"S":"Ada"},"tags":{"SS":["a","b"]}}`
		table  = `{"TableName":"things",`
		one    = `"ExpressionAttributeValues":{":v":{"N":"1"}}}`
		update = table + `"Key":` + key + `,"UpdateExpression":"SET n = :v + :v","ConditionExpression":"id = :v",` + one
		choose = `{"Statement":"SELECT * FROM things WHERE id = 1 AND size(tags) > 0"}`
	)
	calls := []struct{ operation, body string }{
		{"PutItem", table + `"Item":` + item + `}`},
		{"GetItem", table + `"Key":` + key + `}`},
		{"UpdateItem", update},
		{"Query", table + `"KeyConditionExpression":"id = :v",` + one},
		{"Scan", table + `"FilterExpression":"n > :v AND NOT contains(tags, :v)",` + one},
		{"BatchGetItem", `{"RequestItems":{"things":{"Keys":[` + key + `]}}}`},
		{"BatchWriteItem", `{"RequestItems":{"things":[{"PutRequest":{"Item":` + item + `}}]}}`},
		{"TransactGetItems", `{"TransactItems":[{"Get":` + table + `"Key":` + key + `}}]}`},
		{"TransactWriteItems", `{"TransactItems":[{"Update":` + update + `}]}`},
		{"ExecuteStatement", choose},
		{"BatchExecuteStatement", `{"Statements":[` + choose + `]}`},
	}
	c := newClient(b, "CREATE TABLE things (id NUMBER PRIMARY KEY)", "INSERT INTO things VALUES {'id': 1}")
	for _, call := range calls {
		b.Run(call.operation, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if reply := c.send(signed(call.operation, call.body)); reply.Code != http.StatusOK {
					b.Fatal(reply.Body)
				}
			}
		})
	}
}
