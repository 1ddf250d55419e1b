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
	o := outcome{
		wall:     time.Since(start),
		cpu:      state.UserTime() + state.SystemTime(),
		resident: state.SysUsage().(*syscall.Rusage).Maxrss,
	}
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

// inTurn runs the commands one after another, round after round, and returns each one's outcomes.
// The rounds start from each command in turn, so that none gains by its place.
func (dir folder) inTurn(rounds int, commands ...command) ([]runs, error) {
	all := make([]runs, len(commands))
	for round := range rounds {
		for place := range commands {
			i := (round + place) % len(commands)
			o, err := dir.run(commands[i])
			if err != nil {
				return nil, err
			}
			all[i] = append(all[i], o)
		}
	}
	return all, nil
}

// runs is one command's outcome in each round.
type runs []outcome

// median returns the run of median wall time.
func (r runs) median() outcome {
	return slices.SortedFunc(slices.Values(r), func(a, b outcome) int { return cmp.Compare(a.wall, b.wall) })[len(r)/2]
}
