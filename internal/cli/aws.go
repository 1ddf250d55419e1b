package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/alecthomas/kong"
	"golang.org/x/term"
)

// awsFlags choose DynamoDB instead of the embedded store.
type awsFlags struct {
	AWS      bool     `name:"aws" help:"Use DynamoDB, with the AWS SDK's usual credentials."`
	Profile  string   `placeholder:"NAME" help:"The AWS profile to use."`
	Region   string   `placeholder:"NAME" help:"The AWS region to use."`
	Endpoint endpoint `name:"endpoint-url" placeholder:"URL" help:"Use a DynamoDB-compatible server (implies --aws)."`
}

// endpoint is a URL. An empty one, as from a variable that is not set, must not quietly mean somewhere else.
type endpoint string

// Decode is called by kong.
func (e *endpoint) Decode(ctx *kong.DecodeContext) error {
	var text string
	if err := ctx.Scan.PopValueInto("URL", &text); err != nil {
		return err
	}
	if u, err := url.Parse(text); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return fmt.Errorf("%q is not a URL such as http://localhost:8000", text)
	}
	*e = endpoint(text)
	return nil
}

func (f *awsFlags) check(file string) error {
	switch remote := f.AWS || f.Endpoint != ""; {
	case remote && file != "":
		return errors.New("--db cannot be used with --aws or --endpoint-url")
	case !remote && (f.Profile != "" || f.Region != ""):
		return errors.New("--profile and --region need --aws or --endpoint-url")
	}
	return nil
}

// askMFACode asks at the terminal, even when a script comes on the standard input.
func askMFACode(device string) (string, error) {
	terminal, err := os.OpenFile("/dev/tty", os.O_RDWR, 0)
	switch {
	case err == nil:
		defer terminal.Close()
		return readMFACode(terminal, terminal, device)
	case term.IsTerminal(int(os.Stdin.Fd())): // as on Windows
		return readMFACode(os.Stdin, os.Stderr, device)
	}
	return "", fmt.Errorf("the profile needs a code from the MFA device %s, and there is no terminal to ask at", device)
}

func readMFACode(in io.Reader, out io.Writer, device string) (string, error) {
	fmt.Fprintf(out, "MFA code for %q: ", device)
	line, _ := bufio.NewReader(in).ReadString('\n') // a failure gives no code
	if code := strings.TrimSpace(line); code != "" {
		return code, nil
	}
	return "", errors.New("no MFA code was given")
}
