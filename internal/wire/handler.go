// Package wire speaks DynamoDB's protocol over HTTP. It reads the envelope, and leaves
// each operation to one of the packages below it. All of them run on one engine.
package wire

import (
	"encoding/base32"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/rand/v2"
	"net/http"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"github.com/keyql/keyql/internal/engine"
	"github.com/keyql/keyql/internal/wire/api"
)

// MaxBody is the largest request, in bytes.
const MaxBody = 16 << 20

// Handler answers DynamoDB's and DynamoDB Streams' requests.
type Handler struct {
	// Secrets, if any, are the secret access keys of which one must sign each call. Otherwise any signature will do.
	Secrets []string
	// Log, if set, is told of each call when it has been answered.
	Log func(Entry)
	// Panicked, if set, is told of a panic, which fails only its request.
	Panicked func(report string)
	// Route, if set, chooses the database for an access key's ID. It is asked only once a signature has passed.
	Route func(keyID string) (*Database, error)

	Database *Database // for every call, unless Route is set
}

// Database is an engine, with what the protocol remembers between calls on it.
type Database struct {
	engine     *engine.Engine
	operations map[string]operation // by X-Amz-Target
}

// NewDatabase takes an embedded engine.
func NewDatabase(e *engine.Engine) *Database { return &Database{engine: e, operations: operations()} }

// Entry is what one call did.
type Entry struct {
	Operation, Table, Index string
	Outcome                 string // ok, or the name of an exception
	ReadUnits, WriteUnits   float64
	Took                    time.Duration
}

const (
	amazonJSON    = "application/x-amz-json-1.0"
	defaultRegion = "us-east-1"
)

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	contentType, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";")
	contentType = strings.TrimSpace(contentType)
	switch {
	case r.Method == http.MethodGet && r.URL.Path == "/":
		send(w, http.StatusOK, "text/plain", []byte("healthy: dynamodb."+defaultRegion+".amazonaws.com "))
		return
	case r.Method != http.MethodPost || contentType != amazonJSON && contentType != "application/json":
		send(w, http.StatusNotFound, "text/plain", []byte("<UnknownOperationException/>\n"))
		return
	}
	body, ok := ReadBody(w, r)
	if !ok {
		return
	}
	started := time.Now()
	c := &api.Call{Context: r.Context(), Engine: h.Database.engine, Host: r.Host, Region: defaultRegion}
	reply, refusal := h.answer(c, r, body)
	status, outcome := http.StatusOK, "ok"
	if refusal != nil {
		reply, _ = refusal.MarshalJSON() // it holds only strings and items
		status, outcome = refusal.Status(), refusal.Name
	}
	if c.LoseReply {
		outcome += ", reply lost"
	}
	if h.Log != nil {
		read, write := c.Usage.Total()
		h.Log(Entry{c.Operation, c.Table, c.Index, outcome, read, write, time.Since(started)})
	}
	if c.LoseReply {
		panic(http.ErrAbortHandler)
	}
	send(w, status, contentType, reply)
}

// ReadBody returns a request's body. If that is too large or cannot be read, it answers, and reports false.
func ReadBody(w http.ResponseWriter, r *http.Request) (string, bool) {
	const trustedLength = 32 << 10 // beyond it, memory is taken only as the bytes arrive
	var body []byte
	var err error
	switch {
	case r.ContentLength > MaxBody:
		err = &http.MaxBytesError{Limit: MaxBody}
	case r.ContentLength > 0 && r.ContentLength <= trustedLength:
		body = make([]byte, r.ContentLength)
		_, err = io.ReadFull(r.Body, body)
	default:
		body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, MaxBody))
	}
	if err == nil {
		return string(body), true
	}
	w.Header().Set("Connection", "close")
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		send(w, http.StatusRequestEntityTooLarge, "text/plain", []byte("a request is at most 16 MB\n"))
	} else {
		send(w, http.StatusRequestTimeout, "text/plain", []byte("the request's body did not arrive\n"))
	}
	return "", false
}

// answer runs the call, in the service's order of checks, except that a stranger's body is not even parsed.
func (h *Handler) answer(c *api.Call, r *http.Request, body string) (encoded []byte, refusal *api.Error) {
	defer func() {
		if cause := recover(); cause != nil {
			refusal = api.Errorf(api.InternalServerError, "keyql has a bug: %.200v", cause)
			if h.Panicked != nil {
				h.Panicked(fmt.Sprintf("panic in %s: %v\n%s", c.Operation, cause, debug.Stack()))
			}
		}
	}()
	if len(h.Secrets) > 0 {
		if err := verify(r, body, h.Secrets); err != nil {
			return nil, c.Explain(err)
		}
	}
	var err error
	c.Body, err = api.ParseBody(body)
	if err != nil {
		return nil, c.Explain(err)
	}
	target := r.Header.Get("X-Amz-Target")
	op, known := h.Database.operations[target]
	if !known {
		return nil, &api.Error{Name: api.UnknownOperation}
	}
	c.Operation = op.name
	signed, err := parseAuthorization(r.Header.Get("Authorization"))
	if err != nil {
		return nil, c.Explain(err)
	}
	c.Region = signed.region()
	if h.Route != nil {
		routed, err := h.Route(signed.keyID())
		if err != nil {
			return nil, c.Explain(err)
		}
		c.Engine, op = routed.engine, routed.operations[target]
	}
	reply, err := op.call(c)
	if err == nil {
		encoded, err = api.Encode(reply)
	}
	if err != nil {
		return nil, c.Explain(err)
	}
	return encoded, nil
}

func send(w http.ResponseWriter, status int, contentType string, body []byte) {
	header := w.Header()
	values := []string{
		contentType,
		strconv.Itoa(len(body)),
		requestID(),
		strconv.FormatUint(uint64(crc32.ChecksumIEEE(body)), 10),
	}
	for i, name := range [...]string{"Content-Type", "Content-Length", "X-Amzn-Requestid", "X-Amz-Crc32"} {
		header[name] = values[i : i+1 : i+1] // one allocation for them all
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone needs no answer
}

// requestID is 52 capitals and digits. It is no secret, so a quick generator will do.
func requestID() string {
	var random [32]byte
	for i := 0; i < len(random); i += 8 {
		binary.LittleEndian.PutUint64(random[i:], rand.Uint64())
	}
	const length = 52 // without the padding
	return base32.HexEncoding.EncodeToString(random[:])[:length]
}
