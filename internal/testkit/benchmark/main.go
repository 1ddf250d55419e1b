//go:build unix

// Benchmark builds keyql, and times it against the sqlite3 command or another keyql, or its server against others.
// It prints the tables of docs/performance.md.
//
//	go run ./internal/testkit/benchmark [-rounds N] [-keep FOLDER] [-scale=false]
//	go run ./internal/testkit/benchmark -server [-rounds N] [-dynalite FOLDER]
//	go run ./internal/testkit/benchmark -against BINARY [-server] [-rounds N]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

var (
	rounds = flag.Int("rounds", 5, "how many times to run each command")
	keep   = flag.String("keep", "", "a folder to write the work to, and leave it in")
	scale  = flag.Bool("scale", true, "also measure a million items")

	against = flag.String("against", "", "another keyql binary, to compare with instead")

	server   = flag.Bool("server", false, "measure keyql serve instead, on Linux")
	dynalite = flag.String("dynalite", "", "with -server, the folder of the npm package dynalite, to measure it too")
	fixed    = flag.String("fixed-reply", "", "be the server that only sends a fixed reply, at this address")
)

const small, large orders = 100_000, 1_000_000

func main() {
	flag.Parse()
	if *fixed != "" {
		log.Fatal(serveFixedReply(*fixed))
	}
	if err := measure(); err != nil {
		log.Fatal(err)
	}
}

func measure() (err error) {
	path := *keep
	if path == "" {
		path, err = os.MkdirTemp("", "keyql-benchmark")
		if err != nil {
			return err
		}
		defer os.RemoveAll(path)
	}
	path, err = filepath.Abs(path)
	if err != nil {
		return err
	}
	dir := folder(path)
	build := exec.Command("go", "build", "-o", dir.path("keyql"), "github.com/keyql/keyql")
	if output, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	if *against != "" { // the programs run in another folder
		if *against, err = filepath.Abs(*against); err != nil {
			return err
		}
	}
	if *server && *against != "" {
		return dir.compareServerWithBinary(*against)
	}
	if *server {
		return dir.measureServer()
	}
	if err := dir.writeJobs(); err != nil {
		return err
	}
	if *against != "" {
		return dir.compareWithBinary(*against)
	}
	if err := dir.compareWithSQLite(); err != nil || !*scale {
		return err
	}
	return dir.compareSizes()
}

func keyql(input string, flags ...string) command { return keyqlAt("./keyql", input, flags...) }

func keyqlAt(binary, input string, flags ...string) command {
	return command{append([]string{binary, "--format", "csv"}, flags...), input}
}

func sqlite(input string) command {
	return command{[]string{"sqlite3", "-init", os.DevNull, "-batch", "-bail", "-csv", "-header", ":memory:"}, input}
}
