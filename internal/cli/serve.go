package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/executor"
	"github.com/keyql/keyql/internal/serve"
	"github.com/keyql/keyql/repl"
)

// serveCommand is keyql serve.
type serveCommand struct {
	Host      string     `default:"127.0.0.1" placeholder:"ADDRESS" help:"Where to listen (default: 127.0.0.1)."`
	Port      uint16     `default:"8000" placeholder:"N" help:"The port (default: 8000); 0 picks a free one."`
	Realistic bool       `help:"Throttle, limit hot partitions, and let indexes and reads lag; --set overrides."`
	Isolate   bool       `help:"Give each access key ID its own copy of the tables, in memory."`
	Finally   statements `placeholder:"TEXT" help:"Statements to run when COMMAND ends or the server is stopped (repeatable)."`
	Origins   []string   `name:"allow-origin" sep:"none" placeholder:"URL" help:"Let that web page call the server (repeatable)."`
	Log       bool       `help:"Print a line for each request on standard error."`
	shellFlags

	programArgs
	secrets secrets
}

// realistic is what --realistic sets.
var realistic = []string{"throttle=TRUE", "partition_limits=TRUE", "gsi_lag=1s", "read_lag=100ms", "backfill_time=5s"}

func (*serveCommand) description() string {
	return `Run the scripts, then answer DynamoDB's protocol until Ctrl-C. With -i, the prompt shares the live tables.

After --, a COMMAND is run with its AWS SDK pointed at the server, and with dummy credentials in place of yours.
The server then stops with COMMAND's exit status:

    keyql serve --realistic schema.sql --finally ADVISE -- npm test

With --isolate, test workers that use different access key IDs never meet, and a --db file is only read.

With --db, clients must sign with KEYQL_SECRET if it is set. Beyond loopback, it must be.`
}

// Validate is called by kong.
func (c *serveCommand) Validate() (err error) {
	switch {
	case c.Host == "": // as from a variable that is not set; it would mean every address
		return errors.New("--host needs an address")
	case c.program != nil && len(c.program) == 0:
		return errors.New("expected a command after --")
	}
	for i, page := range c.Origins {
		c.Origins[i], err = serve.ParseOrigin(page)
		if err != nil {
			return fmt.Errorf("--allow-origin: %w", err)
		}
	}
	return c.sessionFlags.Validate()
}

