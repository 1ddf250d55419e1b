package differential

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// tap passes a test's requests to the server unchanged. It notes what
// they held, so that a listed difference excuses only the statements that it fits.
type tap struct {
	mu   sync.Mutex
	seen traffic
	put  []wireItem // by PutItem, since the test began
}

// traffic is what passed during one statement.
type traffic struct {
	requests              map[string]int // by operation
	emptyReads            float64        // the units due for reads that found nothing
	emptyLimitedReads     float64        // the part of those for reads with a limit
	conditions            []string       // filters and writes' conditions, with each value in place as JSON
	failedConditions      int
	itemsRead             int // by queries and scans
	sentKeyBetween        bool
	sentMultiAttributeKey bool
}

func (p *pair) startTap() string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		service, operation, _ := strings.Cut(r.Header.Get("X-Amz-Target"), ".")
		request, _ := io.ReadAll(r.Body) // a short one gets the server's own error
		status, answer := p.postTo(service, operation, request)
		p.tap.note(operation, request, answer)
		w.WriteHeader(status)
		_, _ = w.Write(answer)
	}))
	p.Cleanup(server.Close)
	return server.URL
}

// post sends a request without the help of keyql's client.
func (p *pair) post(operation string, body []byte) (status int, answer []byte) {
	return p.postTo("DynamoDB_20120810", operation, body)
}

// postTo adds the headers of a signature, which a server may want, but does not check.
func (p *pair) postTo(service, operation string, body []byte) (status int, answer []byte) {
	request, err := http.NewRequest(http.MethodPost, cmp.Or(*endpoint, "http://127.0.0.1/"), bytes.NewReader(body))
	if err != nil {
		return http.StatusBadGateway, nil
	}
	request.Header.Set("X-Amz-Target", service+"."+operation)
	request.Header.Set("Content-Type", "application/x-amz-json-1.0")
	request.Header.Set("X-Amz-Date", "20260101T000000Z")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=dummy/20260101/us-east-1/dynamodb/aws4_request, SignedHeaders=host, Signature=0")
	if p.handler != nil {
		recorder := httptest.NewRecorder()
		p.handler.ServeHTTP(recorder, request)
		return recorder.Code, recorder.Body.Bytes()
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return http.StatusBadGateway, nil
	}
	defer response.Body.Close()
	answer, _ = io.ReadAll(response.Body) // the caller cannot parse a short one
	return response.StatusCode, answer
}

func (t *tap) note(operation string, request, answer []byte) {
	var asked struct {
		ConsistentRead                        bool
		Limit                                 int
		GlobalSecondaryIndexes                []indexDefinition
		Item                                  wireItem
		FilterExpression, ConditionExpression string
		KeyConditionExpression                string
		ExpressionAttributeValues             map[string]json.RawMessage
	}
	var got struct {
		Type         string `json:"__type"`
		ScannedCount *int
	}
	_, _ = json.Unmarshal(request, &asked), json.Unmarshal(answer, &got) // other operations have other shapes
	least := map[bool]float64{false: 0.5, true: 1}

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.seen.requests == nil {
		t.seen.requests = map[string]int{}
	}
	t.seen.requests[operation]++
	if asked.Item != nil {
		t.put = append(t.put, asked.Item)
	}
	if condition := cmp.Or(asked.FilterExpression, asked.ConditionExpression); condition != "" {
		t.seen.conditions = append(t.seen.conditions, withValues(condition, asked.ExpressionAttributeValues))
	}
	if slices.ContainsFunc(asked.GlobalSecondaryIndexes, indexDefinition.hasMultiAttributeKey) {
		t.seen.sentMultiAttributeKey = true
	}
	if got.ScannedCount != nil {
		t.seen.itemsRead += *got.ScannedCount
	}
	if strings.Contains(asked.KeyConditionExpression, " BETWEEN ") {
		t.seen.sentKeyBetween = true
	}
	switch {
	case strings.HasSuffix(got.Type, "ConditionalCheckFailedException"):
		t.seen.failedConditions++
	case got.ScannedCount != nil && *got.ScannedCount == 0:
		t.seen.emptyReads += least[asked.ConsistentRead]
		if asked.Limit > 0 {
			t.seen.emptyLimitedReads += least[asked.ConsistentRead]
		}
	}
}

var valuePlaceholder = regexp.MustCompile(`:\w+`)

func withValues(expression string, values map[string]json.RawMessage) string {
	return valuePlaceholder.ReplaceAllStringFunc(expression, func(name string) string { return string(values[name]) })
}

// wireItem is an item as it is sent, with only its strings and binaries read.
type wireItem map[string]wireValue

type wireValue struct {
	S string
	B []byte
}

func (v wireValue) bytes() string { return v.S + string(v.B) }

func (t *tap) itemsPut() []wireItem {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.put
}

type indexDefinition struct{ KeySchema []struct{ KeyType string } }

func (d indexDefinition) hasMultiAttributeKey() bool {
	key := d.KeySchema
	return len(key) > 2 || len(key) == 2 && key[1].KeyType == "HASH"
}

// take returns the traffic since the last take.
func (t *tap) take() (seen traffic) {
	t.mu.Lock()
	defer t.mu.Unlock()
	seen, t.seen = t.seen, traffic{}
	return seen
}
