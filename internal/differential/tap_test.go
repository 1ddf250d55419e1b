package differential

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
)

// tap passes a test's requests to DynamoDB Local unchanged. It counts what that leaves
// out of its units, so that units can still be compared exactly.
type tap struct {
	mu   sync.Mutex
	seen traffic
}

// traffic is what passed during one statement.
type traffic struct {
	requests         map[string]int // by operation
	emptyReads       float64        // the units due for reads that found nothing
	failedConditions int
}

func (p *pair) startTap() string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		operation := strings.TrimPrefix(r.Header.Get("X-Amz-Target"), target)
		request, _ := io.ReadAll(r.Body) // a short one gets the server's own error
		status, answer := p.post(operation, request)
		p.tap.note(operation, request, answer)
		w.WriteHeader(status)
		_, _ = w.Write(answer)
	}))
	p.Cleanup(server.Close)
	return server.URL
}

const target = "DynamoDB_20120810."

// post sends a request without keyql's help. DynamoDB Local checks no signature, and keeps a database for each access key.
func (p *pair) post(operation string, body []byte) (status int, answer []byte) {
	request, err := http.NewRequest(http.MethodPost, *endpoint, bytes.NewReader(body))
	if err != nil {
		return http.StatusBadGateway, nil
	}
	request.Header.Set("X-Amz-Target", target+operation)
	request.Header.Set("Content-Type", "application/x-amz-json-1.0")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential="+p.accessKey+"/20260101/us-east-1/dynamodb/aws4_request, SignedHeaders=host, Signature=0")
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
		ConsistentRead bool
		RequestItems   map[string]struct {
			ConsistentRead bool
			Keys           []struct{}
		}
	}
	var got struct {
		Type         string `json:"__type"`
		ScannedCount *int
		Responses    map[string][]struct{}
	}
	_, _ = json.Unmarshal(request, &asked), json.Unmarshal(answer, &got) // other operations have other shapes
	least := map[bool]float64{false: 0.5, true: 1}

	t.mu.Lock()
	defer t.mu.Unlock()
	if t.seen.requests == nil {
		t.seen.requests = map[string]int{}
	}
	switch t.seen.requests[operation]++; {
	case strings.HasSuffix(got.Type, "ConditionalCheckFailedException"):
		t.seen.failedConditions++
	case got.ScannedCount != nil && *got.ScannedCount == 0:
		t.seen.emptyReads += least[asked.ConsistentRead]
	case operation == "BatchGetItem":
		for table, wanted := range asked.RequestItems {
			t.seen.emptyReads += float64(len(wanted.Keys)-len(got.Responses[table])) * least[wanted.ConsistentRead]
		}
	}
}

// take returns the traffic since the last take.
func (t *tap) take() (seen traffic) {
	t.mu.Lock()
	defer t.mu.Unlock()
	seen, t.seen = t.seen, traffic{}
	return seen
}