func (c *serveCommand) run() int {
	if c.Realistic {
		c.Settings = slices.Concat(realistic, c.Settings)
	}
	// The scripts, the program, the port and the secret come first, so that a mistake in any of them changes nothing.
	scripts, closeScripts, err := openScripts(c.Scripts)
	if err != nil {
		return exit(badUsage, err)
	}
	defer closeScripts()
	scripts = append(scripts, c.Commands.scripts("<command>")...)
	if err := c.program.find(); err != nil {
		return cannotRun(err)
	}
	server, err := serve.Listen(c.Host, c.Port)
	if err != nil {
		return exit(failure, err)
	}
	defer server.Stop()
	c.secrets, err = c.readSecrets(server)
	if err != nil {
		return exit(badUsage, err)
	}

	ctx, stop := untilSignal(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	options := executor.Options{InMemory: c.Isolate}
	return c.withDB(ctx, options, func(db *executor.DB) int { return c.runOn(ctx, db, server, scripts) })
}

func (c *serveCommand) runOn(ctx context.Context, db *executor.DB, server *serve.Server, scripts []repl.Script) int {
	// Scripts, POST /keyql and --finally follow one another, so they can share a session.
	// The prompt runs beside the server.
	session := db.Session()
	posted := session
	if c.Interactive {
		posted = db.Session()
		if err := c.apply(posted); err != nil {
			return exit(badUsage, err)
		}
	}
	if err := c.apply(session); err != nil {
		return exit(badUsage, err)
	}
	shell := repl.New(session, c.shellConfig(db))
	handler := serve.NewHandler(db, serve.Options{
		Host: c.Host, Origins: c.Origins, Secrets: c.secrets.all(), Session: posted,
		Isolate: c.Isolate, Log: c.Log, Stderr: shell.Stderr(),
	})
	defer handler.Close()

	untilInterrupt, stop := untilSignal(ctx, os.Interrupt)
	defer stop()
	shell.Run(untilInterrupt, scripts...)
	if ready := shell.Finish(); !ready && !c.Interactive && (!c.KeepGoing || untilInterrupt.Err() != nil) {
		return failure
	}

	serving, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	serve.RaiseMaxProcs()
	server.Start(handler, fail)
	if !server.IsLoopback() && c.DB == "" {
		warn(c.Host + " is not loopback, and keyql checks no signature without --db: " +
			"whoever can reach the port can read and change every table")
	}
	if c.Isolate && c.DB != "" && !c.ReadOnly {
		warn("with --isolate, every change is made in memory, and none is saved in " + string(c.DB))
	}
	fmt.Fprintln(os.Stderr, "listening on", server.URL())

	status := success
	if c.program != nil {
		status = c.program.run(untilInterrupt, environment(ctx, server.URL(), c.secrets.program))
	}
	switch {
	case c.Interactive:
		shell.Interact(serving)
	case c.program == nil:
		select {
		case <-untilInterrupt.Done():
		case <-serving.Done():
		}
	}
	server.Stop()

	ok := shell.Finish()
	if broken := context.Cause(serving); errors.Is(broken, diag.IO) {
		status = exit(max(status, failure), broken)
	}
	if !c.runFinally(db, session, handler.Isolated()) || !ok {
		return max(status, failure)
	}
	return status
}

// shellConfig does not let the prompt name a file that is only read.
func (c *serveCommand) shellConfig(db *executor.DB) repl.Config {
	config := c.shellFlags.shellConfig(db)
	if c.Isolate {
		config.Location = ""
	}
	return config
}

// runFinally runs on the database of each key that made a request, if keys are isolated, and else on the one.
// It goes on after an error, so that one failed check does not hide the next.
func (c *serveCommand) runFinally(db *executor.DB, session *executor.Session, isolated []*serve.Database) (ok bool) {
	ctx, stop := untilSignal(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	config := c.shellConfig(db)
	config.KeepGoing = true
	runOn := func(session *executor.Session) bool {
		shell := repl.New(session, config)
		shell.Run(ctx, c.Finally.scripts("<finally>")...)
		return shell.Finish()
	}
	if len(isolated) == 0 || len(c.Finally) == 0 {
		return runOn(session)
	}

	ok = true
	for _, database := range isolated {
		if ctx.Err() != nil {
			return false
		}
		if len(isolated) > 1 {
			fmt.Fprintf(os.Stderr, "access key ID %.100q:\n", database.Key)
			database.Session.RefuseExports("--finally runs on each copy of --isolate, and they would all write one file")
		}
		ok = runOn(database.Session) && ok
	}
	return ok
}

// secretVariable is no flag, since any user of a machine can read a process's arguments.
const secretVariable = "KEYQL_SECRET"

// secrets are what a server's callers must know. An open server has none.
type secrets struct {
	user string
	// program is made for one run, so the command never sees the user's, which may be worth something elsewhere.
	program string
}

// readSecrets refuses to put a database file on the network without one.
func (c *serveCommand) readSecrets(server *serve.Server) (secrets, error) {
	secret := os.Getenv(secretVariable)
	switch {
	case c.DB == "" || secret == "" && server.IsLoopback():
		return secrets{}, nil
	case secret == "":
		return secrets{}, diag.New(diag.InvalidSetting,
			"%s is not loopback, so whoever can reach the port could read or drop the tables of %s", c.Host, c.DB).
			WithHint("set %s to a long random text, which clients then use as their secret access key; "+
				"or leave out --host", secretVariable)
	}
	if err := serve.CheckSecret(secret); err != nil {
		return secrets{}, diag.New(diag.InvalidSetting, "%s: %w", secretVariable, err)
	}
	return secrets{user: secret, program: rand.Text()}, nil
}

func (s secrets) all() []string {
	if s.user == "" {
		return nil
	}
	return []string{s.user, s.program}
}
