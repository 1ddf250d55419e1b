package serve

import (
	"bytes"
	"context"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/rowformat"
	"github.com/keyql/keyql/internal/source"
	"github.com/keyql/keyql/internal/wire"
	"github.com/keyql/keyql/parser"
	"github.com/keyql/keyql/value"
)

// maxReply bounds the rows of one call, which are held back until its status is known.
const maxReply = 64 << 20

// serveStatements is POST /keyql. The calls on one database take turns on its session.
func (h *Handler) serveStatements(w http.ResponseWriter, r *http.Request) {
	contentType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	if r.Method != http.MethodPost || contentType != "application/sql" {
		refuse(w, http.StatusBadRequest,
			diag.New(diag.Unsupported, "/keyql takes a POST with Content-Type: application/sql").
				WithHint("send the statements as its body"))
		return
	}
	script, ok := wire.ReadBody(w, r)
	if !ok {
		return
	}
	database, err := h.databaseFor(r.URL)
	if err != nil {
		refuse(w, http.StatusBadRequest, diag.From(err, diag.IO))
		return
	}

	select {
	case session := <-database.idle:
		// The session is held until the reply is sent, so that only one of its replies is in memory.
		defer func() { database.idle <- session }()
		h.answer(r.Context(), w, session, script)
	case <-r.Context().Done():
		refuse(w, http.StatusBadRequest, diag.New(diag.Cancelled, "the call was stopped while it waited for its turn"))
	}
}

// databaseFor returns the one that a call's URL names. Without copies, every key has the same.
func (h *Handler) databaseFor(u *url.URL) (*Database, error) {
	if h.copies == nil {
		return h.original, nil
	}
	if u.RawQuery == "" {
		return h.copies.of(DefaultKey)
	}

	// After a slip here, the statements would run on another copy than the one meant.
	query, err := url.ParseQuery(u.RawQuery)
	if err != nil || len(query) != 1 || len(query["key"]) != 1 || query.Get("key") == "" {
		return nil, diag.New(diag.InvalidValue, "%.100q names no access key's ID", "?"+u.RawQuery).
			WithHint("post to /keyql?key=ID")
	}
	return h.copies.of(query.Get("key"))
}

func (h *Handler) answer(ctx context.Context, w http.ResponseWriter, session *executor.Session, script string) {
	started := time.Now()
	c := &call{session: session, entry: wire.Entry{Operation: "/keyql", Outcome: "ok"}}
	c.Encoder = rowformat.NewJSONLines(&c.rows)
	if err := c.run(ctx, script); err != nil {
		refusal := diag.From(err, diag.IO)
		c.entry.Outcome = string(refusal.Code)
		refuse(w, http.StatusBadRequest, refusal)
	} else {
		w.Header().Set("Content-Type", "application/x-ndjson")
		_, _ = c.rows.WriteTo(w) // a client that has gone needs no answer
	}
	if h.api.Log != nil {
		c.entry.Took = time.Since(started)
		h.api.Log(c.entry)
	}
}

// call is one request's statements, and the executor's client while they run.
type call struct {
	rowformat.Encoder
	session *executor.Session
	rows    bytes.Buffer
	entry   wire.Entry
}

// run stops at the first error.
func (c *call) run(ctx context.Context, script string) error {
	scanner := parser.NewScanner(strings.NewReader(script), "<request>", "")
	total, err := c.session.RunScript(scanner, func(text *source.Text) (report.Summary, error) {
		text.NoFiles = true
		summary, err := c.session.Run(ctx, text, c)
		if err != nil {
			return summary, err
		}
		return summary, c.Finish()
	})
	c.entry.ReadUnits, c.entry.WriteUnits = total.ReadUnits, total.WriteUnits
	return err
}

func (c *call) Row(row value.Item) error {
	if c.rows.Len() > maxReply {
		return diag.New(diag.TooComplex, "the rows of one call are at most %d MB", maxReply>>20).
			WithHint("ask for fewer, with LIMIT")
	}
	return c.Encoder.Row(row)
}

func (*call) Progress(report.Progress) {}
func (*call) Confirm(string) bool      { return true }
