package differential

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/report"
	"github.com/keyql/keyql/internal/source"
	keyqlserver "github.com/keyql/keyql/server"
	"github.com/keyql/keyql/value"
)

func TestMain(m *testing.M) {
	flag.Parse()
	if u, err := url.Parse(*endpoint); *endpoint != "" && (err != nil || !net.ParseIP(u.Hostname()).IsLoopback()) {
		log.Fatalf("%s is not the URL of a loopback address", *endpoint)
	}
	if _, known := servers[*serverName]; !known {
		log.Fatalf("%s is no server that the suite knows", *serverName)
	}
	for name, setting := range map[string]string{
		"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_SESSION_TOKEN": "", "AWS_PROFILE": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_EC2_METADATA_DISABLED": "true",
	} {
		os.Setenv(name, setting)
	}
	m.Run()
	fmt.Print(tally.String())
}

func open(t *testing.T, options executor.Options) *executor.DB {
	t.Helper()
	db, err := executor.Open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

// pair is the two back ends, which hold the same.
type pair struct {
	*testing.T
	embedded, remote *executor.Session
	server           server
	url              string
	handler          http.Handler // of our own server, or nil for the one at -endpoint
	tap              tap
	script           []string // what has been run, to show with a failure
}

// newPair starts a server for the test, or takes the whole of the one at -endpoint. Only the former can run in parallel.
func newPair(t *testing.T) *pair {
	t.Helper()
	p := &pair{T: t, embedded: open(t, executor.Options{}).Session(), server: servers[*serverName]}
	if *endpoint == "" {
		t.Parallel()
		p.handler = keyqlserver.Handler(open(t, executor.Options{}))
	} else {
		p.borrowServer()
	}
	p.url = p.startTap()
	p.reconnect()
	for name, setting := range map[string]string{"clock": "manual", "throttle": "false"} { // the server is not expected to throttle
		if err := p.embedded.Set(name, setting); err != nil {
			t.Fatal(err)
		}
	}
	return p
}

// reconnect starts a run that knows the tables only as DynamoDB describes them.
func (p *pair) reconnect() {
	p.remote = open(p.T, executor.Options{Endpoint: p.url}).Session()
}

// outcome is all that a statement gave.
type outcome struct {
	report.Summary
	rows []value.Item
	err  diag.Error
}

func (*outcome) Begin(report.Header) error { return nil }
func (*outcome) Progress(report.Progress)  {}
func (*outcome) Confirm(string) bool       { return true }

func (o *outcome) Row(row value.Item) error {
	o.rows = append(o.rows, row)
	return nil
}

func (o *outcome) failed() bool { return o.err.Code != "" }

func (o *outcome) String() string {
	if o.failed() {
		return o.err.Error()
	}
	text := fmt.Sprintf("count %d, path %+v, units %v", o.Count, o.Path, o.Units)
	for _, row := range o.rows[:min(len(o.rows), 30)] {
		text += fmt.Sprintf("\n    %.600s", row)
	}
	return text
}

func textOf(statement string) *source.Text {
	return &source.Text{Text: statement, File: "<test>", Line: 1, Column: 1}
}

func (p *pair) on(session *executor.Session, text *source.Text) *outcome {
	ctx, cancel := context.WithTimeout(p.Context(), time.Minute)
	defer cancel()
	o := &outcome{}
	var err error
	o.Summary, err = session.Run(ctx, text, o)
	if err != nil {
		o.err = *diag.From(err, "uncoded")
	}
	o.Units = slices.Clone(o.Units)
	return o
}

func (p *pair) run(statements ...string) {
	p.Helper()
	for _, statement := range statements {
		p.compare(textOf(statement))
	}
}

// must is run for statements that have to succeed, lest a test compare nothing but two errors.
func (p *pair) must(statements ...string) {
	p.Helper()
	for _, statement := range statements {
		if c := p.compare(textOf(statement)); c.embedded.failed() {
			p.Fatalf("%.300s\n%s", statement, c.embedded)
		}
	}
}

// compare runs a statement on both, and fails the test for each mismatch that is not listed.
func (p *pair) compare(text *source.Text) *comparison {
	p.Helper()
	c := &comparison{pair: p, statement: text.Body(), embedded: p.on(p.embedded, text)}
	p.tap.take()
	c.remote = p.on(p.remote, text)
	c.traffic = p.tap.take()
	switch {
	case c.is("SET") && c.remote.err.Code == diag.Unsupported:
		p.Skip("the rest steers the simulation")
	case (c.has("WORKLOAD") || c.is("ASSUME", "DESIGN")) && c.remote.err.Code == diag.Unsupported:
		p.Skip("the rest samples patterns, which only the embedded store does")
	case c.is("ALTER", "CREATE") && c.embedded.err.Code == diag.Constraint && c.remote.err.Code == "":
		p.Skip("DynamoDB has taken a false promise at the user's word")
	}
	if !c.is("SELECT", "SHOW", "CHECK") {
		defer p.remember(c.statement)
	}
	if feature := c.missingFeature(); feature != "" {
		c.leaveOut(feature)
		return c
	}
	if unexplained := c.judge(); unexplained != "" {
		if testing.Verbose() {
			p.Logf("after:\n%s", strings.Join(p.script, "\n"))
		}
		p.Errorf("%s differ for %s:%d: %.1000s\n  embedded: %s\n  remote:   %s", unexplained, text.File, text.Line, c.statement, c.embedded, c.remote)
	}
	if c.remoteSays("DynamoDB does not undo that") {
		tally.add(notAtomic)
		p.alignRemote()
	} else if c.writes() && (!c.agree(codes) || !c.agree(rows)) {
		p.alignRemote()
	}
	return c
}

func (p *pair) remember(statement string) {
	p.script = append(p.script, fmt.Sprintf("%.2000s;", statement))
}

// leaveOut passes over a statement that the server cannot run, and keeps the back ends alike if it can.
func (c *comparison) leaveOut(feature string) {
	tally.leaveOut(feature)
	if c.is("CREATE", "DROP", "ALTER", "IMPORT MODEL") {
		c.Skipf("the rest needs %s", feature)
	}
	if c.writes() {
		c.alignRemote()
	}
}
