// Package process tests keyql as a running program: its command line, pipes, prompt, server and signals.
package process
