// Package serve puts the wire protocol and POST /keyql on a socket. It decides who may
// call, and how much time and memory a caller may take.
package serve

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/text/quote"
	"github.com/keyql/keyql/internal/wire"
)

// Options is what the command line can configure. The zero Options is the safe default.
type Options struct {
	Host    string            // a name for this machine, besides localhost and its addresses
	Origins []string          // the web pages that may call, as ParseOrigin returns them
	Secrets []string          // callers need one, if there are any; each has passed CheckSecret
	Session *executor.Session // for POST /keyql; nil for a new one
	Isolate bool              // whether each access key's ID has a copy of the database, which must be in memory
	Log     bool              // whether Stderr gets a line for each request
	Stderr  io.Writer         // nil for os.Stderr
}

// Handler answers the protocol and POST /keyql.
type Handler struct {
	origins originPolicy
	secrets []string
	memory  *semaphore.Weighted // for large bodies, in bytes
	api     *wire.Handler
	stderr  *log.Logger

	original *Database
	copies   *copies // nil unless Isolate is set
}

// NewHandler returns a handler for db, and turns throttling off unless it was asked for.
func NewHandler(db *executor.DB, options Options) *Handler {
	if !db.Engine().IsRemote() {
		db.Engine().RelaxThrottle()
	}
	if options.Session == nil {
		options.Session = db.Session()
	}
	if options.Stderr == nil {
		options.Stderr = os.Stderr
	}

	localOnly := db.Engine().IsPersistent() && len(options.Secrets) == 0
	h := &Handler{
		origins:  originPolicy{host: options.Host, origins: options.Origins, localOnly: localOnly},
		secrets:  options.Secrets,
		memory:   semaphore.NewWeighted(bodyMemoryLimit),
		stderr:   log.New(options.Stderr, "", 0),
		original: newDatabase(DefaultKey, db, options.Session),
	}
	h.api = &wire.Handler{Database: h.original.api, Secrets: options.Secrets, Panicked: h.reportPanic}
	if options.Log {
		h.api.Log = h.logCall
	}
	if options.Isolate {
		h.copies = newCopies(h.original)
		h.api.Route = h.copies.route
	}
	return h
}

// KeepStart makes the database as it is now the start of each copy, and what RESET DATABASE goes back to.
// It comes before the first request.
func (h *Handler) KeepStart() error { return h.original.Session.KeepStart() }

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer h.recoverPanic(w)
	if h.original.DB.Engine().IsRemote() {
		refuse(w, http.StatusBadRequest,
			diag.New(diag.Unsupported, "keyql serves only its embedded store, and this database is on DynamoDB").
				WithHint("open it without AWS or Endpoint"))
		return
	}
	isSQL := r.URL.Path == "/keyql"
	if !h.origins.admit(w, r) || isSQL && !admitBearer(w, r, h.secrets) {
		return
	}
	if r.ContentLength < 0 || r.ContentLength > smallBody {
		body := &largeBody{ReadCloser: r.Body, memory: h.memory, w: w, r: r}
		defer body.release()
		r = r.WithContext(r.Context()) // a copy, since net/http looks at its own request's body afterwards
		r.Body = body
	}
	if isSQL {
		h.serveStatements(w, r)
	} else {
		h.api.ServeHTTP(w, r)
	}
}

func (h *Handler) recoverPanic(w http.ResponseWriter) {
	switch cause := recover(); cause {
	case nil:
	case http.ErrAbortHandler: // the fault lost_reply, for which net/http drops the connection
		panic(cause)
	default:
		h.reportPanic(fmt.Sprintf("panic in a request: %v\n%s", cause, debug.Stack()))
		http.Error(w, "keyql has a bug, which it has reported on standard error", http.StatusInternalServerError)
	}
}

func (h *Handler) reportPanic(report string) {
	h.stderr.Print(quote.PrintableLines(strings.ReplaceAll(report, "\t", "    ")))
}

func (h *Handler) logCall(e wire.Entry) {
	h.stderr.Printf("%s %s %s %s %g RCU %g WCU %s", logField(e.Operation), logField(e.Table), logField(e.Index),
		e.Outcome, e.ReadUnits, e.WriteUnits, e.Took.Round(time.Microsecond))
}

// logField makes one short, printable word of a caller's text.
func logField(text string) string {
	if text == "" {
		return "-"
	}
	return strings.ReplaceAll(quote.Printable(fmt.Sprintf("%.255s", text)), " ", `\x20`)
}

// refuse sends an error of keyql's own. An AWS SDK shows its code and message too.
func refuse(w http.ResponseWriter, status int, err *diag.Error) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(struct { // a client that has gone needs no answer
		Code    diag.Code `json:"code"`
		Message string    `json:"message"`
		Hint    string    `json:"hint"`
	}{err.Code, err.Message, err.Hint})
}
