//go:build unix

package main

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"
)

// command is a program, its arguments and the file that it reads as standard input.
type command struct {
	args  []string
	input string
}

// outcome is what one whole process took and printed.
type outcome struct {
	wall, cpu time.Duration
	resident  int64 // bytes, at most
	lines     int
	digest    string
}

func (dir folder) run(c command) (outcome, error) {
	input, err := os.Open(dir.path(c.input))
	if err != nil {
		return outcome{}, err
	}
	defer input.Close()
	output, err := os.Create(dir.path("output"))
	if err != nil {
		return outcome{}, err
	}
	defer output.Close()

	process := exec.Command(c.args[0], c.args[1:]...)
	process.Dir = string(dir)
	process.Stdin = input
	process.Stdout = output
	process.Stderr = os.Stderr
	start := time.Now()
	if err := process.Run(); err != nil {
		return outcome{}, fmt.Errorf("%s < %s: %w", c.args[0], c.input, err)
	}
	state := process.ProcessState
	o := outcome{wall: time.Since(start), cpu: state.UserTime() + state.SystemTime(), resident: state.SysUsage().(*syscall.Rusage).Maxrss}
	if runtime.GOOS != "darwin" {
		o.resident *= 1024
	}
	if _, err := output.Seek(0, 0); err != nil {
		return outcome{}, err
	}
	digest := sha256.New()
	lines := bufio.NewScanner(output) // which drops the CR of sqlite3's CSV
	for ; lines.Scan(); o.lines++ {
		fmt.Fprintln(digest, lines.Text())
	}
	o.digest = string(digest.Sum(nil))
	return o, lines.Err()
}

// inTurn runs the commands one after another, round after round, and returns each one's median outcome.
func (dir folder) inTurn(rounds int, commands ...command) ([]outcome, error) {
	all := make([][]outcome, len(commands))
	for range rounds {
		for i, c := range commands {
			o, err := dir.run(c)
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], o)
		}
	}
	medians := make([]outcome, len(commands))
	for i, outcomes := range all {
		slices.SortFunc(outcomes, func(a, b outcome) int { return cmp.Compare(a.wall, b.wall) })
		medians[i] = outcomes[rounds/2]
	}
	return medians, nil
}
