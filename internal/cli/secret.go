package cli

import (
	"crypto/rand"
	"os"

	"github.com/keyql/keyql/diag"
	"github.com/keyql/keyql/internal/serve"
)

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
