package wire_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

var fuzzTables = []string{
	"CREATE TABLE songs (singer STRING, n NUMBER, genre STRING, PRIMARY KEY (singer, n))",
	"CREATE GLOBAL INDEX by_genre ON songs (genre) PROJECTION KEYS_ONLY",
	"CREATE TABLE users (id STRING PRIMARY KEY)",
	"CREATE TABLE things (id NUMBER PRIMARY KEY)",
	"INSERT INTO songs VALUES {singer: 'a', n: 1, genre: 'pop'}",
	"INSERT INTO users VALUES {id: 'u', n: 1, l: [1, {k: 2}], tags: <<'a'>>}",
}

// checkAnswered fails unless a request gets JSON, and is not taken for the server's own fault.
func (c *client) checkAnswered(t *testing.T, operation, body string) {
	t.Helper()
	c.handler.Panicked = func(report string) { t.Error(report) }
	if reply := c.send(signed(operation, body)); reply.Code >= http.StatusInternalServerError || !json.Valid(reply.Body.Bytes()) {
		t.Errorf("%s %s\ngot %d %s", operation, body, reply.Code, reply.Body)
	}
}

// transcribed returns what follows a mark in the lines of all transcripts.
func transcribed(f *testing.F, mark string) (found []string) {
	paths, _ := filepath.Glob("testdata/*.txt") // the pattern is sound
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			if rest, ok := strings.CutPrefix(line, mark); ok {
				found = append(found, strings.TrimSpace(rest))
			}
		}
	}
	return found
}

func FuzzRequest(f *testing.F) {
	for _, request := range transcribed(f, "> ") {
		operation, body, _ := strings.Cut(request, " ")
		f.Add(operation, body)
	}
	f.Fuzz(func(t *testing.T, operation, body string) {
		newClient(t, fuzzTables...).checkAnswered(t, operation, body)
	})
}

func FuzzStatement(f *testing.F) {
	for _, statement := range transcribed(f, "? ") {
		f.Add(statement)
	}
	c := newClient(f, fuzzTables...)
	f.Fuzz(func(t *testing.T, statement string) {
		request := strings.Replace(statementRequest(statement), "{", `{"Parameters":[{"S":"a"},{"NS":["1"]}],`, 1)
		c.checkAnswered(t, "ExecuteStatement", request)
		c.checkAnswered(t, "BatchExecuteStatement", `{"Statements":[`+request+`]}`)
		c.checkAnswered(t, "ExecuteTransaction", `{"TransactStatements":[`+request+`]}`)
	})
}

func FuzzExpression(f *testing.F) {
	for _, expression := range []string{
		"singer = :s AND n BETWEEN :n AND :n", "NOT (size(l) > :n OR #a.b[0] IN (:s, :l)) AND attribute_type(n, :s)",
		"begins_with(genre, :s)",
		"SET n = if_not_exists(n, :n) + :n, l = list_append(l, :l) REMOVE l2[1].k ADD tags :t DELETE #a :t",
		"n, l[1].k, #a",
	} {
		f.Add(expression)
	}
	c := newClient(f, fuzzTables...)
	f.Fuzz(func(t *testing.T, expression string) {
		text, _ := json.Marshal(expression) // strings always encode
		rest := string(text) + placeholdersOf(expression)
		c.checkAnswered(t, "Query", `{"TableName":"songs","KeyConditionExpression":`+rest+`}`)
		c.checkAnswered(t, "Scan", `{"TableName":"users","FilterExpression":`+rest+`}`)
		c.checkAnswered(t, "Scan", `{"TableName":"users","ProjectionExpression":`+rest+`}`)
		c.checkAnswered(t, "UpdateItem", `{"TableName":"users","Key":{"id":{"S":"u"}},"ReturnValues":"UPDATED_NEW","UpdateExpression":`+rest+`}`)
	})
}

// placeholdersOf defines only those that an expression uses, since any other would have it refused.
func placeholdersOf(expression string) (members string) {
	var values []string
	for _, v := range [][2]string{{":s", `{"S":"S"}`}, {":n", `{"N":"1"}`}, {":l", `{"L":[]}`}, {":t", `{"SS":["a"]}`}} {
		if strings.Contains(expression, v[0]) {
			values = append(values, fmt.Sprintf("%q:%s", v[0], v[1]))
		}
	}
	if values != nil {
		members = `,"ExpressionAttributeValues":{` + strings.Join(values, ",") + "}"
	}
	if strings.Contains(expression, "#a") {
		members += `,"ExpressionAttributeNames":{"#a":"l"}`
	}
	return members
}
