package wire_test

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"testing"
)

// numbered joins copies of a text, each with its number in place of %d.
func numbered(format string, count int) string {
	var joined []byte
	for i := range count {
		joined = append(fmt.Appendf(joined, format, i), ',')
	}
	return string(joined[:len(joined)-1])
}

type hugeRequest struct {
	name, operation, body string
	status                int
	megabytes             uint64 // the most that it may allocate in all
}

func hugeRequests() []hugeRequest {
	const table = `{"TableName":"things",`
	const one = `"ExpressionAttributeValues":{":v":{"N":"1"}}`
	filter := func(expression, placeholders string) string {
		return table + `"FilterExpression":"` + expression + `",` + placeholders + "}"
	}
	repeat := strings.Repeat
	check := `{"ConditionCheck":{"TableName":"things","Key":{"id":{"N":"1"}},"ConditionExpression":"` + repeat("(", 2000) + "a%d" + repeat(")", 2000) + `"}}`
	return []hugeRequest{
		{"long expression", "Scan", filter(repeat("a = :v OR ", 1<<20), one), 400, 100},
		{"nested expression", "Scan", filter(repeat("(", 4096), one), 400, 20},
		{"nested expressions", "TransactWriteItems", `{"TransactItems":[` + numbered(check, 100) + "]}", 400, 100},
		{"too many actions", "TransactWriteItems", `{"TransactItems":[` + numbered(check, 1000) + "]}", 400, 100},
		{"negations", "Scan", filter(repeat("NOT ", 1000)+"a = :v", one), 200, 20},
		{"one large value many times", "Scan", filter(repeat("a=:v OR ", 140)+"a=:v", `"ExpressionAttributeValues":{":v":{"S":"`+repeat("x", 400_000)+`"}}`), 200, 20},
		{"one long name many times", "Scan", filter(repeat("#a=:v OR ", 140)+"a=:v", one+`,"ExpressionAttributeNames":{"#a":"`+repeat("x", 4<<20)+`"}`), 400, 60},
		{"tiny members", "GetItem", "{" + numbered(`"%d":0`, 1_400_000) + "}", 400, 100},
		{"fewer tiny members", "GetItem", "{" + numbered(`"%d":0`, 999_000) + "}", 400, 200},
		{"tiny elements", "GetItem", `{"Key":[` + repeat("["+repeat("0,", 400_000)+"0],", 20) + "0]}", 400, 100},
		{"tiny attributes", "PutItem", table + `"Item":{` + numbered(`"%d":{}`, 400_000) + "}}", 400, 350},
		{"tables", "BatchGetItem", `{"RequestItems":{` + numbered(`"!%d":{}`, 400_000) + "}}", 400, 350},
		{"attributes to get", "Scan", table + `"AttributesToGet":[` + numbered(`"%d"`, 400_000) + "]}", 400, 150},
		{"nested statement", "ExecuteStatement", statementRequest("SELECT * FROM things WHERE " + repeat("(", 8000)), 400, 20},
		{"long statement", "ExecuteStatement", statementRequest("SELECT * FROM things WHERE " + repeat("a=1 OR ", 1100) + "a=1"), 200, 50},
	}
}

func TestHugeRequestsTakeBoundedMemory(t *testing.T) {
	c := newClient(t, "CREATE TABLE things (id NUMBER PRIMARY KEY)")
	for _, huge := range hugeRequests() {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		reply := c.send(signed(huge.operation, huge.body))
		runtime.ReadMemStats(&after)
		if reply.Code != huge.status || reply.Body.Len() > 100_000 {
			t.Errorf("%s: got %d and %d bytes: %.200s", huge.name, reply.Code, reply.Body.Len(), reply.Body)
		}
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > huge.megabytes {
			t.Errorf("%s: allocated %d MB, want at most %d", huge.name, allocated, huge.megabytes)
		}
	}
}

func BenchmarkHugeRequests(b *testing.B) {
	c := newClient(b, "CREATE TABLE things (id NUMBER PRIMARY KEY)")
	for _, huge := range hugeRequests() {
		b.Run(huge.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if reply := c.send(signed(huge.operation, huge.body)); reply.Code == http.StatusInternalServerError {
					b.Fatal(reply.Body)
				}
			}
		})
	}
}
