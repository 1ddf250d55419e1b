//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"
)

// roundLength is short, so that the servers meet the same noise.
const roundLength = 300 * time.Millisecond

func (dir folder) measureServer() error {
	if err := dir.compareServers(); err != nil {
		return err
	}
	if err := dir.timeReadiness(); err != nil || !*scale {
		return err
	}
	return dir.watchMemory()
}

func (dir folder) serve(schema string) (*endpoint, error) {
	return start(dir.path("keyql"), "serve", "--port", "PORT", "-c", schema)
}

func (e *endpoint) fill() error {
	return e.load(cycle(putItem.requests(), func(n int) bool { return n < int(served) }))
}

func (dir folder) compareServers() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	ours, err := dir.serve(plainSchema)
	if err != nil {
		return err
	}
	defer ours.stop()
	ceiling, err := start(self, "-fixed-reply", "127.0.0.1:PORT")
	if err != nil {
		return err
	}
	defer ceiling.stop()
	servers := []*endpoint{ours, ceiling}
	if *dynalite != "" {
		theirs, err := start("node", filepath.Join(*dynalite, "cli.js"),
			"--host", "127.0.0.1", "--port", "PORT", "--createTableMs", "0")
		if err != nil {
			return err
		}
		defer theirs.stop()
		if err := theirs.converse(once(request("CreateTable", createTable))); err != nil {
			return err
		}
		servers = append(servers, theirs)
	}
	time.Sleep(roundLength) // for dynalite's table to become active
	for _, e := range servers {
		if err := e.fill(); err != nil {
			return err
		}
	}
	fmt.Println("| Requests a second | keyql | Fixed reply | Ratio | dynalite " +
		"| CPU time a request: keyql | Fixed reply | dynalite |\n|---|--:|--:|--:|--:|--:|--:|--:|")
	for _, op := range operations {
		if err := printRates(op, servers); err != nil {
			return err
		}
	}
	return nil
}

// compareServerWithBinary compares this keyql's server with another's, by their ratio within each round.
func (dir folder) compareServerWithBinary(other string) error {
	var servers []*endpoint
	for _, binary := range []string{dir.path("keyql"), other} {
		e, err := start(binary, "serve", "--port", "PORT", "-c", plainSchema)
		if err != nil {
			return err
		}
		defer e.stop()
		if err := e.fill(); err != nil {
			return err
		}
		servers = append(servers, e)
	}
	fmt.Println("| Requests a second | This keyql | The other | Ratio | Its range |\n|---|--:|--:|--:|--:|")
	for _, op := range operations {
		tallies, err := tallyInTurn(op, servers)
		if err != nil {
			return err
		}
		ours, theirs := tallies[0].rates, tallies[1].rates
		paired := make([]float64, len(ours))
		for round := range paired {
			paired[round] = ours[round] / theirs[round]
		}
		fmt.Printf("| %s | %.0f | %.0f | %.2f | %.2f to %.2f |\n", op.name, median(ours), median(theirs),
			median(paired), slices.Min(paired), slices.Max(paired))
	}
	return nil
}

func tallyInTurn(op operation, servers []*endpoint) ([]tally, error) {
	requests := op.requests()
	tallies := make([]tally, len(servers))
	for range *rounds {
		for i, e := range servers {
			if err := tallies[i].addRound(e, requests); err != nil {
				return nil, err
			}
		}
	}
	return tallies, nil
}

// printRates prints a row of the table. The servers are keyql, the fixed reply and perhaps dynalite.
func printRates(op operation, servers []*endpoint) error {
	tallies, err := tallyInTurn(op, servers)
	if err != nil {
		return err
	}
	rates, costs := []string{"", "", "-"}, []string{"", "", "-"}
	for i, t := range tallies {
		rates[i] = fmt.Sprintf("%.0f", median(t.rates))
		costs[i] = fmt.Sprintf("%.0f µs", t.cpu.Seconds()*1e6/float64(t.requests))
	}
	fmt.Printf("| %s | %s | %s | %.2f | %s | %s | %s | %s |\n", op.name, rates[0], rates[1],
		median(tallies[0].rates)/median(tallies[1].rates), rates[2], costs[0], costs[1], costs[2])
	return nil
}

// tally is one server's rounds of one operation.
type tally struct {
	rates    []float64
	requests int64
	cpu      time.Duration
}

func (t *tally) addRound(e *endpoint, requests [][]byte) error {
	before, _, err := e.usage()
	if err != nil {
		return err
	}
	var sent atomic.Int64
	started := time.Now()
	err = e.load(cycle(requests, func(int) bool {
		if time.Since(started) > roundLength {
			return false
		}
		sent.Add(1)
		return true
	}))
	t.rates = append(t.rates, float64(sent.Load())/time.Since(started).Seconds())
	t.requests += sent.Load()
	after, _, usageErr := e.usage()
	t.cpu += after - before
	return errors.Join(err, usageErr)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (dir folder) timeReadiness() error {
	var times []float64
	for range 4 * *rounds {
		e, err := dir.serve(plainSchema)
		if err != nil {
			return err
		}
		e.stop()
		times = append(times, e.ready.Seconds()*1000)
	}
	fmt.Printf("\nFrom its start to its first answer, with one table to create: %.0f ms.\n", median(times))
	return nil
}

// watchMemory gives the most that was resident during each fifth of a million requests,
// since the collector makes it rise and fall.
func (dir folder) watchMemory() error {
	const fifths, samples, between = 5, 4, 50_000
	e, err := dir.serve(keyqlSchema)
	if err != nil {
		return err
	}
	defer e.stop()
	if err := e.fill(); err != nil {
		return err
	}
	var mixed [][]byte
	for id := range int(served) {
		for _, op := range operations {
			if op.name != "BatchWriteItem" || id%batchSize == 0 { // as many items as PutItem writes
				mixed = append(mixed, request(op.name, op.body(served.at(id))))
			}
		}
	}
	fmt.Print("\nResident memory in MB, in each fifth of a million mixed requests:")
	for range fifths {
		most := 0
		for range samples {
			if err := e.load(cycle(mixed, func(n int) bool { return n < between })); err != nil {
				return err
			}
			_, resident, err := e.usage()
			if err != nil {
				return err
			}
			most = max(most, resident)
		}
		fmt.Print(" ", most>>20)
	}
	fmt.Println(".")
	return nil
}
