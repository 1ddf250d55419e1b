package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/term"
)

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
