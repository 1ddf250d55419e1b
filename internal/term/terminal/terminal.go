// Package terminal tells what a file can show.
package terminal

import (
	"os"

	"golang.org/x/term"
)

// Is reports whether the file is a terminal.
func Is(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// Color reports whether the file is a terminal on which colour is wanted.
func Color(file *os.File) bool {
	return Is(file) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

// Width returns the terminal's columns, or 0 if they are not known.
func Width(file *os.File) int {
	columns, _, err := term.GetSize(int(file.Fd()))
	if err != nil {
		return 0
	}
	return columns
}
